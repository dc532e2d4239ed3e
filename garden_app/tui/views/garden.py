"""The Garden tab: everything at a glance."""

from functools import partial
from itertools import islice
from typing import ClassVar

import numpy as np
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content

from garden_app.text import GLYPHS, one_line, percent, problem_lines
from garden_app.tui import look
from garden_app.tui.dialogs import Copyable, Notice
from garden_app.tui.help import TERMS
from garden_app.tui.keymap import bind
from garden_app.tui.look import BAD, COOL, GOOD, MUTED, STATE_STYLES, STEMS, WARN, lines, words
from garden_app.tui.views.view import View
from garden_app.tui.widgets.beds import SEEDS, Beds
from garden_app.tui.widgets.memory_card import MemoryCard
from garden_app.tui.widgets.panel import Panel
from garden_core.arrays import least
from garden_core.clock import LATEST
from garden_core.curation.handover import handover
from garden_core.curation.repairs import all_at_once, repairs
from garden_core.prose import counted, gist
from garden_core.significance.decay import STATES
from garden_core.significance.resonance import CLASSES
from garden_core.snapshot import Snapshot

_FEED = 30
_GLOSSED = 33
_REASONS_SHOWN = 4


class GardenView(View):
    TITLE = "Garden"
    ABOUT = (
        "Each plant is a memory, and each bed a theme, oldest on the left. Its flower shows its resonance, "
        "its colour how far it has faded, and its height its weight. Walk with the arrows."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("garden_read", "screen.show_tab('memories')", "Read"),
        bind("week_back", "screen.travel(-1)", "Earlier"),
        bind("week_on", "screen.travel(1)", "Later"),
        bind("garden_attend", "attend", "Attend"),
    ]

    def compose(self) -> ComposeResult:
        with Vertical(id="ground"):
            yield Beds().add_class("first")
            yield MemoryCard(id="plant")
        with Vertical(id="shed"):
            yield _glossed(Panel(id="census", title="Resonance and fading"), "resonance", "salience")
            yield _glossed(Panel(id="health", title="Health"), "fresh", "coherent", "reachable")
            yield Panel(id="attention", title="Needs attention")
            yield Panel(id="feed", title="Last written")

    def redraw(self) -> None:
        garden = self.garden
        self.query_one(Beds).empty = self.waiting("")
        self.follow_selection()
        self.query_one("#census", Panel).show(partial(_census, garden, SEEDS if self.app.no_color else STEMS))
        self.query_one("#health", Panel).show(partial(_health, garden))
        self.query_one("#attention", Panel).show(self._attention())
        self.query_one("#feed", Panel).show(partial(_feed, garden, self._latest(), set(self.grounds.arrived)))

    def follow_selection(self) -> None:
        self.query_one(Beds).show(self.garden, self.grounds.row)
        self.query_one(MemoryCard).show_memory(self.garden, self.grounds.row)

    @on(Beds.Visited)
    def visit(self, visit: Beds.Visited) -> None:
        self.grounds.select(visit.row)

    def action_attend(self) -> None:
        """The next thing that needs a person and has no tab of its own."""
        garden = self.grounds.present
        corpus, found = garden.corpus, repairs(garden) if self.grounds.engine.is_folder else []
        reports = problem_lines(self.grounds.engine)
        reports += filter(None, [self.grounds.activity.failure])
        if corpus.pending:
            self.app.push_screen(
                Copyable("Give this to the agent", words("\n\n".join(handover(p) for _, p in corpus.pending)))
            )
        elif found:
            reasons = "\n".join(each.reason for each in found[:_REASONS_SHOWN])
            reasons += f"\nAnd {len(found) - _REASONS_SHOWN:,} more." * (len(found) > _REASONS_SHOWN)
            self.grounds.propose(all_at_once(found), "Repair what the agent never sees", reasons)
        elif not reports:
            self.grounds.show_tab("review")
        if reports:
            self.app.push_screen(Notice("Problems", words("\n\n".join(reports))))

    def _attention(self) -> Content:
        garden, activity = self.grounds.present, self.grounds.activity
        corpus, kinds = garden.corpus, [item.kind for item in garden.queue]
        unloaded = sum(gap.last_line - gap.first_line + 1 for gap in corpus.unloaded)
        faults = [fault.kind for fault in corpus.index_faults]
        is_folder = self.grounds.engine.is_folder
        needs = [
            (len(corpus.problems) * is_folder, "file", " skipped", BAD),
            (kinds.count("contradiction"), "contradiction", "", BAD),
            (len(corpus.pending), "edit", " for the agent", WARN),
            (unloaded, "line", " never loaded", WARN),
            (faults.count("dead_pointer"), "dead pointer", "", WARN),
            (faults.count("unlisted"), "unlisted note", "", WARN),
            (kinds.count("duplicate"), "duplicate", "", WARN),
            (kinds.count("stale"), "stale memory", "", MUTED),
        ]
        found = [
            words("● ", style) + words(counted(count, noun) + rest)
            for count, noun, rest, style in needs
            if count
        ]
        if corpus.problems and not is_folder:
            found.append(words("● ", WARN) + words("Only a part is held"))
        if corpus.is_crowded:
            found.append(words("● ", WARN) + words("Nearly full: reflect"))
        if activity.failure:
            found.insert(0, words(self.hint("✕ Trouble: press {garden_attend}"), BAD))
        elif not garden.reviewed:
            found.append(words("◐ Still looking…", MUTED))
        return lines(found) if found else words("Nothing. All is well.", GOOD)

    def _latest(self) -> list[int]:
        """What arrived while the app was open, then the newest with a date."""
        garden, timeline = self.garden, self.garden.planting.timeline
        arrived = map(garden.corpus.rows.get, islice(reversed(self.grounds.arrived), _FEED))
        # The undated come after all that have a date.
        age = np.where(garden.born, timeline.undated * LATEST - timeline.created, np.inf)
        newest = (len(age) - 1 - least(age[::-1], _FEED)).tolist()
        rows = dict.fromkeys([*arrived, *newest])
        return [row for row in rows if row is not None and garden.born[row]][:_FEED]


