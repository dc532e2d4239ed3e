"""What a person can do to memories, each as a plan."""

import re
from collections.abc import Iterable, Sequence

from garden_core.errors import GardenError
from garden_core.memory import Memory
from garden_core.plan import Add, Mark, Plan, Restore, Retire, Rewrite
from garden_core.prose import counted, gist, has_words, mask, plain, shorten, unix_line_ends, unmask
from garden_core.snapshot import Snapshot

_QUOTED = 60
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def add(
    text: str,
    now: float,
    *,
    entity: str = "",
    topic: str = "",
    tags: Iterable[str] = (),
    sector: str = "",
    valence: float = 0.0,
    speaker: str = "",
) -> Plan:
    text = _tidy(unmask(text, ""))
    if not -1 <= valence <= 1:
        raise GardenError(f"Valence runs from -1 to 1, so {valence:g} is out of range.")
    new = Add(
        text,
        now,
        tags=tuple(dict.fromkeys(filter(None, (_name("tag", tag).lstrip("#") for tag in tags)))),
        entity=_name("entity", entity),
        topic=_name("topic", topic),
        sector=_name("sector", sector),
        valence=valence,
        speaker=_name("speaker", speaker),
    )
    return Plan(f"Add “{shorten(plain(mask(text)), _QUOTED)}”", (new,))


def edit(memory: Memory, text: str) -> Plan:
    """Each mask in the text becomes again the secret that it hid."""
    _live([memory])
    text = _tidy(unmask(text, memory.text), memory.text)
    if text == memory.text:
        raise GardenError("The text is the same, so nothing was changed.")
    return Plan(f"Edit {_quote([memory])}", (Rewrite(memory, text),))


def pin(memories: Iterable[Memory], pinned: bool = True) -> Plan:
    chosen = _live(memories)
    marks = tuple(Mark("pin", memory, "" if pinned else "off") for memory in chosen)
    return Plan(f"{'Pin' if pinned else 'Unpin'} {_quote(chosen)}", marks)


def verify(memories: Iterable[Memory]) -> Plan:
    chosen = _live(memories)
    return Plan(f"Verify {_quote(chosen)}", tuple(Mark("verify", memory) for memory in chosen))


def link(memory: Memory, other: Memory) -> Plan:
    if len(_live([memory, other])) == 1:
        raise GardenError("A memory cannot link to itself. Choose another one.")
    marks = (Mark("link", memory, other.id), Mark("linked", other))
    return Plan(f"Link {_quote([memory])} to {_quote([other])}", marks)


def retire(memories: Iterable[Memory]) -> Plan:
    chosen = _live(memories)
    return Plan(f"Retire {_quote(chosen)}", tuple(map(Retire, chosen)))


def restore(snapshot: Snapshot, memories: Iterable[Memory]) -> Plan:
    retired, chosen = snapshot.corpus.retired_by_id, _some(memories)
    for memory in chosen:
        if memory.id not in retired:
            raise GardenError(f"{memory.id} is not retired. `garden list --retired` gives those that are.")
    return Plan(f"Restore {_quote(chosen)}", tuple(Restore(retired[memory.id]) for memory in chosen))


def _some(memories: Iterable[Memory]) -> list[Memory]:
    if chosen := list({memory.id: memory for memory in memories}.values()):
        return chosen
    raise GardenError("No memory is chosen. Choose one first.")


def _live(memories: Iterable[Memory]) -> list[Memory]:
    chosen = _some(memories)
    for memory in chosen:
        if memory.retired:
            raise GardenError(f"{memory.id} is retired. Restore it first.")
    return chosen


def _quote(memories: Sequence[Memory]) -> str:
    return f"“{gist(memories[0], _QUOTED)}”" if len(memories) == 1 else counted(len(memories), "memory")


def _tidy(text: str, old: str = "") -> str:
    text = unix_line_ends(text)
    if text != old:
        text = text.strip("\n").rstrip() if old[:1].isspace() else text.strip()
    if not has_words(text):
        raise GardenError("The text is empty. Give it some words; to take a memory away, retire it.")
    if strange := set(_CONTROL.findall(text)) - set(old):
        raise GardenError(f"The text holds the control character {min(strange)!a}. Remove it.")
    return text


def _name(what: str, value: str) -> str:
    value = " ".join(value.split())
    if _CONTROL.search(value) or len(value) > 200:
        raise GardenError(f"The {what} must be ordinary text of at most 200 characters.")
    return value
