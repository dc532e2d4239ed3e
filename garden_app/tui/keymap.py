"""Every key of the app, under the id by which `[keys]` in the user's settings may change it."""

import difflib
import re
from collections.abc import Mapping
from typing import NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import Keys

from garden_core.errors import GardenError

TABS = ("Garden", "Memories", "Echoes", "Fade", "Review", "Reflect", "Context")
EVERYWHERE, DIALOGS = "Everywhere", "Dialogs"


class Action(NamedTuple):
    keys: str
    does: str
    changes: bool = False
    """Whether it leads to a change, so that it is not offered where none can be made."""


PLACES: dict[str, dict[str, Action]] = {
    EVERYWHERE: {
        **{f"go_{tab.lower()}": Action(str(key), f"Go to {tab}") for key, tab in enumerate(TABS, 1)},
        "up": Action("up", "Move up"),
        "down": Action("down", "Move down"),
        "scroll_up": Action("shift+up", "Scroll back through a long text"),
        "scroll_down": Action("shift+down", "Scroll on through a long text"),
        "week_back": Action("[", "Move the clock back a week"),
        "week_on": Action("]", "Move the clock on a week"),
        "month_back": Action("{", "Move the clock back four weeks"),
        "month_on": Action("}", "Move the clock on four weeks"),
        "today": Action("t", "Move the clock back to today"),
        "copy": Action("y", "Copy what the mouse selected, or else what is being read"),
        "undo": Action("u", "Undo the latest change", changes=True),
        "help": Action("?", "Show this tab's keys and words"),
        "quit": Action("q", "Quit"),
    },
    "Garden": {
        "garden_left": Action("left", "Walk to an older memory"),
        "garden_right": Action("right", "Walk to a newer memory"),
        "garden_read": Action("enter", "Read the memory in full"),
        "garden_attend": Action("a", "Read what needs attention, and repair it"),
    },
    "Memories": {
        "memories_search": Action("/", "Search as you type"),
        "memories_filter": Action("f", "Add a filter"),
        "memories_sort": Action("s", "Sort by date, resonance, weight, salience or file"),
        "memories_select": Action("space", "Select this memory, to act on several"),
        "memories_select_all": Action("ctrl+a", "Select all that are listed"),
        "memories_clear": Action("escape", "Clear the selection, then the search"),
        "memories_add": Action("n", "Add a memory", changes=True),
        "memories_edit": Action("e", "Edit it here", changes=True),
        "memories_editor": Action("E", "Edit it in $EDITOR", changes=True),
        "memories_pin": Action("p", "Keep it from fading, or unpin it", changes=True),
        "memories_verify": Action("v", "Say that it is still true", changes=True),
        "memories_link": Action("l", "Link it to another memory", changes=True),
        "memories_retire": Action("x", "Retire it, out of the agent's sight", changes=True),
        "memories_restore": Action("r", "Bring a retired memory back", changes=True),
        "memories_purge": Action("X", "Delete a retired memory for good", changes=True),
    },
    "Echoes": {
        "echoes_earlier": Action("left", "Follow the strongest echo back"),
        "echoes_later": Action("right", "Follow the strongest echo forwards"),
        "echoes_follow": Action("enter", "Put the highlighted memory at the centre"),
        "echoes_themes": Action("tab", "Go to the constellations and the tunnels"),
    },
    "Fade": {
        "fade_less": Action("left,-", "Trust this person less"),
        "fade_more": Action("right,+,=", "Trust this person more"),
        "fade_save": Action("enter", "Save the new trust", changes=True),
        "fade_revert": Action("escape", "Go back to the saved trust"),
        "fade_add_person": Action("n", "Add a person, so that what they said gets their trust", changes=True),
    },
    "Review": {
        "review_accept": Action("enter", "Make the change that is shown", changes=True),
        "review_keep_a": Action("a", "Keep A and retire the rest", changes=True),
        "review_keep_b": Action("b", "Keep B and retire the rest", changes=True),
        "review_keep_c": Action("c", "Keep C and retire the rest", changes=True),
        "review_keep_both": Action("k", "Keep both, and never ask again", changes=True),
        "review_rewrite": Action("e", "Rewrite as one statement", changes=True),
        "review_retire": Action("x", "Retire this stale memory", changes=True),
        "review_later": Action("l", "Decide later"),
        "review_open": Action("o", "Read this side in full, in Memories"),
        "review_verify_all": Action("V", "Verify all stale memories that nothing disputes", changes=True),
        "review_merge": Action("m", "Merge all exact copies in one step", changes=True),
        "review_left": Action("left", "Preview keeping the side to the left"),
        "review_right": Action("right", "Preview keeping the side to the right"),
    },
    "Reflect": {
        "reflect_run": Action("r", "Run a cycle of reflection", changes=True),
        "reflect_cancel": Action("escape", "Cancel the cycle"),
        "reflect_accept": Action("space", "Accept this proposal, or leave it open"),
        "reflect_reject": Action("x", "Reject this proposal for good"),
        "reflect_reword": Action("e", "Change its wording"),
        "reflect_accept_all": Action("a", "Accept all, or leave all open"),
        "reflect_apply": Action("enter", "Apply what is accepted, as one undoable step", changes=True),
        "reflect_history": Action("h", "Go between the proposals and the journal with its reports"),
        "reflect_undo": Action("U", "Undo the highlighted entry of the journal", changes=True),
    },
    "Context": {
        "context_prompt": Action("/", "Try a prompt"),
        "context_read": Action("enter", "Read the highlighted memory in Memories"),
        "context_decisions": Action("tab", "Go between the prompt's memories and the decisions"),
        "context_clear": Action("escape", "Clear the prompt"),
    },
    DIALOGS: {
        "dialog_save": Action("ctrl+s", "Save what was written"),
        "dialog_copy": Action("c", "Copy an instruction for the agent"),
    },
}
ACTIONS = {id: action for actions in PLACES.values() for id, action in actions.items()}
_FIXED = ("ctrl+c", "ctrl+p", "ctrl+q", "pageup", "pagedown", "home", "end")
_NAMES = {"escape": "Esc", "left": "←", "right": "→", "up": "↑", "down": "↓", "comma": ","}


