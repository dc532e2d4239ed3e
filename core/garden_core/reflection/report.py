"""What an applied cycle leaves for people to read: its report and the map of constellations."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import tomlkit
from tomlkit.exceptions import TOMLKitError

from garden_core.clock import day_of, iso
from garden_core.prose import counted, gist, mask
from garden_core.reflection.history import PastCycle, Vitals
from garden_core.reflection.proposal import Proposal
from garden_core.snapshot import Snapshot

_MOST_SOURCES = 8
_MOST_CYCLES = 12
_MOST_MAPPED = 50


def report(
    cycles: Sequence[PastCycle],
    phases: Mapping[str, str],
    proposals: Mapping[str, Sequence[Proposal]],
    notes: Sequence[str],
) -> str:
    """The Markdown report of the last of these cycles, with its proposals by what became of them."""
    cycle = cycles[-1]
    before, after = _figures(cycle.before), _figures(cycle.after)
    lines = [f"# Reflection of {iso(cycle.at)[:16].replace('T', ' ')} UTC", ""]
    lines += ["| | Before | After |", "| --- | ---: | ---: |"]
    lines += [f"| {name} | {before[name]} | {after[name]} |" for name in before]
    sections = {
        "Phases": [f"- **{name}**: {summary}" for name, summary in phases.items()],
        **{fate: [line for each in some for line in _entry(each)] for fate, some in proposals.items()},
        "Notes": [f"- {note}" for note in notes],
        "Core memory over time": [
            f"- {day_of(past.at)}: {counted(past.after.core_size, 'character')}"
            for past in cycles[-_MOST_CYCLES:]
        ],
    }
    for heading, body in sections.items():
        lines += ["", f"## {heading}", "", *body] if body else []
    # A report is read with `cat` too, where an escape code in a memory would reach the terminal.
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", mask("\n".join(lines))) + "\n"


def _figures(vitals: Vitals) -> dict[str, str]:
    health = vitals.health
    shares = {
        "Freshness": health.freshness,
        "Coherence": health.coherence,
        "Reachability": health.reachability,
    }
    sizes = {"Memories": f"{vitals.memories:,}", "Core, in characters": f"{vitals.core_size:,}"}
    return sizes | {name: "unknown" if share is None else f"{share:.0%}" for name, share in shares.items()}


def _entry(proposal: Proposal) -> Iterator[str]:
    yield f"- **{proposal.kind}**: {proposal.title}. {proposal.reason}"
    if proposal.kind in ("insight", "distil"):
        yield from (f"  > {line}" for line in proposal.text.split("\n"))
    for memory in proposal.memories[:_MOST_SOURCES]:
        yield f"  - `{memory.place}` {gist(memory, 100)}"
    if len(proposal.memories) > _MOST_SOURCES:
        yield f"  - and {len(proposal.memories) - _MOST_SOURCES:,} more"


def constellation_map(snapshot: Snapshot, without: Collection[str], old: str) -> str:
    """The constellations as TOML, less the memories with these ids. Whatever else the old file held stays."""
    tables = []
    for group in snapshot.patterns.constellations:
        rows = sorted(group.rows, key=lambda row: -snapshot.resonance[row])
        if members := [memory for row in rows if (memory := snapshot.memories[row]).id not in without]:
            days = [day_of(memory.created) for memory in members if memory.dated == "stated"]
            span = {"first": min(days), "last": max(days)} if days else {}
            ids = [memory.id for memory in members[:_MOST_MAPPED]]
            about = {"name": group.name, "motifs": list(group.about), "size": len(members)}
            tables.append({**about, **span, "memories": ids})
    try:
        document = tomlkit.parse(old)
    except TOMLKitError:
        document = tomlkit.document()
    document.update({"updated": iso(snapshot.now), "constellations": tables})
    return tomlkit.dumps(document)
