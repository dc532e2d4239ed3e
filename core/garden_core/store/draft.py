"""Turn a plan into patches against the files as they are now. Nothing is written here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import msgspec

from garden_core.errors import Conflict, GardenError, Unreadable
from garden_core.formats import Format
from garden_core.formats.blocks import ends_like_a_label
from garden_core.formats.editing import replace_all
from garden_core.formats.provenance import is_tracked
from garden_core.memory import Memory
from garden_core.places import locate
from garden_core.plan import Add, Evict, Mark, Plan, Restore, Retire, Revise, Rewrite, Shelve
from garden_core.prose import letters
from garden_core.store.census import Census, Grave, find_again, graves_in
from garden_core.store.ledger import Ledger
from garden_core.store.patch import Patch
from garden_core.store.reader import parse
from garden_core.store.restoring import restore
from garden_core.store.workspace import Workspace

Edit = Retire | Rewrite | Shelve
S = TypeVar("S")
_GIVEN_FIELDS = ("entity", "topic", "sector", "valence", "speaker")


class Draft:
    """Each step is checked by reading its result, so that none can damage another memory."""

    def __init__(self, root: Path, format: Format, plan: Plan, *, indexed: bool = True) -> None:
        """A draft that is only tried out can do without the owner's index, which is slow to rewrite."""

        def steps(kind: type[S]) -> list[S]:
            return [step for step in plan.steps if isinstance(step, kind)]

        self._root, self._format = root, format
        self._files = Workspace(root)
        self._ledger = Ledger(root)
        self._graves = graves_in(self._ledger.deeds())
        self._became: dict[str, list[Memory]] = {}
        """What each edited memory is now, by its id."""
        self.marks = steps(Mark)
        edits: dict[str, list[Edit]] = defaultdict(list)
        ordered: list[Edit] = [*steps(Retire), *steps(Rewrite), *steps(Shelve)]
        for edit in ordered:
            edits[edit.memory.file].append(edit)
        for file, own in edits.items():
            self._edit(file, own)
        format.reindex(self._files, self._files.changed() if indexed else [])
        for file in dict.fromkeys(step.out_of for step in steps(Evict)):
            self._evict(file, [step.memory for step in steps(Evict) if step.out_of == file])
        self._restore([step.memory for step in steps(Restore)])
        for new in steps(Add):
            self._add(new)
        format.reindex(self._files, self._files.changed() if indexed else [])
        for step in steps(Revise):
            replace_all(self._files.lines(step.file), step.revise(self._files.text(step.file)))

    def lines(self, file: str) -> list[str]:
        """A file as it would be afterwards."""
        return self._files.lines(file)

    def admitted(self) -> list[str]:
        """The files that would change. Raises if their owner would refuse that."""
        changed = self._files.changed()
        for file in changed:
            self._format.admit(file, self._files.original(file), self._files.text(file))
        return changed

    def patches(self) -> list[Patch]:
        self.admitted()
        patches = self._files.patches()
        return [replace(patch, handed_over=is_tracked(locate(self._root, patch.file))) for patch in patches]

    def _census(self, file: str) -> Census:
        try:
            found = parse(self._format, file, self._files.text(file))
        except Unreadable as error:
            raise GardenError(f"{file} cannot be changed: {error}. Repair it first.") from error
        return Census(found, [grave for grave in self._graves if grave.memory.file == file])

    def _edit(self, file: str, steps: list[Edit]) -> None:
        before = self._census(file)
        # Of several steps for one memory, the first decides; only a move can follow a rewrite.
        first = {step.memory.id: step for step in reversed(steps)}
        located = find_again(before.living, [step.memory for step in first.values()])
        copies = Counter(memory.text for memory in (*before.living, *before.retired))
        rewritten = []
        # From the bottom up, so that each edit leaves the line numbers of the next as they are.
        for memory, step in sorted(zip(located, first.values(), strict=True), key=lambda pair: -pair[0].line):
            self._became[step.memory.id] = []
            if isinstance(step, Rewrite):
                self._format.rewrite(self._files, memory, step.text)
                rewritten.append(step)
            elif isinstance(step, Shelve):
                self._format.shelve(self._files, memory)
            else:
                self._format.retire(self._files, memory)
                grave = Grave(step.memory, self._format.name, copies[memory.text])
                self.marks.append(Mark("retired", step.memory, msgspec.json.encode(grave).decode()))
        touched = set(map(id, located))
        fresh = self._fresh(file, [memory for memory in before.living if id(memory) not in touched])
        for step in rewritten:
            result = _saying(fresh, step.text, file)
            self._became[step.memory.id] = result
            self.marks.append(Mark("rewritten", step.memory, result[0].text))
        wanted = {memory.id for step in rewritten for memory in self._became[step.memory.id]}
        self.marks += [Mark("label", m) for m in fresh if m.id not in wanted and "\n" not in m.text]
        for step in steps:
            if isinstance(step, Shelve):
                for memory in self._became[step.memory.id]:
                    self._format.shelve(self._files, memory)

    def _fresh(self, file: str, bystanders: Sequence[Memory]) -> list[Memory]:
        """The memories that a file has gained. Raises if it has lost one of the bystanders."""
        missing, fresh = Counter(memory.text for memory in bystanders), []
        for memory in self._census(file).living:
            missing[memory.text] -= 1
            if missing[memory.text] < 0:
                fresh.append(memory)
        for memory in bystanders:
            if missing[memory.text] > 0 and not ends_like_a_label(memory.text):
                raise GardenError(
                    f"That would also change the memory at {memory.place}. "
                    "Close any open code fence, keep a table row to one line, or edit the file by hand."
                )
        return fresh

    def _evict(self, file: str, memories: Iterable[Memory]) -> None:
        left = [now for memory in memories for now in self._became.get(memory.id, [memory])]
        present = self._census(file).living
        moved = find_again(present, [memory for memory in left if memory.file == file])
        self._format.evict(self._files, file, [*moved, *(memory for memory in left if memory.file != file)])
        homes = filter(self._format.holds, self._files.changed())
        after = [memory for home in homes for memory in self._census(home).living]
        kept, notes = {m.text for m in after}, letters("".join(m.text for m in after if m.unit == "note"))
        for memory in present:
            if not (memory.text in kept or letters(memory.text) in notes or ends_like_a_label(memory.text)):
                raise GardenError(f"The move would alter the memory at {memory.place}. Make it by hand.")
        # A move makes no memory younger, and the links to it follow.
        for memory in left:
            if memory.file == file:
                self.marks.append(_fields(memory, {"created": memory.created, "dated": memory.dated}))

    def _restore(self, memories: list[Memory]) -> None:
        by_entry: dict[int, list[tuple[Memory, Grave]]] = defaultdict(list)
        retired = {file: self._census(file).retired for file in {memory.file for memory in memories}}
        for memory in memories:
            if all(found.text != memory.text for found in retired[memory.file]):
                raise Conflict(f"The memory at {memory.place} is no longer retired. Look at it again.")
            # Its id has a number after it if a living memory has taken that id since.
            own = [
                g for g in self._graves if g.memory.text == memory.text and memory.id.startswith(g.memory.id)
            ]
            grave = max(own, key=lambda g: len(g.memory.id), default=Grave(memory, self._format.name, 0))
            by_entry[grave.entry or 0].append((memory, grave))
            self.marks.append(Mark("restored", grave.memory))
        # The latest first, so that each finds the neighbours that it had.
        for entry in sorted(by_entry, reverse=True):
            restore(self._files, self._ledger, self._format, by_entry[entry])

    def _add(self, new: Add) -> None:
        probe = Workspace(self._root, self._files.data)
        file = self._format.add(probe, new)
        before = self._census(file).living
        for changed in probe.changed():
            self._files.put(changed, probe.data(changed))
        added = _saying(self._fresh(file, before), new.text, file)[0]
        given = {
            name: value
            for name in _GIVEN_FIELDS
            if (value := getattr(new, name)) and value != getattr(added, name)
        }
        if added.dated != "stated":
            given |= {"created": new.created, "dated": "stated"}
        if new.authorship:
            self.marks.append(Mark("authored", added, msgspec.json.encode(new.authorship).decode()))
            if new.authorship.signature != added.signature:
                given["signature"] = new.authorship.signature
        self.marks += [Mark("added", added), *([_fields(added, given)] if given else [])]
        self.marks += [Mark("tag", added, tag) for tag in new.tags if tag not in added.tags]
        self.marks += [Mark("source", added, source) for source in new.sources]


def _saying(fresh: Sequence[Memory], text: str, file: str) -> list[Memory]:
    """Those of a file's new memories that came from this text, which may have split into several."""
    said = letters(text)
    whole = [memory for memory in fresh if letters(memory.text) == said]
    parts = [memory for memory in fresh if letters(memory.text) in said or said in letters(memory.text)]
    if not parts:
        raise GardenError(
            f"In {file} that text would be a heading, a label, a pointer or code, not a memory. Reword it."
        )
    return whole[-1:] or parts


def _fields(memory: Memory, values: dict[str, object]) -> Mark:
    return Mark("fields", memory, msgspec.json.encode(values).decode())
