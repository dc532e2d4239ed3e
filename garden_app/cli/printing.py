"""Answers as people read them."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

from garden_app.agent.summary import motif_line, peaks_line, types_line
from garden_app.cli.shell import say
from garden_app.text import GLYPHS, bar, date, glyph, one_line, percent
from garden_core.clock import day_of
from garden_core.curation.handover import handover
from garden_core.memory import Memory
from garden_core.plan import Plan
from garden_core.prose import counted, gist
from garden_core.recall.decisions import Decision, kept_decisions
from garden_core.records import Record
from garden_core.review.queue import Item
from garden_core.significance.decay import STATES
from garden_core.significance.explanation import Part, decay_parts, reaches, resonance_parts, weight_parts
from garden_core.significance.resonance import CLASSES
from garden_core.snapshot import Snapshot
from garden_core.store.patch import Patch
from garden_core.store.writer import Change

if TYPE_CHECKING:
    from garden_core.curation.repairs import Repair
    from garden_core.reflection.cycle import Cycle
    from garden_core.reflection.proposal import Proposal

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_MOST_SHOWN = 4


def fit(lead: str, text: str) -> str:
    """The lead, then as much of the text as the terminal has room for."""
    room, line = max(30, shutil.get_terminal_size((140, 24)).columns - cell_len(lead)), one_line(text)
    return lead + (line if cell_len(line) <= room else set_cell_size(line, room - 1) + "…")


def memories(garden: Snapshot, rows: Iterable[int]) -> None:
    for row in rows:
        memory, state = garden.memories[row], STATES[garden.decay.state[row]]
        say(fit(f"{glyph(garden, row)} {state:6} {date(memory):>11}  {memory.id}  ", gist(memory)))


def retired(found: Iterable[Memory]) -> None:
    for memory in found:
        say(fit(f"{date(memory):>11}  {memory.id}  ", gist(memory)))


def explanation(garden: Snapshot, row: int) -> None:
    memory, decay = garden.memories[row], garden.decay
    say(
        " · ".join(filter(None, (memory.place, date(memory), garden.layer(row), garden.speakers[row]))),
        bold=True,
    )
    say(f"\n{memory.text}\n")
    if garden.scored[row]:
        say(f"Motifs: {', '.join(garden.planting.motifs(row)) or 'none'}")
        _parts(f"Weight {garden.weight[row]:.2f}", weight_parts(garden, row))
        _parts(
            f"Resonance {garden.resonance[row]:.2f}, {CLASSES[garden.classes[row]]}",
            resonance_parts(garden, row),
        )
    fades = reaches(garden, row, decay.settings.active)
    outlook = f"fading from {day_of(fades)}" if fades else "does not fade"
    say(f"\nSalience {decay.salience[row]:.2f}, {STATES[decay.state[row]]}; {outlook}", bold=True)
    for part in decay_parts(garden, row) if decay.rate[row] else ():
        if part.value != 1:
            say(f"  rate × {part.value:.2f}  {part.why}")
    for authored in kept_decisions(garden.corpus):
        if authored.memory == memory:
            say("\nThe agent chose to remember it", bold=True)
            say(textwrap.indent("\n".join(authored.reasons), "  "))
    for title, forwards in (("Echoes", False), ("Echoed by", True)):
        if echoes := garden.patterns.echoes(row, forwards=forwards):
            say(f"\n{title}", bold=True)
            memories(garden, (echo.row for echo in echoes))


def _parts(title: str, parts: list[Part]) -> None:
    say(f"\n{title}", bold=True)
    for part in parts:
        say(f"  {part.name:12} {part.value:.2f} {bar(part.value, 10):10} {part.why}")


def status(garden: Snapshot, record: Record, repairs: list[Repair], server: str) -> None:
    """`server` is empty for a folder."""
    corpus, health = garden.corpus, garden.health
    say(
        f"{server or corpus.root}: {corpus.format.title}, {counted(len(garden.memories), 'memory')}",
        bold=True,
    )
    if server and not garden.memories:
        say("No garden has been shared here yet. `garden share PATH URL --as NAME` shares one.")
    elif not garden.memories:
        say("Nothing to read here yet. `garden add` plants a memory, and `garden demo` grows a sample.")
    elif garden.settled:
        classes = zip(GLYPHS, record["classes"].items(), strict=True)
        say(
            "Resonance  "
            + "   ".join(reversed([f"{sign} {count:,} {name}" for sign, (name, count) in classes]))
        )
    if garden.memories:
        say("Fading     " + "   ".join(f"{count:,} {name}" for name, count in record["states"].items()))
        shares = (health.freshness, health.coherence, health.reachability)
        say("Health     {} fresh   {} coherent   {} reachable".format(*map(percent, shares)))
    if garden.patterns.constellations:
        say(fit("Themes     ", ",  ".join(group.name for group in garden.patterns.constellations)))
    _authoring(record["authoring"])
    for gap in corpus.unloaded:
        say(
            f"Unloaded   {gap.file} lines {gap.first_line}–{gap.last_line} never reach the agent", fg="yellow"
        )
    for repair in repairs[:_MOST_SHOWN]:
        say(f"Repair     {repair.reason}", fg="yellow")
    if repairs:
        say(f"           `garden repair PATH` shows {counted(len(repairs), 'repair')} in full.")
    if record["crowded"]:
        say("Crowded    The size limit is near. `garden reflect PATH` makes room.", fg="yellow")
    for problem in corpus.problems:
        say(f"{'Left out' if server else 'Skipped':11}{problem.file}: {problem.reason}", fg="red")
    for _, patch in corpus.pending:
        say(f"\nWaiting for the agent. Give it this:\n{handover(patch)}")


def _authoring(record: Record) -> None:
    if record["authored"] or record["decisions"]:
        totals = (counted(record["authored"], "memory"), counted(record["chains"], "chain"))
        say("Authored   " + "   ".join([*totals, peaks_line(record), types_line(record)]).rstrip())
    for peak in record["peaks"]:
        say(fit("Peak       ", str(peak.get("preview", ""))))
    for found in record["decisions"]:
        say(fit(f"{found['fate'].title():11}", found["preview"] or "(no longer shown)"))
        say(fit(" " * 11, found["reasons"][0]), dim=True)


def decision(made: Decision) -> None:
    say(f"Kept as {made.memory.id}, at {made.memory.place}" if made.memory else made.fate.title(), bold=True)
    say(textwrap.indent("\n".join(made.reasons), "  "))
    if made.instruction:
        say(f"The agent must write it, or it stops trusting the file. Give it this:\n{made.instruction}")


def manifest(record: Record) -> None:
    for day, session in record["sessions"].items():
        say(f"{day}  {session.get('authored_count', 0)} authored", bold=True)
        if motifs := motif_line(session):
            say(fit("  motifs   ", motifs))
        for chain in session.get("echo_chains", ()):
            say(fit("  chain    ", " → ".join(map(str, chain)) if isinstance(chain, list) else str(chain)))
        for moment in session.get("significant_moments", ()):
            say(fit("  moment   ", str(moment.get("preview", ""))))
        say()
    if record["sessions"] or record["decisions"]:
        _authoring(record)
    else:
        say("The agent has authored nothing yet. It does so through `garden mcp` or `garden consider`.")


def item(found: Item) -> None:
    sure = "" if found.kind == "stale" else f", {found.confidence:.0%} sure"
    say(f"{found.id}  {found.kind}{sure}", bold=True)
    keeper = found.sides[found.suggested]
    claims = [*keeper, *(claim for side in found.sides if side is not keeper for claim in side)]
    for claim in claims[:_MOST_SHOWN]:
        say(fit("  keep  " if claim in keeper else "        ", claim.text))
        say(f"        {claim.memory.id} · {claim.memory.file}:{claim.line} · {date(claim.memory)}", dim=True)
    if len(claims) > _MOST_SHOWN:
        say(f"        and {len(claims) - _MOST_SHOWN:,} more")
    say(f"  {found.reason}\n")


def patches(found: Iterable[Patch]) -> None:
    for patch in found:
        say(patch.file + {patch.before: " (new)", patch.after: " (removed)"}.get(None, ""), bold=True)
        for line in patch.masked_diff():
            say(line, fg=_DIFF_COLOURS.get(line[0]))


def change(made: Change) -> None:
    patches(patch for patch in made.patches if not patch.handed_over)
    for patch in made.patches:
        if patch.handed_over:
            say(
                f"The agent must edit {patch.file} itself, or it stops trusting the file. Give it this:",
                fg="yellow",
            )
            say(handover(patch))
    undone = made.entry.state == "undone"
    say(f"{'Undid' if undone else 'Done'}: {made.entry.summary}", bold=True)


def cycle(
    found: Cycle, accepted: list[Proposal], made: Change | None, preview: Callable[[Plan], list[Patch]] | None
) -> None:
    for phase in found.phases:
        say(f"{phase.name:12}{phase.summary}")
    for proposal in found.proposals:
        fate = (
            "applied"
            if proposal in accepted
            else ""
            if made
            else "loses nothing" * (proposal in found.unattended)
        )
        say(
            f"\n{proposal.id}  {proposal.kind}: {one_line(proposal.title)}" + f"  ({fate})" * bool(fate),
            bold=True,
        )
        say(textwrap.indent(proposal.reason, "  "))
        if preview:
            patches(preview(proposal.plan))
        elif proposal.text:
            say(textwrap.indent(proposal.text, "  │ "), dim=True)
    for note in found.notes:
        say(f"\n{note}", fg="yellow")
    if made:
        say()
        change(replace(made, patches=[patch for patch in made.patches if patch.handed_over]))
    else:
        say("\nNothing was changed. --apply applies what loses nothing, and --accept ID any one.")
