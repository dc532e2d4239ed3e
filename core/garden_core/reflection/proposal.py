"""One change that a cycle suggests, which a person accepts, rejects or rewords."""

from dataclasses import dataclass, replace
from typing import Literal

from garden_core.errors import GardenError
from garden_core.memory import Memory
from garden_core.plan import Add, Evict, Plan, Retire, Rewrite, Shelve, Step
from garden_core.prose import has_words, undated, unix_line_ends

Kind = Literal["merge", "insight", "promote", "distil", "formative", "fade", "limit", "trim"]


@dataclass(frozen=True)
class Proposal:
    id: str
    """The same in every cycle that proposes the same thing."""
    kind: Kind
    title: str
    reason: str
    memories: tuple[Memory, ...]
    """Those that it changes or draws on."""
    plan: Plan
    text: str = ""
    """The wording that would stand, if a person may change it."""
    home: Memory | None = None
    """The memory that takes that wording. Without one, the wording is a new memory."""
    safe: bool = True
    """It needs nobody to look at it: it loses no fact, is not in doubt, and no language model wrote it."""
    keys: tuple[str, ...] = ()
    """What a rejection remembers besides the id, so that it does not return in another shape."""

    def reworded(self, text: str) -> "Proposal":
        text = unix_line_ends(text).strip()
        if not self.text:
            raise GardenError(f"A {self.kind} proposal has no wording to change. Accept or reject it.")
        if not has_words(text):
            raise GardenError("The new text is empty. Give the wording that should stand, or reject it.")
        steps: list[Step] = [Rewrite(self.home, text)] if self.home else []
        for step in self.plan.steps:
            if not isinstance(step, Rewrite):
                steps.append(replace(step, text=text) if isinstance(step, Add) else step)
        return replace(self, text=text, plan=replace(self.plan, steps=tuple(steps)))

    @property
    def names(self) -> set[str]:
        return {self.id, *self.keys}

    @property
    def retired(self) -> list[Memory]:
        return [step.memory for step in self.plan.steps if isinstance(step, Retire)]

    @property
    def added(self) -> list[Add]:
        return [step for step in self.plan.steps if isinstance(step, Add)]

    @property
    def changed(self) -> set[str]:
        """The ids of the memories that no other proposal of the cycle may touch."""
        edited = [
            step.memory for step in self.plan.steps if isinstance(step, Retire | Rewrite | Shelve | Evict)
        ]
        return {memory.id for memory in (*edited, self.home) if memory}

    @property
    def taken(self) -> list[Memory]:
        """The entries that leave core memory. Where only a pointer moves, its note stays what it was."""
        moved = (
            step.memory
            for step in self.plan.steps
            if isinstance(step, Evict) and step.memory.file == step.out_of
        )
        return [memory for memory in (*self.retired, *moved) if memory.core]

    @property
    def growth(self) -> int:
        """How many characters core memory gains."""
        rewritten = (step for step in self.plan.steps if isinstance(step, Rewrite) and step.memory.core)
        return (
            sum(size(step.text) for step in self.added if step.kind != "memory")
            + sum(size(step.text) - size(step.memory.text) for step in rewritten)
            - sum(size(memory.text) for memory in self.taken)
        )


def size(text: str) -> int:
    """In characters, apart from the date with which some formats open an entry."""
    return len(undated(text))
