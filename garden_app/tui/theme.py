"""The garden's own colours, by night and by day."""

from typing import Any

from textual.app import App
from textual.theme import Theme

from garden_app.tui.habits import habit, remember

_NIGHT = Theme(
    name="garden",
    primary="#7fb685",
    secondary="#6fb3c4",
    accent="#f0a6c4",
    success="#8ed68a",
    warning="#e9bb62",
    error="#ee8577",
    foreground="#dde5d9",
    background="#0f1613",
    surface="#16201b",
    panel="#1f2e26",
    variables={
        "text-success": "#8ed68a",
        "text-warning": "#e9bb62",
        "text-error": "#ee8577",
        "text-secondary": "#7fc3d4",
        "bloom": "#f0a6c4",
        "block-cursor-background": "#2f4d3b",
        "block-cursor-foreground": "#f2f7ef",
        "block-cursor-text-style": "none",
    },
)
_DAY = Theme(
    name="garden-light",
    dark=False,
    primary="#35713f",
    secondary="#17657c",
    accent="#b82a6b",
    success="#276b2e",
    warning="#9a6200",
    error="#b5301f",
    foreground="#0d160f",
    background="#fbf9f0",
    surface="#f1efe0",
    panel="#e2e6d2",
    variables={
        "text-success": "#276b2e",
        "text-warning": "#9a6200",
        "text-error": "#b5301f",
        "text-secondary": "#17657c",
        "bloom": "#b82a6b",
        "block-cursor-background": "#c9dcc0",
        "block-cursor-foreground": "#0d160f",
        "block-cursor-text-style": "none",
    },
)
BLOOM = {"bloom": "#d9609a"}
"""For other themes, whose accent and warning share a colour, so that active would look like fading."""


def dress(app: App[Any]) -> None:
    """In the theme that was last chosen."""
    for theme in (_NIGHT, _DAY):
        app.register_theme(theme)
    last = habit("theme")
    app.theme = last if last in app.available_themes else _NIGHT.name


def remember_theme(app: App[Any]) -> None:
    app.theme_changed_signal.subscribe(app, lambda theme: remember("theme", theme.name))
