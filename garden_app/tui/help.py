"""The help screen: this tab's keys, and what the garden's words mean."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.content import Content

from garden_app.text import GLYPHS
from garden_app.tui.look import ACCENT, GOOD, MUTED, STATE_STYLES, lines, words
from garden_core.significance.decay import STATES
from garden_core.significance.resonance import CLASSES

_CLASS_MEANINGS = (
    "nothing has come of it yet",
    "a few memories echo it",
    "memories gather round it",
    "it shaped what came after",
)
_STATE_MEANINGS = (
    "at half its strength or more",
    "below half; it ranks lower",
    "nearly gone, but never deleted",
)
_TERMS = {
    "resonance": "how much a memory moved the garden",
    "weight": "how much it matters: new, returned to and connected",
    "salience": "how strong it is today; it falls with time",
    "motif": "a subject that it shares with other memories",
    "echo": "an earlier memory that it is close to, with motifs in common",
    "constellation": "memories that echo one another",
    "tunnel": "a topic that two or more people share",
    "stale": "a core memory that nobody has verified lately",
    "~2026-03-14": "a guessed date: the file states none",
}


def help_text(about: str, keys: Iterable[tuple[str, Binding]]) -> Content:
    def entry(term: str, meaning: str, style: str) -> Content:
        return words(f"{term:15}", style) + words(meaning)

    def heading(title: str) -> Content:
        return words(f"\n{title}", f"bold {GOOD}")

    return lines(
        [
            words(about, MUTED),
            heading("Keys"),
            *(entry(key, binding.tooltip or binding.description, ACCENT) for key, binding in keys),
            heading("Flowers show resonance"),
            *(
                entry(f"{g} {name}", why, "bold")
                for g, name, why in zip(GLYPHS, CLASSES, _CLASS_MEANINGS, strict=True)
            ),
            heading("Colours show fading"),
            *map(entry, STATES, _STATE_MEANINGS, STATE_STYLES),
            heading("Words"),
            *(entry(term, meaning, "bold") for term, meaning in _TERMS.items()),
        ]
    )
