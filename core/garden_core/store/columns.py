"""What is asked of every memory at once, as one NumPy record for each. Texts are there as hashes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from garden_core.arrays import Ints
from garden_core.memory import Memory
from garden_core.prose import SUPERSEDED, is_superseded
from garden_core.settings import Settings
from garden_core.store.people import People

Columns = NDArray[Any]

_HASHES = (
    "id",
    "file",
    "text",
    "likeness",
    "key",  # all that a search reads: the text, and what stands round it
    "substance",  # all that the models' findings depend on: not its line, and not the attention paid to it
    "speaker",
    "entity",
    "topic",
)
_FLAGS = (
    "undated",  # known only by a file time
    "stated",
    "core",
    "pinned",
    "history",
    "shelved",
    "retired",
    "superseded",
    "derived",
    "self_authored",
    "formative",
    "significant",  # by its own tags
    "tagged",
    "recalled",
    "numbered",  # its id looks like that of a copy
)
RECORD = np.dtype(
    [
        *((name, "u8") for name in _HASHES),
        ("created", "f8"),
        ("checked", "f8"),  # when it was last verified, or else made
        ("valence", "f8"),
        ("priority", "i1"),
        *((name, "?") for name in _FLAGS),
    ]
)
_NOT_A_LETTER = re.compile(r"[\W\d_]+")


def hashed(text: str) -> int:
    """0 for no text."""
    return _hashed(text.encode(errors="surrogatepass")) if text else 0


def hashes(texts: Iterable[str]) -> Ints:
    return np.fromiter(map(hashed, texts), np.uint64)


def likeness(memory: Memory) -> int:
    """The same for texts that differ only in digits, case or punctuation."""
    text = SUPERSEDED.sub(r"\g<old>", memory.text) if "~~" in memory.text else memory.text
    return hashed(_NOT_A_LETTER.sub("", text.casefold()))


@dataclass(frozen=True)
class Lens:
    """What the columns depend on besides the memories."""

    people: People
    significant_motifs: frozenset[str]

    @classmethod
    def of(cls, people: People, settings: Settings) -> "Lens":
        return cls(people, frozenset(map(str.lower, settings.decay.significant_motifs)))

    @property
    def edition(self) -> list[list[str]]:
        """Trust plays no part."""
        return [[person.name for person in self.people.everyone], sorted(self.significant_motifs)]

    def columns(self, memories: Sequence[Memory]) -> Columns:
        return np.fromiter(map(self._record, memories), RECORD, len(memories))

    def _record(self, m: Memory) -> tuple[object, ...]:
        read = (m.title, m.text, *m.context, *m.names, *m.tags, m.speaker, m.entity, m.topic)
        bare = replace(m, id="", line=0, recalls=(), verified=None, pinned=False, formative=False)
        return (
            (id := hashed(m.id)),
            hashed(m.file),
            hashed(m.text),
            likeness(m),
            hashed("\0".join(read)),
            _hashed(msgspec.msgpack.encode(bare)) ^ id,
            hashed(self.people.speaker(m)),
            hashed(m.entity),
            hashed(m.topic),
            m.created,
            m.verified or m.created,
            m.valence,
            m.priority,
            m.dated == "file",
            m.dated == "stated",
            m.core,
            m.pinned,
            m.history,
            m.shelved,
            m.retired,
            is_superseded(m),
            bool(m.sources),
            m.self_authored,
            m.formative,
            not self.significant_motifs.isdisjoint(map(str.lower, m.tags)),
            bool(m.tags),
            bool(m.recalls),
            "~" in m.id,
        )


def _hashed(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest())
