"""A change, said as intentions. The store turns it into bytes, for the preview and again for the write."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal
from uuid import uuid4

from msgspec import Struct

from garden_core.memory import Memory

MarkKind = Literal[
    "pin",  # value: "" to pin, "off" to unpin
    "verify",
    "formative",
    "link",  # value: the other memory's id
    "linked",  # the far end of a link, kept so that the link can follow it
    "tag",
    "fields",  # value: as JSON, what was given with a new memory and its format has no place for
    "added",
    "recall",  # value: the time, in ISO form
    "source",  # value: the id of a memory that this one was derived from
    "retired",  # value: its grave, as JSON
    "restored",
    "authored",  # the agent chose to keep it; value: its Authorship, as JSON
    "declined",  # outside the journal; value: the Authorship of a fragment that was not kept, as JSON
    "label",  # a label whose list was retired, which does not make it a memory
    "rewritten",  # value: the new text
    "superseded",  # one of its claims lost a contradiction
    "verdict",  # no memory; value: the key of a question that is settled
    "cycle",  # no memory; value: the record of a reflection, as JSON
]


@dataclass(frozen=True)
class Retire:
    memory: Memory


@dataclass(frozen=True)
class Rewrite:
    memory: Memory
    text: str


@dataclass(frozen=True)
class Shelve:
    """Move a memory to its format's place for faded ones."""

    memory: Memory


@dataclass(frozen=True)
class Evict:
    """Move a memory, or its pointer, from a file that the agent loads to one that it looks up."""

    memory: Memory
    out_of: str


@dataclass(frozen=True)
class Restore:
    memory: Memory


class Authorship(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the garden made of something that an agent offered it."""

    type: str
    reasons: tuple[str, ...]
    resonance: float = 0.0
    """On arrival."""
    signals: dict[str, float] = {}
    gates: tuple[str, ...] = ()
    """Those that were open, the rarest first."""
    motifs: tuple[str, ...] = ()
    depth: str = ""
    echoes: tuple[str, ...] = ()
    chain: tuple[str, ...] = ()
    """The ids along its strongest echo."""
    signature: str = ""


@dataclass(frozen=True)
class Add:
    text: str
    created: float
    kind: Literal["memory", "insight", "promotion"] = "memory"
    sources: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    entity: str = ""
    topic: str = ""
    sector: str = ""
    valence: float = 0.0
    speaker: str = ""
    authorship: Authorship | None = None
    id: str = field(default_factory=lambda: str(uuid4())[:12])
    """Used where the format stores ids; made here so that the preview and the write agree."""


@dataclass(frozen=True)
class Revise:
    """Change a file that holds no memories. The function gets "" if the file is new."""

    file: str
    revise: Callable[[str], str]


@dataclass(frozen=True)
class Mark:
    """Something to keep in the ledger rather than in the person's files."""

    kind: MarkKind
    memory: Memory | None = None
    value: str = ""


Step = Retire | Rewrite | Shelve | Evict | Restore | Add | Revise | Mark


@dataclass(frozen=True)
class Plan:
    """Steps that are applied, and undone, as one."""

    summary: str
    steps: tuple[Step, ...]

    @classmethod
    def joined(cls, summary: str, plans: Iterable["Plan"]) -> "Plan":
        return cls(summary, tuple(step for plan in plans for step in plan.steps))
