"""Bordered text that is drawn for the width it has."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget

Drawing = Callable[[int], Content]


class Drawn(Widget):
    """Text that depends on the width, such as bars and lines that end in an ellipsis."""

    _drawing: Drawing | None = None

    def show(self, drawing: Drawing | Content) -> None:
        self._drawing = (lambda _: drawing) if isinstance(drawing, Content) else drawing
        self.refresh(layout=True)

    def render(self) -> Content:
        return self._drawing(self.size.width) if self._drawing else Content()

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return (
            self._drawing(width).get_height(self.styles.get_rules(), width) if self._drawing and width else 0
        )


class Panel(VerticalScroll):
    def __init__(self, *, id: str, title: str = "", can_focus: bool = False) -> None:
        super().__init__(id=id, classes="panel", can_focus=can_focus)
        self.border_title = title
        self.body = Drawn()
        self._subject: object = None

    def compose(self) -> ComposeResult:
        yield self.body

    def show(self, drawing: Drawing | Content, subject: object = None) -> None:
        """The scroll position is kept for as long as the subject stays the same."""
        self.body.show(drawing)
        if subject != self._subject:
            self._subject = subject
            self.scroll_home(animate=False)

    def label(self, title: Content | str, subtitle: Content | str = "") -> None:
        """A plain string here must be the app's own words."""
        self.border_title, self.border_subtitle = title, subtitle
