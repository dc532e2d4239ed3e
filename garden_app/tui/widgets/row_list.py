"""A list of any length, whose rows are drawn on demand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message

from garden_app.tui.keymap import bind
from garden_app.tui.look import ACCENT, CURSOR, FAINT, fitted
from garden_app.tui.widgets.canvas import Canvas

T = TypeVar("T")
_FAR = 10**9


@dataclass
class RowMessage(Message):
    rows: "RowList[Any]"

    @property
    def control(self) -> "RowList[Any]":
        return self.rows


class RowList(Canvas, Generic[T]):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("up", "move(-1)"),
        bind("down", "move(1)"),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", f"move({-_FAR})", show=False),
        Binding("end", f"move({_FAR})", show=False),
    ]

    class Moved(RowMessage):
        """The person moved the cursor."""

    class Opened(RowMessage):
        """The person double-clicked a row."""

    def __init__(
        self, draw_row: Callable[[T, int], Content], *, id: str, title: str = "", row_height: int = 1
    ) -> None:
        """`draw_row` gets an item and the width, and gives `row_height` lines."""
        super().__init__(id=id, classes="panel")
        self.border_title = title
        self.items: Sequence[T] = ()
        self.cursor = 0
        self._draw_row, self._row_height = draw_row, row_height

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if len(self.items) else None

    def show(self, items: Sequence[T], cursor: int | None = None, *, centred: bool = False) -> None:
        """A cursor that was in sight stays on its line of the screen."""
        line = self.cursor * self._row_height - self.scroll_offset.y
        was = self.cursor
        self.items = items
        self.cursor = max(0, min(was if cursor is None else cursor, len(items) - 1))
        self.virtual_size = Size(1, len(items) * self._row_height)
        if centred or self.cursor != was:
            self.call_after_refresh(self._place, None if centred else line)
        self.refresh()

    def draw(self, line: int) -> Content:
        index, part = divmod(line, self._row_height)
        content = self._draw_row(self.items[index], self.width - 2)
        if self._row_height > 1:
            content = content.split("\n", allow_blank=True)[part]
        here = index == self.cursor
        mark = Content.styled("▌" if here else " ", ACCENT if self.has_focus else FAINT)
        row = mark + fitted(content, self.width - 2) + Content(" ")
        return row.stylize_before(CURSOR if self.has_focus else "on $primary 10%") if here else row

    def action_move(self, steps: int) -> None:
        if len(self.items):
            was, self.cursor = self.cursor, max(0, min(self.cursor + steps, len(self.items) - 1))
            self._reveal()
            for index in (was, self.cursor):
                self.refresh_lines(index * self._row_height, self._row_height)
            self.post_message(self.Moved(self))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height // self._row_height - 1))

    def on_click(self, click: events.Click) -> None:
        spot = click.get_content_offset(self)
        if spot and (index := (spot.y + self.scroll_offset.y) // self._row_height) < len(self.items):
            self.action_move(index - self.cursor)
            if click.chain > 1:
                self.post_message(self.Opened(self))

    def on_resize(self) -> None:
        self._reveal()

    def _place(self, line: int | None) -> None:
        """Scroll the cursor to this line of the screen, or to the middle."""
        lowest = self.size.height - self._row_height
        top = self.cursor * self._row_height - max(0, min(lowest // 2 if line is None else line, lowest))
        self.scroll_to(y=top + -top % self._row_height, animate=False, immediate=True)

    def _reveal(self) -> None:
        row = Region(0, self.cursor * self._row_height, 1, self._row_height)
        self.scroll_to_region(row, animate=False, immediate=True, x_axis=False)
