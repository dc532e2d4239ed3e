"""A scrolling widget that draws only the lines in sight, so its length costs nothing."""

import textwrap
from functools import lru_cache

from textual.content import Content, Span
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from garden_app.tui.look import MUTED, words

_STRIPS_KEPT = 1_000


class Canvas(ScrollView, can_focus=True):
    ALLOW_SELECT = False
    empty = ""
    """What to say when there is nothing to draw."""

    def __init__(self, *, id: str, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._strips = lru_cache(_STRIPS_KEPT)(self._new_strip)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.cache_clear()

    def strip(self, content: Content, width: int) -> Strip:
        """Styling a line costs far more than wording it, and most lines stay as they were."""
        return self._strips(content.plain, tuple(content.spans), width)

    @property
    def width(self) -> int:
        return self.scrollable_content_region.width

    def draw(self, line: int) -> Content | Strip:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        line = y + self.scroll_offset.y
        if not self.virtual_size.height:
            content: Content | Strip = self._empty_line(y)
        else:
            content = self.draw(line) if line < self.virtual_size.height else Content()
        return content if isinstance(content, Strip) else self.strip(content, self.width)

    def _new_strip(self, text: str, spans: tuple[Span, ...], width: int) -> Strip:
        content = Content(text, list(spans))
        strips = Visual.to_strips(self, content, max(width, 1), 1, self.visual_style, pad=True)
        return strips[0] if strips else Strip.blank(width, self.rich_style)

    def _empty_line(self, y: int) -> Content:
        message = _wrapped(self.empty, max(10, min(self.width - 4, 60)))
        index = y - max(0, self.size.height - len(message)) // 2
        return words(message[index].center(self.width), MUTED) if 0 <= index < len(message) else Content()


@lru_cache(16)
def _wrapped(message: str, width: int) -> list[str]:
    return [line for part in message.split("\n") for line in textwrap.wrap(part, width) or [""]]
