"""The beds. A plant is a memory: its flower is its class, its colour its state, its height its weight."""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import ClassVar

import numpy as np
from rich.segment import Segment
from textual import events
from textual.binding import BindingType
from textual.content import Content, Span
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip

from garden_app.text import GLYPHS, UNSCORED, one_line
from garden_app.tui import look
from garden_app.tui.keymap import bind
from garden_app.tui.look import FAINT, MUTED, STATE_STYLES, STEMS, fitted, words
from garden_app.tui.widgets.bed_layout import EDGE, BedLayout, Plot, Shelf
from garden_app.tui.widgets.canvas import Canvas
from garden_core.arrays import least
from garden_core.snapshot import Snapshot

_FENCE, _OWN_FENCE = "$primary 35%", "$primary"
_STEM_STYLES = ("$success 60%", "$success 50%", "$foreground 35%")
SEEDS = (GLYPHS[0], "·", ".")
"""Without colour, a silent flower shrinks and falls as it fades."""
_LIGHTEST, _HEAVIEST = 0.1, 0.75
"""The weights at which a plant is at its shortest and its tallest."""


class Beds(Canvas):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("garden_left", "walk(-1, 0)"),
        bind("garden_right", "walk(1, 0)"),
        bind("up", "walk(0, -1)"),
        bind("down", "walk(0, 1)"),
    ]

    @dataclass
    class Visited(Message):
        row: int

    def __init__(self) -> None:
        super().__init__(id="beds")
        self._garden: Snapshot | None = None
        self._row: int | None = None
        self._columns: dict[int, int] = {}
        self._plan = BedLayout((), 1, 1)
        self._planned_for: Size | None = None

    def show(self, garden: Snapshot, row: int | None) -> None:
        moved, beds, size = row != self._row, garden.patterns.beds, self.size
        if garden is self._garden and not moved and size == self._planned_for:
            return
        self._garden, self._row = garden, row
        if beds is not self._plan.beds or (size and size != self._planned_for):
            self._planned_for, moved = size, True
            self._plan = BedLayout(beds, max(20, size.width), size.height)
            if self._plan.height > size.height:
                self._plan = BedLayout(beds, max(20, size.width - 1), size.height)  # beside a scrollbar
            self.virtual_size = Size(1, self._plan.height)
        if moved:
            self.call_after_refresh(self._reveal)
        self.refresh()

    def on_resize(self) -> None:
        if self._garden:
            self.show(self._garden, self._row)

    def action_walk(self, along: int, across: int) -> None:
        if self._row is None:
            return
        if along:
            self._visit(self._plan.beside(self._row, along))
            return
        # As in an editor, a walk up or down keeps to the column in which it began.
        column = self._columns.get(self._row, self._plan.spot(self._row)[0])
        row = self._plan.across(self._row, across, column)
        self._visit(row)
        self._columns = {row: column}

    def on_click(self, click: events.Click) -> None:
        if self._plan.shelves:
            self._visit(self._plan.nearest(click.x, click.y + self.scroll_offset.y))

    def draw(self, line: int) -> Strip:
        shelf = self._plan.shelf_at(line)
        beds = Strip.join(self._bed_line(shelf, plot, line - shelf.y) for plot in shelf.plots)
        return Strip.join([beds, self._run(" " * (self.width - beds.cell_length), "")])

    def _visit(self, row: int) -> None:
        was, self._row, self._columns = self._row, row, {}
        self._reveal()
        if was is not None and self._plan.find(was)[1] is self._plan.find(row)[1]:
            for plant in (was, row):
                tallest = self._plan.planting.tallest
                self.refresh_lines(self._plan.spot(plant)[1] - tallest + 1, tallest)
        else:
            self.refresh()
        self.post_message(self.Visited(row))

    def _reveal(self) -> None:
        if self._row is not None and self._plan.shelves:
            shelf, tallest = self._plan.find(self._row)[0], self._plan.planting.tallest
            plant = Region(0, self._plan.spot(self._row)[1] - tallest, 1, tallest + 2)
            bed = Region(0, shelf.y, 1, shelf.height)
            self.scroll_to_region(
                bed if shelf.height <= self.size.height else plant, animate=False, x_axis=False
            )

    def _bed_line(self, shelf: Shelf, plot: Plot, y: int) -> Strip:
        garden, planting, inner = self._garden, self._plan.planting, plot.width - 2
        assert garden is not None
        own = self._row is not None and self._plan.find(self._row)[1] is plot
        fence = _OWN_FENCE if own else _FENCE
        if y == 0:
            count = words(f" {garden.born[list(plot.bed.rows)].sum():,} ", MUTED)
            name = words(f" {one_line(plot.bed.name)}", "bold" if own else "$foreground 85%")
            title = name.truncate(inner - count.cell_length, ellipsis=True) + count
            top = Content.assemble(("╭", fence), title, ("─" * (inner - title.cell_length) + "╮", fence))
            return self.strip(top, plot.width)
        if y == shelf.height - 1:
            return self._run(f"╰{'─' * inner}╯", fence)
        furrow, below_top = divmod(y - 1, planting.tallest)
        if furrow < shelf.furrows:
            rows = plot.bed.rows[furrow * plot.per_furrow : (furrow + 1) * plot.per_furrow]
            body = self._furrow(garden, list(rows), planting.tallest - 1 - below_top, plot)
        else:
            note = self._note(garden, plot, y - 1 - shelf.furrows * planting.tallest)
            body = self.strip(fitted(note, inner - 2), inner - 2)
        return Strip.join([self._run("│ ", fence), body, self._run(" │", fence)])

    def _furrow(self, garden: Snapshot, rows: list[int], level: int, plot: Plot) -> Strip:
        """One line of some plants; level 0 is the ground. There are too many to go through Content."""
        born, scored = garden.born[rows], garden.scored[rows]
        growth = ((garden.weight[rows] - _LIGHTEST) / (_HEAVIEST - _LIGHTEST)).clip(0, 1) * (born & scored)
        tops = np.round(growth * (self._plan.planting.tallest - 1))
        facts = (
            column.tolist() for column in (tops, born, scored, garden.classes[rows], garden.decay.state[rows])
        )
        cells = []
        for row, top, is_born, is_scored, kind, state in zip(rows, *facts, strict=True):
            selected, flower = row == self._row, GLYPHS[kind] if is_scored else UNSCORED
            flower = SEEDS[state] if self.app.no_color and flower == SEEDS[0] else flower
            if level > top or not (is_born or selected):
                cells.append((" ", ""))
            elif level < top:
                stem = "├┤"[(row + level) % 2] if kind > 1 and level and not state else STEMS[state]
                cells.append((stem, "$foreground" if selected else _STEM_STYLES[state]))
            elif selected:
                cells.append((flower if is_born else " ", "bold reverse $foreground"))
            else:
                cells.append((flower, STATE_STYLES[state] + " bold" * (kind > 1)))
        gap, width = " " * (plot.spacing - 1), plot.width - 2 * EDGE
        segments = []
        for style, run in groupby(cells, itemgetter(1)):
            segments += [self._segment(gap.join(map(itemgetter(0), run)), style), self._segment(gap, "")]
        line = Strip(filter(None, segments[:-1]))
        return Strip.join([line, self._run(" " * (width - line.cell_length), "")])

    def _note(self, garden: Snapshot, plot: Plot, rank: int) -> Content:
        rows = np.array(plot.bed.rows)
        rows = rows[garden.born[rows]]
        if rank >= len(rows):
            return Content()
        row = rows[least(-garden.resonance[rows] - garden.weight[rows] / 1e6, rank + 1)[rank]]
        return look.headline(garden, int(row)).stylize_before(FAINT if rank else MUTED)

    def _segment(self, text: str, style: str) -> Segment:
        return Segment(text, next(iter(self._strips("·", (Span(0, 1, style),) if style else (), 1))).style)

    def _run(self, text: str, style: str) -> Strip:
        return Strip([self._segment(text, style)], len(text))
