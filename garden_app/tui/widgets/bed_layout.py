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
    depth: int
    """How many furrows a bed should have, if the width allows."""
    notes: int = 0
    """Lines for the bed's most resonant memories."""
    narrowest: int = 16


# From the roomiest to the densest.
_PLANTINGS = (
    Planting(5, 3, 1, notes=4, narrowest=50),
    Planting(5, 2, 1, notes=2, narrowest=36),
    Planting(4, 2, 1, notes=1, narrowest=30),
    Planting(4, 2, 1),
    Planting(3, 2, 1),
    Planting(2, 2, 1),
    Planting(1, 2, 2),
    Planting(1, 2, 1),
)
_DENSE = Planting(1, 1, 1)
_DENSE_FROM = 3_000


@dataclass(frozen=True)
class Plot:
    bed: Group
    x: int
    width: int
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
        crowded = sum(len(bed.rows) for bed in beds) >= _DENSE_FROM
        for planting in (_DENSE,) if crowded else _PLANTINGS:
            self._arrange(planting)
            if self.height <= height:
                return
        if not crowded and height < 25:
            self._arrange(Planting(2, 2, 1) if self.height < 2 * height else _PLANTINGS[-1])

    @property
    def height(self) -> int:
        return self.shelves[-1].y + self.shelves[-1].height if self.shelves else 0

    def shelf_at(self, y: int) -> Shelf:
        return self.shelves[bisect_right(self.shelves, y, key=lambda shelf: shelf.y) - 1]

    def find(self, row: int) -> tuple[Shelf, Plot, int]:
        """Where a memory grows, with its place in the bed."""
        return next(
            (shelf, plot, plot.bed.rows.index(row))
            for shelf in self.shelves
            for plot in shelf.plots
            if row in plot.bed.rows
        )

    def spot(self, row: int) -> tuple[int, int]:
        """The column and the ground line of a plant."""
        shelf, plot, place = self.find(row)
        furrow, column = divmod(place, plot.per_furrow)
        return plot.x + EDGE + column * self.planting.spacing, shelf.y + (furrow + 1) * self.planting.tallest

    def nearest(self, x: int, y: int) -> int:
        shelf = self.shelf_at(max(0, y))
        plot = next((plot for plot in shelf.plots if x < plot.x + plot.width), shelf.plots[-1])
        last = len(plot.bed.rows) - 1
        furrow = min(max(0, y - shelf.y - 1) // self.planting.tallest, last // plot.per_furrow)
        column = min(max(0, x - plot.x - EDGE) // self.planting.spacing, plot.per_furrow - 1)
        return plot.bed.rows[min(furrow * plot.per_furrow + column, last)]

    def beside(self, row: int, step: int) -> int:
        _, plot, place = self.find(row)
        if 0 <= place + step < len(plot.bed.rows):
            return plot.bed.rows[place + step]
        neighbour = self.beds.index(plot.bed) + step
        return self.beds[neighbour].rows[0 if step > 0 else -1] if 0 <= neighbour < len(self.beds) else row

    def across(self, row: int, step: int) -> int:
        """The plant in the furrow above or below."""
        shelf, plot, place = self.find(row)
        x, ground = self.spot(row)
        if 0 <= place // plot.per_furrow + step <= (len(plot.bed.rows) - 1) // plot.per_furrow:
            return self.nearest(x, ground + step * self.planting.tallest)
        y = shelf.y - 1 if step < 0 else shelf.y + shelf.height
        return self.nearest(x, y) if 0 <= y < self.height else row

    def _arrange(self, planting: Planting) -> None:
        self.planting = planting
        self.shelves: list[Shelf] = []
        waiting: list[tuple[Group, int]] = []
        for bed in self.beds:
            plants = ceil(len(bed.rows) / planting.depth) * planting.spacing + 2 * EDGE - 1
            title = min(cell_len(bed.name), 22) + len(str(len(bed.rows))) + 6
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
            plots.append(Plot(bed, x, width, max(1, (width - 2 * EDGE + 1) // planting.spacing)))
            x += width
        furrows = max(ceil(len(plot.bed.rows) / plot.per_furrow) for plot in plots)
        self.shelves.append(
            Shelf(self.height, furrows, furrows * planting.tallest + planting.notes + 2, tuple(plots))
        )
