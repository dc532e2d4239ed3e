"""The Echoes tab: where a memory came from, and what came of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content

from garden_app.text import one_line, shown
from garden_app.tui import look
from garden_app.tui.keymap import bind
from garden_app.tui.look import ACCENT, GOOD, MUTED, words
from garden_app.tui.views.view import View
from garden_app.tui.widgets.memory_card import MemoryCard
from garden_app.tui.widgets.row_list import RowList
from garden_core.significance.patterns import Echo, Group, Patterns
from garden_core.snapshot import Snapshot

_BRANCH = "$primary 60%"
_ECHO = "each hop: how close, and the motifs shared"
_ALONE = "No echoes yet. {echoes_themes} picks a constellation."
_SPARKS = " ▁▂▃▄▅▆▇"


@dataclass(frozen=True)
class Hop:
    """Two lines of the tree: a memory, and the echo that joins it on."""

    row: int
    twig: str
    stem: str
    echo: Echo | None = None
    """None for the memory at the centre."""


class EchoesView(View):
    TITLE = "Echoes"
    ABOUT = (
        "Time runs downwards. Above the selected memory are the earlier ones that it echoes; below it are "
        "those that followed. Each hop names the motifs that the two share, and how close they are."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("echoes_earlier", "hop(False)", "Earlier", priority=True),
        bind("echoes_later", "hop(True)", "Later", priority=True),
        bind("echoes_follow", "centre", "Follow"),
        bind("echoes_themes", "app.focus_next", "Themes"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._tree = RowList(self._draw_hop, id="chain", title="Echo chain", row_height=2).add_class("first")
        self._constellations = RowList(self._draw_constellation, id="constellations", title="Constellations")
        self._tunnels = RowList(_draw_tunnel, id="tunnels", title="Tunnels")
        self._constellations.border_subtitle = "memories that echo"
        self._tunnels.border_subtitle = "topics people share"
        self._centre: str | None = None

    def compose(self) -> ComposeResult:
        with Vertical(id="lineage"):
            yield self._tree
            yield MemoryCard(id="echo")
        with Vertical(id="groups"):
            yield self._constellations
            yield self._tunnels

    def redraw(self) -> None:
        patterns, row = self.garden.patterns, self.grounds.row
        known = bool(self.garden.web and self.garden.memories)  # or else the tree says why not
        self._constellations.empty = "None yet. It takes three memories that echo one another." * known
        self._tunnels.empty = "No topic is shared by two people. Add people in Fade." * known
        self._tree.empty = self.waiting("")
        for listed, groups in (
            (self._constellations, patterns.constellations),
            (self._tunnels, patterns.tunnels),
        ):
            own = (index for index, group in enumerate(groups) if row in group.rows and not listed.has_focus)
            listed.show(groups, next(own, None))
        if row is None or not self.garden.web:
            self._tree.show([])
        else:
            hops = list(_tree(patterns, row))
            centre = self.garden.memories[row].id
            moved = centre != self._centre
            self._tree.show(hops, [hop.echo for hop in hops].index(None) if moved else None, centred=moved)
            self._centre = centre
            pattern = patterns.chain(row).pattern or patterns.chain(row, forwards=True).pattern
            self._tree.border_title = Content("Echo chain  ") + words(one_line(" · ".join(pattern)), GOOD)
            self._tree.border_subtitle = words(_ECHO if len(hops) > 1 else self.hint(_ALONE))
        self.read_hop()

    @on(RowList.Moved, "#chain")
    def read_hop(self) -> None:
        hop = self._tree.current
        self.query_one(MemoryCard).show_memory(self.garden, hop.row if hop else self.grounds.row)

    @on(RowList.Moved, "#constellations, #tunnels")
    def visit_group(self, moved: RowList.Moved) -> None:
        rows = moved.rows.items[moved.rows.cursor].rows
        self.grounds.select(rows[self.garden.resonance[list(rows)].argmax()])

    @on(RowList.Opened)
    def action_centre(self) -> None:
        if self._tree.has_focus and self._tree.current:
            self.grounds.select(self._tree.current.row)
        elif isinstance(listed := self.app.focused, RowList) and listed.current:
            self.visit_group(RowList.Moved(listed))
        self._tree.focus()

    def text_to_copy(self) -> str:
        hop = self._tree.current
        return shown(self.garden.memories[hop.row].text) if hop else super().text_to_copy()

    def action_hop(self, forwards: bool) -> None:
        if self.grounds.row is not None and (
            echoes := self.garden.patterns.echoes(self.grounds.row, forwards=forwards)
        ):
            self.grounds.select(echoes[0].row)

    def _draw_hop(self, hop: Hop, width: int) -> Content:
        line = look.headline(self.garden, hop.row, dated=True)
        memory = words(hop.twig, _BRANCH) + (line if hop.echo else line.stylize("bold").stylize(ACCENT, 2))
        joint = words(hop.stem, _BRANCH)
        if hop.echo:
            shared = one_line(" · ".join(["linked"] * hop.echo.stated + list(hop.echo.motifs[:4])))
            joint += words(f"{' ' * 3}{hop.echo.strength:.2f}  ", MUTED) + words(shared, f"{GOOD} 75%")
        return look.lines([memory, joint])

    def _draw_constellation(self, group: Group, width: int) -> Content:
        count = words(f"{len(group.rows):>4,}", MUTED)
        activity = _activity(self.garden, group, 14) if width > 40 else ""
        return look.ends(words(one_line(group.name)), words(activity, f"{GOOD} 70%") + count, width)


def _draw_tunnel(group: Group, width: int) -> Content:
    return words(one_line(group.name)) + words("  " + one_line(" ↔ ".join(group.about)), MUTED)


def _activity(garden: Snapshot, group: Group, width: int) -> str:
    """When its memories were written, across the garden's whole life."""
    timeline, rows = garden.planting.timeline, np.array(group.rows)
    if timeline.undated.all():
        return ""
    counts, _ = np.histogram(timeline.created[rows[~timeline.undated[rows]]], width, timeline.span)
    return "".join(_SPARKS[level] for level in np.ceil(counts / max(counts.max(), 1) * 7).astype(int))


