"""Everything that a garden knows, as plain values. It is a backup, so secrets are not masked."""

from typing import Any

import msgspec

from garden_core.clock import iso
from garden_core.memory import Memory
from garden_core.snapshot import Snapshot
from garden_core.store.ledger import Entry, Ledger, StoredMark, was_read

VERSION = 1


def export(snapshot: Snapshot, ledger: Ledger) -> dict[str, Any]:
    corpus = snapshot.corpus

    def change(entry: Entry) -> dict[str, Any]:
        patches = ledger.patches(entry.id)
        files = [{"file": p.file, "handed_over": p.handed_over, "diff": p.diff()} for p in patches]
        return vars(entry) | {"at": iso(entry.at), "files": files}

    # The memories are still worth having; the problems say what is missing.
    readable = was_read(corpus.problems)
    everything = {
        "version": VERSION,
        "exported": iso(snapshot.now),
        "format": corpus.format.name,
        "settings": corpus.settings,
        "people": corpus.people.everyone,
        "memories": list(map(_memory, corpus.memories)),
        "retired": list(map(_memory, corpus.retired)),
        "marks": list(map(_mark, ledger.marks() if readable else ())),
        "declined": list(map(_mark, ledger.refusals() if readable else ())),
        "history": list(map(change, ledger.entries() if readable else ())),
        "problems": corpus.problems,
    }
    return msgspec.json.decode(msgspec.json.encode(everything), type=dict[str, Any])


def _mark(mark: StoredMark) -> dict[str, Any]:
    return msgspec.structs.asdict(mark) | {"at": iso(mark.at)}


def _memory(memory: Memory) -> dict[str, Any]:
    times = {
        "created": iso(memory.created),
        "verified": memory.verified and iso(memory.verified),
        "recalls": list(map(iso, memory.recalls)),
    }
    return msgspec.structs.asdict(memory) | times
