"""What may leave the machine. Words and vectors are made from the parcel alone, never from the files."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from garden_core.errors import GardenError
from garden_core.memory import Memory, digest
from garden_core.prose import MASK, current, mask, secrets_in
from garden_core.recall.servable import Servable
from garden_core.snapshot import Snapshot

_PERSONAL_FILES = {"soul.md", "identity.md", "user.md", "memory.md"}
"""These stay home in any format and any subfolder."""
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_DIGEST = re.compile(r"[\da-f]{12}\b")
_LONGEST_ID = 200


class Scores(NamedTuple):
    weight: float
    resonance: float
    rate: float
    """Of fading, a day. A reader works out salience from it, so that fading needs no publication."""


@dataclass(frozen=True)
class Entry:
    memory: Memory
    scores: Scores
    masked: bool = False

    @property
    def json(self) -> str:
        return msgspec.json.encode(self.memory).decode()


@dataclass(frozen=True)
class Parcel:
    model: str
    multilingual: bool
    entries: dict[str, Entry]
    """By id."""
    at_home: Counter[str]
    """How many core memories of each file stay behind."""


def pack(snapshot: Snapshot, core: Collection[str] = ()) -> Parcel:
    """Of a settled garden. `core` names the files, or patterns of files, whose core memory may leave."""
    assert snapshot.web
    entries: dict[str, Entry] = {}
    at_home: Counter[str] = Counter()
    copies: Counter[str] = Counter()
    servable = Servable(snapshot.corpus)
    columns = (snapshot.weight.clip(0, 1), snapshot.resonance.clip(0, 1), snapshot.decay.rate)
    for memory, *scores in zip(snapshot.memories, *(column.tolist() for column in columns), strict=True):
        # What this garden's own agent may not be told, no other is.
        if not (text := servable.text(memory)):
            continue
        if is_personal(memory) and not any(_names(pattern, memory.file) for pattern in core):
            at_home[memory.file] += 1
            continue
        public, masked = _public(memory, text, servable.title(memory))
        copies[public.id] += 1
        if copies[public.id] > 1:
            public = replace(public, id=digest(public.id, str(copies[public.id])))
        entries[public.id] = Entry(public, Scores(*scores), masked)
    for id, entry in entries.items():
        if entry.memory.links or entry.memory.sources:
            entries[id] = Entry(_pointing_within(entry.memory, entries), entry.scores, entry.masked)
    return Parcel(snapshot.web.vectors.model, snapshot.web.vectors.multilingual, entries, at_home)


def is_personal(memory: Memory) -> bool:
    return memory.core or memory.file.rpartition("/")[2].lower() in _PERSONAL_FILES


def check_named(snapshot: Snapshot, core: Collection[str]) -> None:
    """Refuse a name that lets nothing leave, which is probably mistyped."""
    files = sorted({memory.file for memory in snapshot.memories if is_personal(memory)})
    for pattern in core:
        if not any(_names(pattern, file) for file in files):
            hint = f"Choose among {', '.join(files[:6])}." if files else "This garden has none."
            raise GardenError(f"No file of core memory matches {pattern}. {hint}")


def _names(pattern: str, file: str) -> bool:
    return PurePosixPath(pattern) == PurePosixPath(file) or fnmatchcase(file, pattern)


@lru_cache(maxsize=200_000)
def _public(memory: Memory, text: str, title: str) -> tuple[Memory, bool]:
    """As it may be served and without its secrets, and whether it had one."""
    fields = asdict(memory) | {"text": text, "title": title}
    texts = [part for value in (memory.text, memory.title, *fields.values()) for part in _texts(value)]
    # A secret that one field gives away may stand bare in another, such as a name made from the text.
    secrets = sorted({secret for text in texts for secret in secrets_in(text)}, key=len, reverse=True)

    def clean(text: str) -> str:
        text = mask(current(text))
        for secret in secrets:
            text = re.sub(re.escape(secret), MASK, text, flags=re.I)
        return _UNSTORABLE.sub("\ufffd", text)

    changes: dict[str, object] = {"title": ""}
    for name, value in fields.items():
        if name not in ("unit", "dated") and (own := _texts(value)):
            changes[name] = clean(value) if isinstance(value, str) else tuple(map(clean, own))
    public = replace(memory, **changes)
    if public != memory or len(public.id) > _LONGEST_ID:
        # An id may be a digest of the text, against which a short secret could be guessed.
        public = replace(public, id=digest(public.file, public.entity, public.text))
    return public, bool(secrets)


def _texts(value: object) -> list[str]:
    parts = value if isinstance(value, tuple) else (value,)
    return [part for part in parts if isinstance(part, str) and part]


def _pointing_within(memory: Memory, published: Collection[str]) -> Memory:
    """Without the digests of memories that stay home."""
    links, sources = (
        tuple(target for target in targets if target in published or not _DIGEST.match(target))
        for targets in (memory.links, memory.sources)
    )
    return replace(memory, links=links, sources=sources)
