"""What an agent should know before anything else: who it is, and what weighs most."""

from collections.abc import Collection

import numpy as np
from msgspec.structs import replace

from garden_core.memory import Memory
from garden_core.prose import gist
from garden_core.recall.servable import Servable
from garden_core.snapshot import Snapshot
from garden_core.store.columns import likeness

_IDENTITY_PRIORITY = 5
_IDENTITY_LINES = 2
_BYTES_PER_TOKEN = 4
_SHORTEST = 40


def wake_up(snapshot: Snapshot, without: Collection[str] = ()) -> str:
    """Markdown within the token budget. It quotes only what may be served and is not in dispute."""
    settings = snapshot.corpus.settings.reflection
    disputed = (m.id for item in snapshot.queue if item.kind == "contradiction" for m in item.memories)
    hidden, servable = {*without, *disputed}, Servable(snapshot.corpus)
    by_weight = (
        snapshot.memories[row] for row in np.argsort(-snapshot.weight, kind="stable") if snapshot.born[row]
    )
    sound = [m for m in by_weight if m.id not in hidden and not m.shelved]
    own = (memory for memory in sound if memory.priority >= _IDENTITY_PRIORITY and servable.text(memory))
    identity = sorted(own, key=lambda memory: (memory.file, memory.line))[:_IDENTITY_LINES]
    weighty: dict[int, Memory] = {}
    for memory in sound:
        if len(weighty) < settings.wake_up_memories and memory not in identity and servable.text(memory):
            weighty.setdefault(likeness(memory), memory)
    sections = {"Who I am": identity, "What weighs most": list(weighty.values())}
    share = settings.wake_up_tokens * _BYTES_PER_TOKEN // max(1, len(identity) + len(weighty))
    text = "# Wake-up\n"
    for heading, memories in sections.items():
        text += f"\n## {heading}\n\n" if memories else ""
        for memory in memories:
            now = replace(memory, text=servable.text(memory), title=servable.title(memory))
            line = gist(now, share)
            length = share * len(line) // max(1, len(line.encode()))
            text += f"- {gist(now, max(_SHORTEST, length)) if len(line.encode()) > share + 2 else line}\n"
    return text
