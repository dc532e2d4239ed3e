"""The help screen: this tab's words and keys, then the garden's."""

from collections.abc import Iterable

from textual.content import Content

from garden_app.text import GLYPHS
from garden_app.tui.keymap import ACTIONS, EVERYWHERE, PLACES, TABS, Keymap
from garden_app.tui.look import (
    ACCENT,
    CLASS_MEANINGS,
    GOOD,
    STATE_MEANINGS,
    STATE_STYLES,
    STEMS,
    lines,
    words,
)
from garden_core.recall.fidelity import FIDELITIES
from garden_core.significance.decay import STATES
from garden_core.significance.resonance import CLASSES

TERMS = {
    "resonance": "how much a memory moved the garden",
    "weight": "how much it matters: new, returned to and connected",
    "salience": "how strong it is today; it falls with time",
    "motif": "a subject that it shares with other memories",
    "echo": "an earlier memory that it is close to, with motifs in common",
    "constellation": "memories that echo one another",
    "tunnel": "a topic that two or more people share",
    "meadow": "the memories that belong to no theme",
    "fresh": "the share that was written or recalled lately",
    "coherent": "the share that is joined to another memory",
    "reachable": "the share in the largest group that is joined up",
    "core": "a standing fact or rule; it never fades",
    "episodic": "something that happened; in its first day it is working memory",
    "stale": "a core memory that nobody has verified lately",
    "retired": "out of the agent's sight, but it can be restored",
    "trust": "how far a person is believed, from 0 to 1; what they said fades more slowly",
    "fidelity": f"how much of a long memory the agent is given, less as it ages: {', '.join(FIDELITIES)}",
    "manifest": "what the agent chose to remember, day by day",
    "~2026-03-14": "a guessed date: the file states none",
}
_COLUMN = 15


def help_text(tab: str, about: str, keys: Keymap, offered: Iterable[str], width: int) -> Content:
    """`offered` has the ids of the actions to list."""

    def entry(term: str, meaning: str, style: str) -> Content:
        wrapped = words(meaning).wrap(max(width - _COLUMN, 10))
        return words(f"{term:{_COLUMN - 1}} ", style) + Content("\n" + " " * _COLUMN).join(wrapped)

    def heading(title: str) -> Content:
        return words(f"\n{title}", f"bold {GOOD}")

    ids = set(offered)

    def keys_of(place: str) -> list[Content]:
        listed = (id for id in PLACES[place] if id in ids and not id.startswith("go_"))
        return [entry(keys[id], ACTIONS[id].does, ACCENT) for id in listed]

    flowers = zip(GLYPHS, CLASSES, CLASS_MEANINGS, strict=True)
    return lines(
        [
            words(about),
            heading(f"Keys in {tab}"),
            *keys_of(tab),
            heading("Keys everywhere"),
            entry(" ".join(keys[f"go_{name.lower()}"] for name in TABS), "Go to a tab", ACCENT),
            *keys_of(EVERYWHERE),
            entry("ctrl+p", "Find any action by name, or change the theme", ACCENT),
            heading("Flowers show resonance"),
            *(entry(f"{flower} {name}", why, "bold") for flower, name, why in flowers),
            heading("Colours and stems show fading"),
            *map(entry, map("{} {}".format, STEMS, STATES), STATE_MEANINGS, STATE_STYLES),
            heading("Words"),
            *(entry(term, meaning, "bold") for term, meaning in TERMS.items()),
        ]
    )
