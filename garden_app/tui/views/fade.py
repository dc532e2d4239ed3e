"""The Fade tab: what time does to a memory, and what trust does to time."""

from collections import Counter
from datetime import UTC, datetime
from functools import partial
from math import ceil
from typing import ClassVar

import numpy as np
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.timer import Timer

from garden_app.text import date, one_line, span
from garden_app.tui import look
from garden_app.tui.dialogs import Ask
from garden_app.tui.keymap import bind
from garden_app.tui.look import ACCENT, COOL, FAINT, GOOD, MUTED, WARN, lines, words
from garden_app.tui.views.view import View
from garden_app.tui.widgets.memory_card import outlook
from garden_app.tui.widgets.panel import Drawn, Panel
from garden_app.tui.widgets.plot import Line, Plot
from garden_app.tui.widgets.row_list import RowList
from garden_core.arrays import Floats
from garden_core.clock import DAY
from garden_core.prose import counted
from garden_core.significance.decay import trust_factor
from garden_core.significance.explanation import curve, decay_parts, reaches
from garden_core.snapshot import Snapshot

_STEP = 0.05
_POINTS = 60
_DAYS_AHEAD = 270
_CURVES = 6
_PAUSE_SECONDS = 0.08
"""The second plot waits for a pause in the keys, so that the first keeps up with them."""
_TRUST_STYLES = (f"{WARN} 80%", f"{COOL} 80%", f"{ACCENT} 80%")


