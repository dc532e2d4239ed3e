"""The keys that work now, on one line."""

from typing import Any

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from garden_app.tui.look import ACCENT, words

_GAPS = (3, 2)


class KeyBar(Widget):
    """Textual's footer mounts a widget for each key, which takes longer than the rest of a frame."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._keys: list[Binding] = []

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, self._follow)

    def render(self) -> Content:
        return Content("").join(label for _, label in self._labels())

    def on_click(self, click: events.Click) -> None:
        x = click.get_content_offset_capture(self).x
        for binding, label in self._labels():
            if 0 <= x < label.cell_length:
                self.app.simulate_key(binding.key)
            x -= label.cell_length

    def _follow(self, screen: Screen[Any]) -> None:
        first: dict[str, Binding] = {}
        for active in screen.active_bindings.values():
            if active.binding.show:
                first.setdefault(active.binding.action, active.binding)
        if (keys := list(first.values())) != self._keys:
            self._keys = keys
            self.refresh()

    def _labels(self) -> list[tuple[Binding, Content]]:
        """What does not fit is left out, from the end. Help stays, as it lists the rest."""
        labels = [
            (key, words(self.app.get_key_display(key), f"bold {ACCENT}") + words(f" {key.description}"))
            for key in self._keys
        ]

        def fits(gap: int) -> bool:
            return sum(label.cell_length + gap for _, label in labels) - gap <= self.size.width

        gap = next(filter(fits, _GAPS), _GAPS[-1])
        while len(labels) > 1 and not fits(gap):
            del labels[-2 if labels[-1][0].id == "help" else -1]
        return [(key, label.pad_right(gap)) for key, label in labels]
