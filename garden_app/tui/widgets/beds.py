"""The beds. A plant is a memory: its flower is its class, its colour its state, its height its weight."""

import heapq
from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message

from garden_app.text import glyph, one_line
from garden_app.tui import look
from garden_app.tui.look import FAINT, MUTED, fitted, words
from garden_app.tui.widgets.bed_layout import BedLayout, Plot, Shelf
from garden_app.tui.widgets.canvas import Canvas
from garden_core.snapshot import Snapshot

_FENCE, _OWN_FENCE = "$primary 35%", "$primary"
_STEMS = ("$success 60%", "$success 35%", "$foreground 18%")
_LIGHTEST, _HEAVIEST = 0.1, 0.75
"""The weights at which a plant is at its shortest and its tallest."""


class Beds(Canvas):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "walk(-1, 0)", show=False),
        Binding("right", "walk(1, 0)", show=False),
        Binding("up", "walk(0, -1)", show=False),
        Binding("down", "walk(0, 1)", show=False),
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
        self._planned_for: object = None

    def show(self, garden: Snapshot, row: int | None) -> None:
        moved = row != self._row
        self._garden, self._row = garden, row
        beds, size = garden.patterns.beds, self.size
        if self._planned_for != (id(beds), size):
            self._planned_for, moved = (id(beds), size), True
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

    def draw(self, line: int) -> Content:
        shelf = self._plan.shelf_at(line)
        return Content().join(self._bed_line(shelf, plot, line - shelf.y) for plot in shelf.plots)

    def _visit(self, row: int) -> None:
        self._row, self._columns = row, {}
        self._reveal()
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

    def _bed_line(self, shelf: Shelf, plot: Plot, y: int) -> Content:
        garden, planting, inner = self._garden, self._plan.planting, plot.width - 2
        assert garden is not None
        own = self._row in plot.bed.rows
        fence = _OWN_FENCE if own else _FENCE
        if y == 0:
            count = words(f" {garden.born[list(plot.bed.rows)].sum():,} ", MUTED)
            name = words(f" {one_line(plot.bed.name)}", "bold" if own else "$foreground 85%")
            title = name.truncate(inner - count.cell_length, ellipsis=True) + count
            return Content.assemble(("╭", fence), title, ("─" * (inner - title.cell_length) + "╮", fence))
        if y == shelf.height - 1:
            return Content.styled(f"╰{'─' * inner}╯", fence)
        furrow, below_top = divmod(y - 1, planting.tallest)
        if furrow < shelf.furrows:
            rows = plot.bed.rows[furrow * plot.per_furrow : (furrow + 1) * plot.per_furrow]
            gap = Content(" " * (plot.spacing - 1))
            body = gap.join(self._plant(garden, row, planting.tallest - 1 - below_top) for row in rows)
        else:
            body = self._note(garden, plot, y - 1 - shelf.furrows * planting.tallest)
        return Content.assemble(("│ ", fence), fitted(body, inner - 2), (" │", fence))

    def _plant(self, garden: Snapshot, row: int, level: int) -> Content:
        """One cell of a plant; level 0 is the ground."""
        selected, born = row == self._row, garden.born[row]
        growth = (
            (garden.weight[row] - _LIGHTEST) / (_HEAVIEST - _LIGHTEST) if garden.scored[row] and born else 0
        )
        top = round(min(max(growth, 0), 1) * (self._plan.planting.tallest - 1))
        if level > top or not (born or selected):
            return Content(" ")
        if level < top:
            leafy = garden.classes[row] > 1 and level
            stem = "├┤"[(row + level) % 2] if leafy else "│"
            return Content.styled(stem, "$foreground" if selected else _STEMS[garden.decay.state[row]])
        if selected:
            return Content.styled(glyph(garden, row) if born else " ", "bold reverse $foreground")
        return look.flower(garden, row)

    def _note(self, garden: Snapshot, plot: Plot, rank: int) -> Content:
        born = (row for row in plot.bed.rows if garden.born[row])
        best = heapq.nlargest(rank + 1, born, key=lambda row: (garden.resonance[row], garden.weight[row]))
        return (
            look.headline(garden, best[rank]).stylize_before(MUTED if not rank else FAINT)
            if rank < len(best)
            else Content()
        )
