"""Bordered text that is drawn for the width it has."""

from collections.abc import Callable
from functools import cache

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget

from garden_app.tui.look import hanging

Drawing = Callable[[int], Content]


def _by_width(drawing: Drawing | Content) -> Drawing:
    return cache(lambda width: hanging(drawing if isinstance(drawing, Content) else drawing(width), width))


class Drawn(Widget):
    """Text that depends on the width, such as bars and lines that end in an ellipsis."""

    def __init__(self, drawing: Drawing | Content | None = None, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawing = drawing or Content()
        self._at_width = _by_width(self._drawing)

    @property
    def unwrapped(self) -> Content:
        return self._drawing if isinstance(self._drawing, Content) else self._drawing(self.size.width)

    def show(self, drawing: Drawing | Content) -> None:
        """The screen is laid out again only if the height changes, and painted only if the text does."""
        width, was, self._at_width = self.size.width, self._at_width, _by_width(drawing)
        self._drawing = drawing
        # One that fills its panel is as tall as that, however short its text.
        least = self.parent.size.height if isinstance(self.parent, Panel) and self.styles.min_height else 0
        if not width or max(self.get_content_height(None, None, width), least) != self.size.height:
            self.refresh(layout=True)
        elif not was(width).is_same(self._at_width(width)):
            self.refresh()

    def render(self) -> Content:
        return self._at_width(self.size.width)

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return self._at_width(width).get_height(self.styles.get_rules(), width) if width else 0


class Panel(VerticalScroll):
    def __init__(self, *, id: str, title: str = "", can_focus: bool = False) -> None:
        super().__init__(id=id, classes="panel", can_focus=can_focus)
        self.border_title = title
        self.body = Drawn()
        self._subject: object = None
        self._labels: object = None

    def compose(self) -> ComposeResult:
        yield self.body

    def show(self, drawing: Drawing | Content, subject: object = None) -> None:
        """The scroll position is kept for as long as the subject stays the same."""
        self.body.show(drawing)
        if subject != self._subject:
            self._subject = subject
            if self.scroll_y:
                self.scroll_home(animate=False)

    @property
    def text(self) -> str:
        """As shown, but not wrapped."""
        return self.body.unwrapped.plain

    def label(self, title: Content | str, subtitle: Content | str = "") -> None:
        """A plain string here must be the app's own words."""
        if (title, subtitle) != self._labels:  # each setting paints the whole panel again
            self._labels = self.border_title, self.border_subtitle = title, subtitle
