"""What all tabs share."""

from typing import TYPE_CHECKING, cast

from textual.widget import Widget

from garden_app.text import shown
from garden_app.tui.keymap import ACTIONS, declared
from garden_core.snapshot import Snapshot

if TYPE_CHECKING:
    from garden_app.tui.grounds import Grounds

_BARE = (
    "Nothing grows here yet.\n\n"
    "Memories appear as an agent writes them. To add one, press {go_memories} and then {memories_add}."
)
_NOT_SHARED = "No garden has been shared here yet.\n\n`garden share PATH URL --as NAME` shares one."


class View(Widget):
    """A tab. Only the one in sight is drawn, from what the grounds hold."""

    TITLE: str
    ABOUT: str

    @property
    def grounds(self) -> "Grounds":
        return cast("Grounds", self.screen)

    @property
    def garden(self) -> Snapshot:
        return self.grounds.snapshot

    def hint(self, sentence: str) -> str:
        """With the person's own key in place of each {id}."""
        return sentence.format_map(self.grounds.keys)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.applies(action, parameters) and (
            self.grounds.engine.is_folder
            or not any(
                b.action.partition("(")[0] == action and ACTIONS[id].changes
                for id, b in declared(self).items()
            )
        )

    def applies(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Whether there is something for this action to work on."""
        return True

    def text_to_copy(self) -> str:
        return "" if self.grounds.row is None else shown(self.garden.memories[self.grounds.row].text)

    def redraw(self) -> None:
        raise NotImplementedError

    def follow_selection(self) -> None:
        self.redraw()

    def enter(self) -> None:
        """The tab has come into sight."""
        self.redraw()
        self.screen.set_focus(self.query_one(".first"), scroll_visible=False)

    def waiting(self, otherwise: str) -> str:
        """What to say in place of a result, so that an unfinished one never looks like a clean one."""
        if not self.garden.memories and self.grounds.engine.is_folder:
            return self.hint(_BARE)
        if self.grounds.activity.failure:
            return self.grounds.activity.failure
        if not self.garden.memories:
            return "Asking the server…" if self.grounds.activity.doing else _NOT_SHARED
        return (
            self.hint(otherwise)
            if self.garden.web
            else "The models are reading the garden. This fills in when they have."
        )
