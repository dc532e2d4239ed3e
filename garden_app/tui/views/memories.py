"""The Memories tab: find any memory, read it, and curate it."""

import time
from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input
from textual.worker import get_current_worker

from garden_app.text import date, one_line
from garden_app.tui import look
from garden_app.tui.dialogs import Choose
from garden_app.tui.facets import counted_filters
from garden_app.tui.keymap import bind
from garden_app.tui.look import ACCENT, COOL, MUTED, words
from garden_app.tui.views.curating import Curating
from garden_app.tui.widgets.memory_card import MemoryCard, WhyPanel
from garden_app.tui.widgets.row_list import RowList
from garden_core.arrays import Flags, Floats
from garden_core.errors import GardenError, ModelsUnavailable
from garden_core.memory import Memory
from garden_core.prose import gist, is_superseded
from garden_core.recall.filters import matching, parse_query
from garden_core.significance.decay import STATES
from garden_core.snapshot import Snapshot

RETIRED = "state:retired"
_BY_BOTH = "by keyword and meaning"
_LARGEST_SEARCHED_AT_ONCE = 2_000
_TYPING_SECONDS = 0.08
"""The models are not asked about a word that is still being typed."""
_ORDERS: dict[str, Callable[[Snapshot], Floats]] = {
    "newest first": lambda garden: np.where(
        garden.planting.timeline.undated, np.inf, -garden.planting.timeline.created
    ),
    "most resonant first": lambda garden: -garden.resonance,
    "weightiest first": lambda garden: -garden.weight,
    "faintest first": lambda garden: garden.decay.salience,
    "in file order": lambda garden: np.zeros(len(garden.memories)),
}


