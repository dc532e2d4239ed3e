"""The engine's answers as JSON-ready records. Their keys are a contract: add to them, never rename."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from garden_core.clock import day_of, iso
from garden_core.curation.handover import handover
from garden_core.memory import Memory
from garden_core.prose import is_superseded
from garden_core.recall.context import Context
from garden_core.recall.decisions import Decision, kept_decisions
from garden_core.recall.manifest import sessions
from garden_core.review.queue import Item
from garden_core.significance.decay import STATES
from garden_core.significance.explanation import decay_parts, reaches, resonance_parts, weight_parts
from garden_core.significance.patterns import Group
from garden_core.significance.resonance import CLASSES
from garden_core.snapshot import Snapshot
from garden_core.store.ledger import Entry
from garden_core.store.patch import Patch
from garden_core.store.writer import Change

if TYPE_CHECKING:
    from garden_core.reflection.cycle import Cycle
    from garden_core.reflection.proposal import Proposal

Record = dict[str, Any]
_MOST_CHOSEN = 20


def memory_record(garden: Snapshot, row: int) -> Record:
    """Scores that the models have yet to give are null, and the record is marked partial."""
    scored = bool(garden.scored[row])
    return unscored_record(garden.memories[row]) | {
        "layer": garden.layer(row),
        "speaker": garden.speakers[row] or None,
        "trust": float(garden.decay.trust[row]),
        "salience": round(float(garden.decay.salience[row]), 6),
        "state": STATES[garden.decay.state[row]],
        "weight": round(float(garden.weight[row]), 6) if scored else None,
        "resonance": round(float(garden.resonance[row]), 6) if scored else None,
        "class": CLASSES[garden.classes[row]] if scored else None,
        "motifs": garden.planting.motifs(row),
        "stale": bool(garden.stale[row]),
        "partial": not garden.settled,
    }


def retired_record(memory: Memory) -> Record:
    return unscored_record(memory) | {"state": "retired"}


def unscored_record(memory: Memory) -> Record:
    return {
        "id": memory.id,
        "file": memory.file,
        "line": memory.line,
        "text": memory.text,
        "created": iso(memory.created),
        "date_is_guess": memory.dated != "stated",
        "layer": "core" if memory.core else "episodic",
        "speaker": memory.speaker or None,
        **dict.fromkeys(("state", "trust", "salience", "weight", "resonance", "class")),
        "entity": memory.entity or None,
        "topic": memory.topic or None,
        "tags": memory.tags,
        "pinned": memory.pinned,
        "verified": memory.verified and iso(memory.verified),
        "superseded": is_superseded(memory),
    }


def explained_record(garden: Snapshot, row: int) -> Record:
    patterns, signals = garden.patterns, [*weight_parts(garden, row), *resonance_parts(garden, row)]
    parts = {part.name.removeprefix("on "): part for part in signals}
    fades = reaches(garden, row, garden.corpus.settings.decay.active)

    def echoes(forwards: bool) -> list[Record]:
        return [
            {
                "id": garden.memories[e.row].id,
                "strength": round(e.strength, 4),
                "motifs": e.motifs,
                "stated": e.stated,
            }
            for e in patterns.echoes(row, forwards=forwards)
        ]

    chain = patterns.chain(row)
    authored = (each for each in kept_decisions(garden.corpus) if each.memory == garden.memories[row])
    return memory_record(garden, row) | {
        "signals": {name: round(part.value, 6) for name, part in parts.items()},
        "why": {name: part.why for name, part in parts.items()},
        "decay": {
            "rate": float(garden.decay.rate[row]),
            "factors": {part.name: part.value for part in decay_parts(garden, row)},
            "since": iso(garden.decay.since[row]),
            "fades": fades and iso(fades),
        },
        "echoes": echoes(forwards=False),
        "followers": echoes(forwards=True),
        "chain": {"memories": [garden.memories[r].id for r in chain.rows], "pattern": chain.pattern},
        "constellation": next((group.name for group in patterns.constellations if row in group.rows), None),
        "links": garden.memories[row].links,
        "sources": garden.memories[row].sources,
        "recalls": [iso(time) for time in garden.memories[row].recalls],
        "authored": next(map(decision_record, authored), None),
    }


def status_record(garden: Snapshot) -> Record:
    corpus = garden.corpus

    def counts(names: tuple[str, ...], column: Any) -> dict[str, int]:
        return dict(zip(names, np.bincount(column, minlength=len(names)).tolist(), strict=True))

    def group(found: Group, about: str) -> Record:
        return {"name": found.name, "size": len(found.rows), about: found.about}

    return {
        "path": str(corpus.root),
        "format": corpus.format.name,
        "memories": len(garden.memories),
        "retired": len(corpus.retired),
        "problems": msgspec.to_builtins(corpus.problems),
        "unloaded": msgspec.to_builtins(corpus.unloaded),
        "dead_pointers": [fault.note for fault in corpus.index_faults if fault.kind == "dead_pointer"],
        "unlisted": [fault.note for fault in corpus.index_faults if fault.kind == "unlisted"],
        "pending": [
            {"entry": entry, "file": p.file, "instruction": handover(p)} for entry, p in corpus.pending
        ],
        "crowded": corpus.is_crowded,
        "health": asdict(garden.health),
        "classes": counts(CLASSES, garden.classes[garden.scored]),
        "states": counts(STATES, garden.decay.state),
        "people": [{"name": person.name, "trust": person.trust} for person in corpus.people.everyone],
        "constellations": [group(found, "motifs") for found in garden.patterns.constellations],
        "tunnels": [group(found, "entities") for found in garden.patterns.tunnels],
        "encoder": garden.web and garden.web.vectors.model,
        "partial": not garden.settled,
    }


def item_record(item: Item) -> Record:
    claims = [claim for side in item.sides for claim in side]
    return {
        "id": item.id,
        "kind": item.kind,
        "memories": [memory.id for memory in item.memories],
        "suggested": item.keeper.id,
        "confidence": round(item.confidence, 4),
        "reason": item.reason,
        "exact": item.exact,
        "claims": [
            {
                "memory": claim.memory.id,
                "file": claim.memory.file,
                "line": claim.line,
                "text": claim.text,
                "created": iso(claim.memory.created),
                "date_is_guess": claim.memory.dated != "stated",
            }
            for claim in claims
        ],
    }


def context_record(context: Context) -> Record:
    return {
        "text": context.text,
        "tokens": context.tokens,
        "budget": context.budget,
        "memories": [memory.id for memory in context.memories],
        "quotes": [
            {
                "id": quote.candidate.memory and quote.candidate.memory.id,
                "source": quote.candidate.source,
                "fidelity": quote.fidelity,
                "tokens": quote.tokens,
                "score": round(quote.candidate.score, 4),
                "disputed_by": [rival.memory.id for rival in quote.rivals],
            }
            for quote in context.quotes
        ],
        "loaded": [each.memory.id for each in context.loaded if each.memory],
        "left_out": context.left_out,
    }


def decision_record(decision: Decision) -> Record:
    return {
        "kept": decision.kept,
        "fate": decision.fate,
        "id": decision.memory and decision.memory.id,
        "time": iso(decision.at),
        "preview": decision.preview,
        **msgspec.structs.asdict(decision.authorship),
        "gate": next(iter(decision.authorship.gates), None),
    } | ({"instruction": decision.instruction} if decision.instruction else {})


def manifest_record(garden: Snapshot, recent: list[Decision]) -> Record:
    kept = kept_decisions(garden.corpus)
    days = sessions(garden.corpus, kept)
    chosen = [each for each in reversed(kept) if each.text][:_MOST_CHOSEN]
    counts = (session.get("authored_count") for session in days.values())
    return {
        "authored": sum(count for count in counts if isinstance(count, int)),
        "peaks": days.get(day_of(garden.now), {}).get("significant_moments", []),
        "chains": sum(len(session.get("echo_chains", ())) for session in days.values()),
        "types": dict(Counter(each.authorship.type for each in kept if each.fate != "gone").most_common()),
        "chose": [
            {"id": each.memory and each.memory.id, "time": iso(each.at), "preview": each.preview}
            for each in chosen
        ],
        "decisions": [decision_record(decision) for decision in recent],
        "sessions": days,
    }


def entry_record(entry: Entry) -> Record:
    return {"id": entry.id, "at": iso(entry.at), "summary": entry.summary, "state": entry.state}


def patch_record(patch: Patch) -> Record:
    return {"file": patch.file, "diff": "\n".join(patch.diff()), "handed_over": patch.handed_over}


def change_record(change: Change) -> Record:
    files = [patch_record(patch) for patch in change.patches]
    return entry_record(change.entry) | {"files": files, "memories": change.added}


def cycle_record(cycle: Cycle, accepted: list[Proposal], change: Change | None) -> Record:
    applied, unattended = ({proposal.id for proposal in some} for some in (accepted, cycle.unattended))
    return {
        "proposals": [
            {
                "id": proposal.id,
                "kind": proposal.kind,
                "title": proposal.title,
                "memories": [memory.id for memory in proposal.memories],
                "reason": proposal.reason,
                "text": proposal.text,
                "unattended": proposal.id in unattended,
                "applied": proposal.id in applied,
            }
            for proposal in cycle.proposals
        ],
        "health": asdict(cycle.before.health),
        "before": msgspec.to_builtins(cycle.before),
        "after": msgspec.to_builtins(cycle.after(accepted if change else cycle.proposals)),
        "phases": [asdict(phase) for phase in cycle.phases],
        "notes": cycle.notes,
        "change": change and change_record(change),
    }
