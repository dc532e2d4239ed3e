"""What all tabs share."""

from typing import TYPE_CHECKING, cast

from textual.widget import Widget

from garden_core.snapshot import Snapshot

if TYPE_CHECKING:
    from garden_app.tui.grounds import Grounds

_BARE = "Nothing grows here yet.\n\nMemories appear as an agent writes them. To add one, press 2 and then n."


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

    def redraw(self) -> None:
        raise NotImplementedError

    def follow_selection(self) -> None:
        self.redraw()

    def enter(self) -> None:
        """The tab has come into sight."""
        self.redraw()
        self.query(".first").first().focus()

    def waiting(self, otherwise: str) -> str:
        """What to say in place of a result, so that an unfinished one never looks like a clean one."""
        if not self.garden.memories:
            return _BARE
        if self.grounds.activity.failure:
            return self.grounds.activity.failure
        return (
            otherwise
            if self.garden.web
            else "The models are reading the garden. This fills in when they have."
        )