def bind(id: str, action: str, label: str = "", *, priority: bool = False) -> Binding:
    """One with a label is shown in the footer."""
    return Binding(ACTIONS[id].keys, action, label, priority=priority, tooltip=ACTIONS[id].does, id=id)


def declared(node: DOMNode) -> dict[str, Binding]:
    """A widget's bindings that were made by `bind`, by id."""
    bindings = (binding for kind in type(node).__mro__ for binding in vars(kind).get("BINDINGS", ()))
    return {each.id: each for each in bindings if isinstance(each, Binding) and each.id in ACTIONS}


class Keymap(dict[str, str]):
    """The name of each action's first key, so that a sentence can say "Press {undo}"."""

    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        """Raises GardenError for an unknown id or key, or for one key with two jobs."""
        self.chosen = dict(chosen or {})
        for id, keys in self.chosen.items():
            _check(id, keys)
        self._check_clashes()
        super().__init__({id: _name(self._keys(id)[0]) for id in ACTIONS})

    def _keys(self, id: str) -> list[str]:
        return [key.strip() for key in self.chosen.get(id, ACTIONS[id].keys).split(",")]

    def _check_clashes(self) -> None:
        for place, actions in PLACES.items():
            taken: dict[str, str] = {}
            for id in actions if place == DIALOGS else PLACES[EVERYWHERE] | actions:
                for key in self._keys(id):
                    if taken.setdefault(key, id) != id:
                        raise _wrong(
                            f"{taken[key]} and {id} would both be {key}. Give one of them another key."
                        )


def _check(id: str, keys: str) -> None:
    if id not in ACTIONS:
        close = difflib.get_close_matches(id, ACTIONS, n=1)
        raise _wrong(f"no action is called {id}. " + (f"Did you mean {close[0]}?" if close else "Remove it."))
    for key in map(str.strip, keys.split(",")):
        named = key in {known.value for known in Keys} or re.fullmatch(r"comma|alt\+[a-z]", key)
        if key in _FIXED:
            raise _wrong(f"{key} cannot be changed. Give {id} another key.")
        if not (named or (len(key) == 1 and key.isprintable())):
            raise _wrong(f'{id} has "{key}", which is no key. Write keys as in "j", "ctrl+k" or "f2,space".')
        if id == "dialog_save" and (len(key) == 1 or key in ("space", "comma", "enter")):
            raise _wrong(f'dialog_save cannot be {key}, which is typed into the text. Try "f2".')


def _wrong(why: str) -> GardenError:
    return GardenError(f"[keys] in your config.toml: {why}")


def _name(key: str) -> str:
    return _NAMES.get(key) or (key if len(key) == 1 or "+" in key else key.capitalize())