class FadeView(View):
    TITLE = "Fade"
    ABOUT = (
        "Salience falls with time, more slowly for what weighs much, keeps coming back, or was said by "
        "someone trusted. Pick a person and change their trust: the curves move before anything is saved."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("fade_less", "trust(-1)", "Less", priority=True),
        bind("fade_more", "trust(1)", "More trust", priority=True),
        bind("fade_save", "save", "Save"),
        bind("fade_revert", "revert", "Revert"),
        bind("fade_add_person", "add_person", "New person"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._people = RowList(self._draw_person, id="people", title="Trust").add_class("first")
        self._fading = RowList(self._draw_fading, id="fading", title="Next to fade")
        self._trying: tuple[str, float] | None = None
        self._spoken: Counter[str] = Counter()
        self._tried: Snapshot | None = None
        self._later: Timer | None = None

    def compose(self) -> ComposeResult:
        self._people.empty = self.hint(
            "Nobody is known yet. Press {fade_add_person} to add someone whom the memories name."
        )
        with Vertical(id="curves"):
            with Vertical(id="curve", classes="panel"):
                yield Drawn(id="subject")
                yield Plot(id="own-curve")
                yield Drawn(id="key")
            yield Plot(id="their-curves", classes="panel")
            yield Panel(id="factors", title="Why it fades so")
        with Vertical(id="trust"):
            yield self._people
            yield self._fading

    def applies(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._trying is not None if action in ("save", "revert") else True

    def enter(self) -> None:
        self._trying = None
        super().enter()
        speaker = "" if self.grounds.row is None else self.garden.speakers[self.grounds.row]
        if speaker in self._people.items:
            self._people.show(self._people.items, self._people.items.index(speaker))
            self.redraw()

    def redraw(self) -> None:
        self._tried = garden = self.garden.with_trust(*self._trying) if self._trying else self.garden
        names, voice = garden.planting.voices
        self._spoken = Counter(dict(sorted(zip(names, np.bincount(voice).tolist(), strict=True))))
        del self._spoken[""]
        self._people.show(
            list(dict.fromkeys([*(p.name for p in garden.corpus.people.everyone), *self._spoken]))
        )
        self._people.border_subtitle = words(
            self.hint("{fade_save} saves")
            if self._trying and self.grounds.engine.is_folder
            else "trust slows fading"
        )
        decay = garden.decay
        active = np.flatnonzero(garden.born & (decay.state == 0) & ~decay.lasting)
        days_left = np.log(decay.salience[active] / decay.settings.active) / decay.rate[active]
        self._fading.empty = "Nothing is about to fade."
        self._fading.show(active[np.argsort(days_left)].tolist())
        self._draw_memory(garden, self.grounds.row)
        self._draw_their_curves_soon()
        self.refresh_bindings()

    def on_resize(self) -> None:
        self._draw_their_curves_soon()

    @on(RowList.Moved, "#people")
    def pick_person(self) -> None:
        self._trying = None
        self._show_one_of_theirs()

    @on(RowList.Moved, "#fading")
    def pick_memory(self) -> None:
        self.grounds.select(self._fading.items[self._fading.cursor])

    def action_trust(self, steps: int) -> None:
        if (name := self._people.current) is not None:
            trust = round(min(1, max(0, self._trust(self._tried or self.garden, name) + steps * _STEP)), 2)
            unchanged = self.garden.corpus.people.get(name) and trust == self._trust(self.garden, name)
            self._trying = None if unchanged else (name, trust)
            self._show_one_of_theirs()

    def action_save(self) -> None:
        if trying := self._trying:
            self._trying = None
            with self.grounds.complaining():
                self.grounds.commit(self.garden.corpus.people.plan_trust(*trying))
            self.redraw()

    def action_revert(self) -> None:
        self._trying = None
        self.redraw()

    def action_add_person(self) -> None:
        def add(name: str | None) -> None:
            if name:
                people = self.garden.corpus.people
                with self.grounds.complaining():
                    self.grounds.commit(people.plan_trust(name, self._trust(self.garden, name)))
                    added = self.garden.corpus.people.get(name)
                    if added and added.name in self._people.items:
                        self._people.action_move(self._people.items.index(added.name) - self._people.cursor)

        self.app.push_screen(Ask("Add a person", "Their name, as the memories write it"), add)

    def _trust(self, garden: Snapshot, name: str) -> float:
        return garden.corpus.people.trust(name, garden.corpus.settings.decay.unknown_trust)

    def _theirs(self, garden: Snapshot) -> list[int]:
        """The highlighted person's memories that can fade, oldest first."""
        (names, voice), name = garden.planting.voices, self._people.current
        if name not in names:
            return []
        rows = np.flatnonzero((voice == names.index(name)) & garden.born & ~garden.decay.lasting)
        return list(rows[np.argsort(garden.planting.timeline.created[rows], kind="stable")].tolist())

    def _show_one_of_theirs(self) -> None:
        theirs = self._theirs(self.garden)
        if theirs and self.grounds.row not in theirs:
            self.grounds.select(theirs[len(theirs) // 2])
        else:
            self.redraw()

    def _draw_memory(self, garden: Snapshot, row: int | None) -> None:
        box, plot, factors = (
            self.query_one("#curve"),
            self.query_one("#own-curve", Plot),
            self.query_one(Panel),
        )
        plot.visible = row is not None
        if row is None:
            self.query_one("#subject", Drawn).show(words(self.waiting(""), MUTED))
            self.query_one("#key", Drawn).show(Content())
            factors.show(Content())
            return
        memory, settings = garden.memories[row], garden.corpus.settings.decay
        levels = (
            settings.unknown_trust,
            (settings.trusted + settings.flamebond) / 2,
            (settings.flamebond + 1) / 2,
        )
        days = _days(garden, memory.created)
        times = garden.now + days * DAY
        curves = [
            Line(days.tolist(), curve(garden, row, times, trust).tolist(), style, "braille")
            for trust, style in zip(levels, _TRUST_STYLES, strict=True)
        ]
        recalled = [
            (time - garden.now) / DAY for time in memory.recalls if memory.created <= time <= garden.now
        ]
        own = [
            Line(days.tolist(), curve(garden, row, times).tolist(), GOOD),
            Line(recalled, [1.0] * len(recalled), COOL, "▲"),
            Line([0], [float(garden.decay.salience[row])], ACCENT, "●"),
        ]
        self._plot(plot, garden, days, [*curves, *own])
        box.border_title = look.caption(garden, row) + Content(
            f" · salience (strength) {garden.decay.salience[row]:.2f}"
        )
        box.border_subtitle = words(one_line(" · ".join(filter(None, (date(memory), garden.speakers[row])))))
        self.query_one("#subject", Drawn).show(partial(look.fitted, look.headline(garden, row)[2:]))
        key = [("━ this memory", GOOD), ("  at trust", MUTED)]
        key += [(f" ⋯ {trust:.2g}", style) for trust, style in zip(levels, _TRUST_STYLES, strict=True)]
        self.query_one("#key", Drawn).show(Content.assemble(*key, ("  ▲ recall" * bool(recalled), COOL)))
        factors.label(words(outlook(garden, row)))
        factors.show(partial(_factors, garden, row))

    def _draw_their_curves_soon(self) -> None:
        if self._later:
            self._later.stop()
        if self.grounds.spacious:
            self._later = self.set_timer(_PAUSE_SECONDS, self._draw_their_curves)

    def _draw_their_curves(self) -> None:
        garden = self._tried
        if garden is None or garden.memories is not self.garden.memories or not self.is_attached:
            return
        plot, theirs = self.query_one("#their-curves", Plot), self._theirs(garden)
        name = self._people.current
        rows = theirs or np.flatnonzero(garden.born & ~garden.decay.lasting).tolist()
        some = rows[:: max(1, ceil(len(rows) / _CURVES))]
        days = _days(garden, min((garden.memories[row].created for row in some), default=garden.now))
        curves = []
        for shown, style in (
            ((self.garden, FAINT), (garden, GOOD)) if self._trying else ((garden, f"{GOOD} 75%"),)
        ):
            for row in some:
                own = np.linspace((garden.memories[row].created - garden.now) / DAY, days[-1], _POINTS // 3)
                curves.append(Line(own.tolist(), curve(shown, row, garden.now + own * DAY).tolist(), style))
        self._plot(plot, garden, days, curves)
        title = f"{len(some)} of {counted(len(rows), 'memory')}"
        if theirs and name:
            trust = self._trust(garden, name)
            factor = trust_factor(np.array(trust), garden.decay.settings)
            title = f"{name} at trust {trust:.2f}: rate × {factor:g} · {title}"
        plot.border_title = words(one_line(title))

    def _plot(self, plot: Plot, garden: Snapshot, days: Floats, curves: list[Line]) -> None:
        settings, first, last = garden.corpus.settings.decay, float(days[0]), float(days[-1])
        dots = np.linspace(first, last, 24).tolist()
        guides = [
            Line(dots, [level] * len(dots), "$foreground 25%", "·")
            for level in (settings.active, settings.fading)
        ]
        guides.append(Line([0] * 40, np.linspace(0, 1, 40).tolist(), "$foreground 25%", "┊"))
        marks = (first, *(day for day in (first / 2, last / 2) if abs(day) > (last - first) / 5), last)
        dates = {day: datetime.fromtimestamp(garden.now + day * DAY, UTC).strftime("%b %Y") for day in marks}
        # Labels that would collide are dropped at random, so one too near today is left blank.
        xticks = {day: label * (abs(day) > (last - first) / 5) for day, label in dates.items()} | {0: "today"}
        yticks = {0: "", settings.fading: "trace", settings.active: "fading", 1: "1.0"}
        plot.show([*guides, *curves], xticks, yticks)

    def _draw_person(self, name: str, width: int) -> Content:
        trust = self._trust(self._tried or self.garden, name)
        style = ACCENT if self._trying and self._trying[0] == name else COOL
        count = words(f" {self._spoken[name]:>4,}" if width > 30 else "", MUTED)
        right = look.gauge(trust, min(12, width // 4), style) + words(f" {trust:.2f}") + count
        return look.ends(words(one_line(name)), right, width)

    def _draw_fading(self, row: int, width: int) -> Content:
        garden = self._tried or self.garden
        fades = reaches(garden, row, garden.decay.settings.active)
        left = (
            "never"
            if not fades
            else span((fades - garden.now) / DAY)
            if fades - garden.now > DAY / 2
            else "today"
        )
        return look.ends(look.headline(garden, row), words(left, MUTED), width)


def _days(garden: Snapshot, created: float) -> Floats:
    """Days from today. The range ignores the rate, so that a change of trust shows as a change of slope."""
    first = min((created - garden.now) / DAY, 0)
    return np.linspace(first, max(_DAYS_AHEAD, -first / 2), _POINTS)


def _factors(garden: Snapshot, row: int, width: int) -> Content:
    rate, base = garden.decay.rate[row], garden.decay.settings.rate
    if not rate:
        return words("Core and pinned memories go stale instead. Pick one that fades, on the right.", MUTED)
    parts = [part for part in decay_parts(garden, row) if part.value != 1 or part.name == "trust"]
    factors = (
        look.fitted(
            words(f"× {p.value:.2f}  ", GOOD if p.value < 1 else WARN if p.value > 1 else MUTED)
            + words(one_line(p.why)),
            width,
        )
        for p in parts
    )
    return lines([words(f"Rate {rate:.2g} a day", "bold") + words(f", from {base:g}", MUTED), *factors])
