"""A scrolling widget that draws only the lines in sight, so its length costs nothing."""

import textwrap

from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from garden_app.tui.look import MUTED, words


class Canvas(ScrollView, can_focus=True):
    ALLOW_SELECT = False
    empty = ""
    """What to say when there is nothing to draw."""

    @property
    def width(self) -> int:
        return self.scrollable_content_region.width

    def draw(self, line: int) -> Content:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        line = y + self.scroll_offset.y
        if not self.virtual_size.height:
            content = self._empty_line(y)
        else:
            content = self.draw(line) if line < self.virtual_size.height else Content()
        strips = Visual.to_strips(self, content, max(self.width, 1), 1, self.visual_style, pad=True)
        return strips[0] if strips else Strip.blank(self.width, self.rich_style)

    def on_focus(self) -> None:
        self.refresh()

    on_blur = on_focus

    def _empty_line(self, y: int) -> Content:
        width = max(10, min(self.width - 4, 60))
        message = [line for part in self.empty.split("\n") for line in textwrap.wrap(part, width) or [""]]
        index = y - max(0, self.size.height - len(message)) // 2
        return words(message[index].center(self.width), MUTED) if 0 <= index < len(message) else Content()
