"""The app's shell. It draws a first frame before the engine or any tab has been imported."""

from collections.abc import Callable, Iterable
from importlib.resources import files
from threading import Thread
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import ComposeResult, SystemCommand
from textual.content import Content
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget

from garden_app.tui.keymap import TABS, Keymap
from garden_app.tui.keys import KeysInTurn
from garden_app.tui.theme import BLOOM, dress, remember_theme

if TYPE_CHECKING:
    from garden_app.tui.grounds import Grounds
    from garden_core.garden import Garden

WIDE, TALL = 110, 34


class Opened(Message):
    def __init__(self, outcome: "tuple[Garden, Keymap] | Exception") -> None:
        super().__init__()
        self.outcome = outcome


class Opening(Widget):
    """The main screen's top two lines, in their places, so that nothing jumps when it comes."""

    def render(self) -> Content:
        width, pad = self.size.width, " " * (2 if self.size.width >= WIDE else 1)
        name = Content.assemble((" ❀ ", "$bloom"), ("Memory Garden", "bold"))
        tabs = Content.styled(
            "".join(f"{pad}{key} {tab}{pad}" for key, tab in enumerate(TABS, 1)), "$foreground 35%"
        )
        top = (line.truncate(width, pad=True).stylize_before("on $surface") for line in (name, tabs))
        below = "\n" * (self.size.height // 2 - 3) + "◐ Reading the garden…".center(width)
        return Content("\n").join([*top, Content.styled(below, "$foreground 60%")])


class GardenApp(KeysInTurn[Exception]):
    """It ends with the error that kept the garden from opening, if one did."""

    TITLE = "Memory Garden"
    CSS_PATH = str(files("garden_app.styles") / "garden.tcss")
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (WIDE, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (TALL, "tall")]  # noqa: RUF012

    def __init__(self, opening: Callable[[], "Garden"]) -> None:
        super().__init__()
        dress(self)
        self.grounds: Grounds | None = None
        self._opening = opening
        self.ready.clear()

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return BLOOM

    def compose(self) -> ComposeResult:
        yield Opening()

    def on_ready(self) -> None:
        Thread(target=self._open, daemon=True).start()
        remember_theme(self)

    async def on_event(self, event: events.Event) -> None:
        if self.grounds is None and isinstance(event, events.Key) and event.key in ("q", "ctrl+c", "ctrl+q"):
            self.exit()
        await super().on_event(event)

    async def on_opened(self, opened: Opened) -> None:
        from garden_app.tui.grounds import Grounds

        if isinstance(opened.outcome, Exception):
            self.exit(opened.outcome)
            return
        self.grounds = Grounds(*opened.outcome)
        self.set_keymap(self.grounds.keys.chosen)
        await self.push_screen(self.grounds)
        self.ready.set()

    def action_help_quit(self) -> None:
        """Ctrl-C quits, unless a dialog may hold something typed."""
        if self.screen is self.grounds:
            self.exit()
        else:
            super().action_help_quit()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        yield from self.grounds.commands() if self.grounds else ()
        own = super().get_system_commands(screen)
        yield from (command for command in own if command.title in ("Theme", "Screenshot"))

    def _open(self) -> None:
        try:
            from garden_app.tui.grounds import prepare

            garden = self._opening()
            keys = Keymap(garden.user_settings.keys)
            prepare(garden.snapshot)
            self.post_message(Opened((garden, keys)))
        except Exception as error:
            self.post_message(Opened(error))
