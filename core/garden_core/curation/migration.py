"""Child1's log from version 1 to version 2. The old log stays beside the new one, as its backup."""

from collections import Counter

import tomlkit

from garden_core.clock import iso
from garden_core.errors import GardenError
from garden_core.formats.child1 import V1, V2, Child1, Entry, entry_lists, memory_of, parse
from garden_core.places import locate
from garden_core.plan import Plan, Revise
from garden_core.snapshot import Snapshot
from garden_core.store.corpus import Corpus
from garden_core.store.encoding import read_text

_MOTIFS = 5


def old_log(corpus: Corpus) -> str:
    format = corpus.format
    if not isinstance(format, Child1):
        raise GardenError(f"Only a Child1 {V1} can be migrated, and this folder is {format.title}.")
    if format.log.endswith(V2):
        raise GardenError(f"This folder has {format.log} already, so there is nothing to migrate.")
    for problem in corpus.problems:
        if problem.file == format.log and not corpus.memories:
            raise GardenError(f"{problem.file} cannot be migrated: {problem.reason}. Correct it first.")
    return format.log


def migration(snapshot: Snapshot) -> Plan:
    """The snapshot must be settled, for its motifs and resonance."""
    log = old_log(snapshot.corpus)

    def revise(existing: str) -> str:
        if existing:
            raise GardenError(f"{V2} has appeared meanwhile, so nothing was migrated.")
        return tomlkit.dumps(_upgraded(parse(read_text(locate(snapshot.corpus.root, log))), log, snapshot))

    return Plan(f"Migrate {log} to version 2", (Revise(log.replace(V1, V2), revise),))


def _upgraded(document: Entry, log: str, snapshot: Snapshot) -> Entry:
    rows = {memory.text: row for row, memory in enumerate(snapshot.memories)}
    memories, seen = [], Counter[str]()
    for key, entries in list(entry_lists(document)):
        for entry in entries:
            memory = memory_of(log, 1, key, entry)
            row = rows.get(memory.text)
            seen[memory.id] += 1
            # The id is the one that its marks know it by.
            fresh = {
                "id": memory.id if seen[memory.id] == 1 else f"{memory.id}~{seen[memory.id]}",
                "type": key[0],
                "author": "system",
                "resonance_score": 0.0 if row is None else round(float(snapshot.resonance[row]), 4),
                "motifs": [] if row is None else list(snapshot.planting.motifs(row)[:_MOTIFS]),
                "legacy": True,
            }
            said = {"content": memory.text} if memory.text and "content" not in entry else {}
            memories.append(
                fresh | said | entry | ({} if entry.get("motifs") else {"motifs": fresh["motifs"]})
            )
        if len(key) > 1:
            del document[key[0]]["entries"]
        if len(key) == 1 or not document[key[0]]:
            del document[key[0]]
    old = document.pop("metadata") if isinstance(document.get("metadata"), dict) else {}
    new = {"version": "2.0", "migration_date": iso(snapshot.now), "total_memories": len(memories)}
    replaced = {name: value for name, value in old.items() if name in new}
    metadata = old | new | ({"v1": replaced} if replaced else {})
    return {"metadata": metadata} | document | ({"memories": memories} if memories else {})