class MemoriesView(Curating):
    TITLE = "Memories"
    ABOUT = (
        "Search by keyword and meaning. Narrow with filters such as class:resonant, person:Ines, motif:pump, "
        "since:2026-03-01 or state:retired."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("memories_search", "search", "Search"),
        bind("memories_filter", "filter", "Filter"),
        bind("memories_sort", "sort", "Sort"),
        bind("memories_select", "tick"),
        bind("memories_select_all", "tick_all"),
        bind("memories_clear", "clear", "Clear"),
        Binding("down", "leave_search", show=False),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._query = Input(compact=True, select_on_focus=False)
        self._list: RowList[int] = RowList(self._draw, id="memory-list").add_class("first")
        self._order = next(iter(_ORDERS))
        self._ticked: set[str] = set()
        self._looked_up: tuple[object, object, list[Memory]] = None, None, []
        self._shown: Snapshot | None = None
        self._asked = ""
        """What was typed when the list was last filled."""
        self._listing_retired = False

    def compose(self) -> ComposeResult:
        self._query.placeholder = self.hint("{memories_search} to search, {memories_filter} to filter")
        yield self._query
        with Horizontal(classes="split"):
            yield self._list
            with Vertical(id="reading"):
                yield MemoryCard(id="memory", can_focus=True)
                yield WhyPanel(id="why", title="Why it scores so")

    @property
    def chosen(self) -> list[Memory]:
        pool = self._pool()
        if self._ticked and self._listing_retired:
            return [memory for memory in pool if memory.id in self._ticked]
        if self._ticked and (ticked := self._ticked_memories()):
            return ticked
        return [] if self._list.current is None else [pool[self._list.current]]

    def applies(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "clear":
            return bool(self._ticked or self._query.value or self._query.has_focus)
        return super().applies(action, parameters)

    def done_with_chosen(self) -> None:
        self._tick(set())

    def search_for(self, query: str) -> None:
        self._query.value = query

    def enter(self) -> None:
        super().enter()
        if self._query.value and not self._listing_retired and self.grounds.row not in self._list.items:
            with self.prevent(Input.Changed):
                self._query.value = ""
            self.redraw()

    def redraw(self) -> None:
        self._find(keep_cursor=True)

    def follow_selection(self) -> None:
        card, row = self.query_one(MemoryCard), self._list.current
        if self._listing_retired and row is not None:
            memory = self._pool()[row]
            card.label(words(self.hint("retired · {memories_restore} restores it")), look.whereabouts(memory))
            card.show(look.memory_text(memory), memory.id)
            row = None
        else:
            card.show_memory(
                self._shown or self.garden, row, explained=not self.grounds.spacious, tight=False
            )
        if self.grounds.spacious:
            self.query_one(WhyPanel).show_memory(self._shown or self.garden, row)

    def on_resize(self) -> None:
        self.follow_selection()

    def on_input_changed(self) -> None:
        self._tick(set())  # nothing out of sight may be acted on
        self._find(keep_cursor=False)

    @on(Input.Submitted)
    def action_leave_search(self) -> None:
        self._list.focus()

    @on(RowList.Moved)
    def choose(self) -> None:
        if self._listing_retired or self._list.current is None or self._shown is not self.garden:
            self.follow_selection()
        else:
            self.grounds.select(self._list.current)

    def action_search(self) -> None:
        self._query.focus()

    def action_sort(self) -> None:
        orders = list(_ORDERS)
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]
        self._find(keep_cursor=False)

    def action_filter(self) -> None:
        options = [(RETIRED, len(self.garden.corpus.retired)), *counted_filters(self.garden)]

        def add(option: tuple[str, int] | None) -> None:
            if option:
                self.search_for(f"{self._query.value} {one_line(option[0])} ".lstrip())

        def draw(option: tuple[str, int], width: int) -> Content:
            return look.ends(words(one_line(option[0])), words(f"{option[1]:,}", MUTED), width)

        chooser = Choose(
            "Filter", lambda typed: [o for o in options if typed.casefold() in o[0].casefold()], draw
        )
        self.app.push_screen(chooser, add)

    def action_tick(self) -> None:
        if self._list.current is not None:
            self._tick(self._ticked ^ {self._pool()[self._list.current].id})
            self._list.action_move(1)

    def action_tick_all(self) -> None:
        self._tick({self._pool()[row].id for row in self._list.items})

    def action_clear(self) -> None:
        if self._ticked:
            self.done_with_chosen()
        else:
            self._query.value = ""
        self._list.focus()

    def _tick(self, ids: set[str]) -> None:
        self._ticked = ids
        self._list.border_subtitle = words(f"{len(ids):,} selected" if ids else "", ACCENT)
        self._list.refresh()
        self.refresh_bindings()

    def _ticked_memories(self) -> list[Memory]:
        """Each key of the footer asks, so they are looked up once."""
        table = (self._shown or self.garden).corpus.table
        if self._looked_up[0] is not table or self._looked_up[1] is not self._ticked:
            self._looked_up = (
                table,
                self._ticked,
                list(table.picked(table.holding("id", self._ticked)).values()),
            )
        return self._looked_up[2]

    def _pool(self) -> tuple[Memory, ...]:
        garden = self._shown or self.garden
        return garden.corpus.retired if self._listing_retired else garden.memories

    def _find(self, *, keep_cursor: bool) -> None:
        garden, typed = self.garden, self._query.value
        self._listing_retired = RETIRED in typed
        query, filters = parse_query(typed.replace(RETIRED, ""))
        self._list.empty = (
            self.hint("Nothing matches. {memories_clear} clears the search.") if typed else self.waiting("")
        )
        if self._listing_retired:
            rows = [
                row for row, m in enumerate(garden.corpus.retired) if query.casefold() in m.text.casefold()
            ]
            self._show(garden, rows, "retired", keep_cursor)
            return
        try:
            allowed = matching(garden, filters) & (garden.born | (not self.grounds.days_ahead))
        except GardenError as error:
            self._list.empty = str(error)
            self._show(garden, [], "", keep_cursor)
            return
        if not query:
            order = np.argsort(_ORDERS[self._order](garden), kind="stable")
            self._show(garden, order[allowed[order]].tolist(), f"· {self._order}", keep_cursor)
            return
        if len(garden.memories) <= _LARGEST_SEARCHED_AT_ONCE:
            by_keyword = self.grounds.engine.search(query, by_meaning=False, among=allowed, within=garden)
            self._show_hits(garden, by_keyword.rows.tolist(), "by keyword", keep_cursor)
        self._search(garden, typed, query, allowed, keep_cursor)

    @work(thread=True, exclusive=True)
    def _search(self, garden: Snapshot, typed: str, query: str, allowed: Flags, keep: bool) -> None:
        def show(rows: list[int], how: str) -> None:
            if self._query.value == typed and garden is self.garden:
                self._show_hits(garden, rows, how, keep or (self._asked == typed and self._list.cursor > 0))

        worker = get_current_worker()
        search = partial(self.grounds.engine.search, query, among=allowed, within=garden)
        try:
            if len(garden.memories) > _LARGEST_SEARCHED_AT_ONCE:
                self.call_later(show, search(by_meaning=False).rows.tolist(), "by keyword")
            time.sleep(_TYPING_SECONDS)
            if garden.web and not worker.is_cancelled:
                self.call_later(show, search().rows.tolist(), _BY_BOTH)
        except ModelsUnavailable:
            pass  # the list goes on saying "by keyword"
        except GardenError as error:
            self.call_later(self.grounds.complain, error)

    def _show_hits(self, garden: Snapshot, rows: list[int], how: str, keep_cursor: bool) -> None:
        # A search that is only being refreshed keeps what meaning found until it has been asked again.
        if how != _BY_BOTH and self._asked == self._query.value and self._shown and garden.web:
            earlier = (garden.corpus.rows.get(self._shown.memories[row].id) for row in self._list.items)
            rows = [row for row in dict.fromkeys([*earlier, *rows]) if row is not None]
        self._show(garden, rows, how, keep_cursor)

    def _show(self, garden: Snapshot, rows: list[int], how: str, keep_cursor: bool) -> None:
        self._shown, self._asked = garden, self._query.value
        found = (
            keep_cursor
            and not (self._listing_retired or self.grounds.selection_lost)
            and self.grounds.row in rows
        )
        self._list.show(rows, rows.index(self.grounds.row or 0) if found else None if keep_cursor else 0)
        self._list.border_title = f"{len(rows):,} {how}"
        self.refresh_bindings()
        if found or not self.display:
            self.follow_selection()
        else:
            self.choose()

    def _draw(self, row: int, width: int) -> Content:
        garden, memory = self._shown or self.garden, self._pool()[row]
        if self._listing_retired:
            text = words(one_line(gist(memory)), MUTED)
        else:
            text = look.headline(garden, row)
            text = text.stylize(f"strike {MUTED}", 2) if is_superseded(memory) else text
        state = 0 if self._listing_retired else garden.decay.state[row]
        if memory.id in self.grounds.arrived:
            badge = words("new ", ACCENT)
        elif state:
            badge = words(f"{STATES[state]} ", look.STATE_STYLES[state])
        else:
            badge = words("pinned " if memory.pinned else "core " * memory.core, COOL)
        tick = words("✓ " if memory.id in self._ticked else "", f"bold {ACCENT}")
        return look.ends(tick + text, badge + words(date(memory), MUTED), width)
