"""The way in when no folder is named: those found on this machine, the demo, or a typed path."""

import os
from importlib.resources import files
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input, Static

from garden_app.text import one_line, short_path
from garden_app.tui.habits import habit
from garden_app.tui.keys import KeysInTurn
from garden_app.tui.look import ACCENT, BAD, GOOD, MUTED, WARN, lines, words
from garden_app.tui.theme import BLOOM, dress
from garden_app.tui.widgets.key_bar import KeyBar
from garden_app.tui.widgets.row_list import RowList
from garden_core.errors import GardenError
from garden_core.places import existing_folder
from garden_core.store.discovery import Found

DEMO = Path("<demo>")


class Gate(KeysInTurn[Path]):
    CSS_PATH = str(files("garden_app.styles") / "garden.tcss")
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open"),
        Binding("escape,q", "quit", "Quit"),
    ]

    def __init__(self, found: list[Found]) -> None:
        super().__init__()
        dress(self)
        last = [Found(Path(path), "Last opened") for path in [habit("folder")] if os.path.isdir(path)]  # noqa: PTH112 - Path.is_dir can raise
        self._found = [*last, *(each for each in found if not last or each.path.resolve() != last[0].path)]
        self._choices = RowList(_draw, id="folders", title="Open a garden")
        self._choices.border_subtitle = "" if found else "no agent's memory found on this machine"
        self._error = Static(id="wrong-path")

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return BLOOM

    def compose(self) -> ComposeResult:
        flowers = Content.assemble(("· • ", WARN), ("✿ ", GOOD), ("❀", ACCENT), (" ✿", GOOD), (" • ·", WARN))
        welcome = [flowers, words("Memory Garden", "bold"), words("See what your agent remembers.", MUTED)]
        with Vertical(id="gate"):
            yield Static(lines(welcome), id="welcome")
            yield self._choices
            yield Input(placeholder="Or press Tab, and type the path of any folder of notes", compact=True)
            yield self._error
        yield KeyBar()

    def on_mount(self) -> None:
        self._choices.show([*self._found, Found(DEMO, "The demo")])

    @on(RowList.Opened)
    def action_open(self) -> None:
        self.exit(self._choices.items[self._choices.cursor].path)

    def on_input_submitted(self, typed: Input.Submitted) -> None:
        try:
            if typed.value.strip():
                self.exit(existing_folder(typed.value.strip()))
        except GardenError as error:
            self._error.update(words(str(error), BAD))


def _draw(found: Found, width: int) -> Content:
    where = (
        "six months of a nursery's assistant" if found.path == DEMO else short_path(found.path, width - 14)
    )
    return words(f"{found.agent:14}", "bold") + words(one_line(where), MUTED)
