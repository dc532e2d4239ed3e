"""Questions put to the person. Escape always leaves without a change."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static, TextArea

from garden_app.text import editable, edited
from garden_app.tui.keymap import bind
from garden_app.tui.look import BAD, words
from garden_app.tui.widgets.key_bar import KeyBar
from garden_app.tui.widgets.panel import Drawing, Drawn
from garden_app.tui.widgets.row_list import RowList
from garden_core.errors import GardenError

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Close")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = words(self._title)
            yield from self.body()
            yield KeyBar()

    def body(self) -> ComposeResult:
        raise NotImplementedError


class Notice(Dialog[bool]):
    def __init__(self, title: str, content: Content | Drawing) -> None:
        super().__init__(title)
        self._text = Drawn(content)

    def body(self) -> ComposeResult:
        yield VerticalScroll(self._text)


class Confirm(Notice):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "dismiss(True)", "Do it")]


class Copyable(Notice):
    BINDINGS: ClassVar[list[BindingType]] = [bind("dialog_copy", "copy", "Copy")]

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._text.unwrapped.plain)
        self.notify("Copied.")


class Write(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [bind("dialog_save", "save", "Save", priority=True)]

    def __init__(
        self, title: str, text: str, save: Callable[[str], object], *, draft: str | None = None
    ) -> None:
        """If `save` raises GardenError the dialog stays open, so what was typed is never lost."""
        super().__init__(title)
        self._text, self._save = text, save
        self._area = TextArea(editable(text) if draft is None else draft, soft_wrap=True, compact=True)
        self._error = Static()

    def body(self) -> ComposeResult:
        yield self._area
        yield self._error

    def on_mount(self) -> None:
        self._area.move_cursor(self._area.document.end)
        self._error.display = False

    def action_save(self) -> None:
        try:
            self._save(edited(self._area.text, self._text))
        except GardenError as error:
            self._error.display = True
            self._error.update(words(str(error), BAD))
        else:
            self.dismiss()


class Ask(Dialog[str]):
    def __init__(self, title: str, hint: str) -> None:
        super().__init__(title)
        self._hint = hint

    def body(self) -> ComposeResult:
        yield Input(placeholder=self._hint, compact=True)

    def on_input_submitted(self, typed: Input.Submitted) -> None:
        self.dismiss(typed.value.strip() or None)


class Choose(Dialog[T], Generic[T]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("enter", "choose", "Choose", priority=True),
    ]

    def __init__(
        self, title: str, options: Callable[[str], Sequence[T]], draw: Callable[[T, int], Content]
    ) -> None:
        """`options` gives those that match what is typed."""
        super().__init__(title)
        self._options = options
        self._list = RowList(draw, id="options")
        self._list.empty = "Nothing matches. Try fewer letters."

    def body(self) -> ComposeResult:
        yield Input(placeholder="Type to narrow", compact=True)
        yield self._list

    def on_mount(self) -> None:
        self._list.show(self._options(""))

    def on_input_changed(self, typed: Input.Changed) -> None:
        self._list.show(self._options(typed.value), 0)

    def action_move(self, steps: int) -> None:
        self._list.action_move(steps)

    @on(RowList.Opened)
    def action_choose(self) -> None:
        self.dismiss(self._list.current)
