"""The garden's own colours."""

from textual.theme import Theme

THEME = Theme(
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
        "bloom": "#f0a6c4",
        "text-secondary": "#7fc3d4",
        "footer-background": "#0f1613",
        "footer-key-foreground": "#f0a6c4",
        "block-cursor-background": "#2f4d3b",
        "block-cursor-foreground": "#f2f7ef",
        "block-cursor-text-style": "none",
    },
)