def _tree(patterns: Patterns, centre: int) -> Iterator[Hop]:
    """The chain into the centre, its other echoes, and its followers, the strongest with its own chain."""

    def along(rows: tuple[int, ...], forwards: bool) -> list[Echo]:
        hops = (
            next(e for e in patterns.echoes(a, forwards=forwards) if e.row == b) for a, b in pairwise(rows)
        )
        return list(hops)

    back, on = patterns.chain(centre).rows, patterns.chain(centre, forwards=True).rows
    for echo in reversed(along(back, forwards=False)):
        yield Hop(echo.row, "", "│", echo)
    others = [echo for echo in patterns.echoes(centre) if echo.row not in back]
    yield from (Hop(echo.row, "├╴", "│ ", echo) for echo in others)
    # An undated memory is both earlier and later, and is shown once.
    seen = {*back, *(echo.row for echo in others)}
    followers = [echo for echo in patterns.echoes(centre, forwards=True) if echo.row not in seen]
    followers.sort(key=lambda echo: patterns.planting.corpus.memories[echo.row].created)
    seen |= {echo.row for echo in followers}
    yield Hop(centre, "", "│" if followers else "")
    for echo in followers:
        twig, stem = ("╰─", "  ") if echo is followers[-1] else ("├─", "│ ")
        onward = along(on, forwards=True)[1:] if echo.row == on[1] else []
        onward = onward[: next((n for n, step in enumerate(onward) if step.row in seen), len(onward))]
        for depth, step in enumerate([echo, *onward]):
            indent = stem + "  " * (depth - 1)
            lead = f"{indent}╰─" if depth else twig
            yield Hop(
                step.row,
                lead,
                (f"{indent}  " if depth else stem) + ("│" if depth < len(onward) else " "),
                step,
            )
