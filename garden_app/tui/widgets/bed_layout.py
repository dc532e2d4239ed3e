"""Where each bed and each plant goes: the roomiest planting that fits, in rows of beds."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from rich.cells import cell_len

from garden_core.significance.patterns import Group

EDGE = 2
"""A border and a space, on each side of a bed."""


@dataclass(frozen=True)
class Planting:
    tallest: int
    spacing: int
    """The least; a bed with room to spare spreads its plants out."""
    notes: int = 0
    """Lines for the bed's most resonant memories."""
    narrowest: int = 16


# From the roomiest to the densest.
_PLANTINGS = (
    Planting(5, 3, notes=4, narrowest=50),
    Planting(5, 2, notes=2, narrowest=36),
    Planting(4, 2, notes=1, narrowest=30),
    Planting(4, 2),
    Planting(3, 2),
    Planting(3, 1),
    Planting(2, 1),
    Planting(1, 1),
)
_WIDEST_SPACING = 4
_SCREENS_TO_SCROLL = 2.5


@dataclass(frozen=True)
class Plot:
    bed: Group
    x: int
    width: int
    spacing: int
    per_furrow: int


@dataclass(frozen=True)
class Shelf:
    """Beds side by side."""

    y: int
    furrows: int
    height: int
    plots: tuple[Plot, ...]


class BedLayout:
    def __init__(self, beds: Sequence[Group], width: int, height: int) -> None:
        self.beds, self.width = beds, width
        self._found: dict[int, tuple[Shelf, Plot, int]] = {}
        self._arrange(_PLANTINGS[-1])
        # If even the densest must scroll, a little more scrolling buys the plants their stems.
        room = height if self.height <= height else height * _SCREENS_TO_SCROLL
        for planting in _PLANTINGS if self.height <= room else ():
            self._arrange(planting)
            if self.height <= room:
                break

    @property
    def height(self) -> int:
        return self.shelves[-1].y + self.shelves[-1].height if self.shelves else 0

    def shelf_at(self, y: int) -> Shelf:
        return self.shelves[bisect_right(self.shelves, y, key=lambda shelf: shelf.y) - 1]

    def find(self, row: int) -> tuple[Shelf, Plot, int]:
        """Where a memory grows, with its place in the bed."""
        if row not in self._found:
            self._found[row] = next(
                (shelf, plot, plot.bed.rows.index(row))
                for shelf in self.shelves
                for plot in shelf.plots
                if row in plot.bed.rows
            )
        return self._found[row]

    def spot(self, row: int) -> tuple[int, int]:
        """The column and the ground line of a plant."""
        shelf, plot, place = self.find(row)
        furrow, column = divmod(place, plot.per_furrow)
        return plot.x + EDGE + column * plot.spacing, shelf.y + (furrow + 1) * self.planting.tallest

    def nearest(self, x: int, y: int) -> int:
        shelf = self.shelf_at(max(0, y))
        plot = next((plot for plot in shelf.plots if x < plot.x + plot.width), shelf.plots[-1])
        last = len(plot.bed.rows) - 1
        furrow = min(max(0, y - shelf.y - 1) // self.planting.tallest, last // plot.per_furrow)
        column = min(max(0, x - plot.x - EDGE) // plot.spacing, plot.per_furrow - 1)
        return plot.bed.rows[min(furrow * plot.per_furrow + column, last)]

    def beside(self, row: int, step: int) -> int:
        _, plot, place = self.find(row)
        if 0 <= place + step < len(plot.bed.rows):
            return plot.bed.rows[place + step]
        neighbour = self.beds.index(plot.bed) + step
        return self.beds[neighbour].rows[0 if step > 0 else -1] if 0 <= neighbour < len(self.beds) else row

    def across(self, row: int, step: int, x: int) -> int:
        """The plant nearest to a column, in the furrow above or below."""
        shelf, plot, place = self.find(row)
        _, ground = self.spot(row)
        if 0 <= place // plot.per_furrow + step <= (len(plot.bed.rows) - 1) // plot.per_furrow:
            return self.nearest(x, ground + step * self.planting.tallest)
        y = shelf.y - 1 if step < 0 else shelf.y + shelf.height
        return self.nearest(x, y) if 0 <= y < self.height else row

    def _arrange(self, planting: Planting) -> None:
        self.planting = planting
        self.shelves: list[Shelf] = []
        waiting: list[tuple[Group, int]] = []
        for bed in self.beds:
            plants = len(bed.rows) * planting.spacing + 2 * EDGE
            title = min(cell_len(bed.name) + len(str(len(bed.rows))) + 6, 30, self.width // 2)
            wanted = min(self.width, max(plants, title, planting.narrowest))
            if sum(width for _, width in waiting) + wanted > self.width:
                self._shelve(waiting)
                waiting = []
            waiting.append((bed, wanted))
        if waiting:
            self._shelve(waiting)

    def _shelve(self, beds: list[tuple[Group, int]]) -> None:
        """Share the spare width out among them."""
        planting, plots, x = self.planting, [], 0
        spare = self.width - sum(width for _, width in beds)
        for index, (bed, wanted) in enumerate(beds):
            width = wanted + (spare + index) // len(beds)
            inner = width - 2 * EDGE
            furrows = ceil(len(bed.rows) * planting.spacing / inner)
            per_furrow = ceil(len(bed.rows) / furrows)
            plots.append(Plot(bed, x, width, max(1, min(inner // per_furrow, _WIDEST_SPACING)), per_furrow))
            x += width
        furrows = max(ceil(len(plot.bed.rows) / plot.per_furrow) for plot in plots)
        self.shelves.append(
            Shelf(self.height, furrows, furrows * planting.tallest + planting.notes + 2, tuple(plots))
        )