def _glossed(panel: Panel, *terms: str) -> Panel:
    panel.tooltip = lines(words(f"{term}: ", "bold") + words(TERMS[term]) for term in terms)
    return panel


def _census(garden: Snapshot, signs: tuple[str, ...], width: int) -> Content:
    classes = np.bincount(garden.classes[garden.born & garden.scored], minlength=len(CLASSES))
    states = np.bincount(garden.decay.state[garden.born], minlength=len(STATES))
    total = max(int(states.sum()), 1)
    digits = len(f"{total:,}")

    def line(sign: str, name: str, count: int, style: str, known: bool = True) -> Content:
        number = f"{count:,}" if known else "…"
        label = Content.assemble((f"{sign} ", f"bold {style}"), f"{name:9}{number:>{digits}} ")
        return label + look.gauge(count / total, width - label.cell_length, style)

    by_class = [
        line(*each, GOOD, garden.web is not None) for each in zip(GLYPHS, CLASSES, classes, strict=True)
    ]
    return lines([*reversed(by_class), *map(line, signs, STATES, states, STATE_STYLES)])


def _health(garden: Snapshot, width: int) -> Content:
    health = garden.health
    shares = (
        ("fresh", health.freshness, "recently used"),
        ("coherent", health.coherence, "joined to another"),
        ("reachable", health.reachability, "in the largest web"),
    )
    return lines(
        Content(f"{name:10}{percent(share):>4} ")
        + (words(gloss, MUTED) if width >= _GLOSSED else look.gauge(share or 0, width - 15, COOL))
        for name, share, gloss in shares
    )


def _feed(garden: Snapshot, rows: list[int], arrived: set[str], width: int) -> Content:
    def line(row: int) -> Content:
        memory = garden.memories[row]
        text = words(one_line(gist(memory)), f"bold {GOOD}" if memory.id in arrived else MUTED)
        return look.fitted(look.flower(garden, row) + Content(" ") + text, width)

    return lines(map(line, rows)) if rows else words("What the agent writes shows here at once.", MUTED)
