"""The footer of the main screen."""

from typing import Any

from textual.screen import Screen
from textual.widgets import Footer


class KeyBar(Footer):
    """Building a footer takes longer than the rest of a frame, so this does it only for other keys."""

    _shown: object = None

    def bindings_changed(self, screen: Screen[Any]) -> None:
        active = screen.active_bindings.values()
        keys = [(each.binding, each.enabled) for each in active if each.binding.show], self.app.app_focus
        if keys != self._shown:
            self._shown = keys
            super().bindings_changed(screen)
