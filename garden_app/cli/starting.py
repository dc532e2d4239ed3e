"""Commands that open the app or make a garden."""

import gc
import secrets
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from garden_app.cli.shell import cli, format_option, json_option, now_option, path_argument, say
from garden_core.clock import Clock, day_of
from garden_core.errors import GardenError
from garden_core.places import data_dir, existing_folder
from garden_core.sharing.address import is_url

if TYPE_CHECKING:
    from garden_core.garden import Garden


def _on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _run_app(path: str | Path, clock: Clock, format: str | None = None) -> None:
    from garden_app.tui.app import GardenApp
    from garden_app.tui.habits import remember

    def opening() -> "Garden":
        from garden_core.sharing.opening import open_garden

        garden = open_garden(path, format=format, clock=clock, watched=True)
        if garden.is_folder:  # a URL may hold a password
            remember("folder", str(garden.root))
        # A collection must not pause the screen, so what is there by now is left out of them.
        gc.freeze()
        gc.set_threshold(10_000)
        return garden

    if not is_url(str(path)):
        existing_folder(path)
    if not _on_a_terminal():
        raise GardenError("The app needs a terminal. `garden status PATH` and `garden list PATH` do not.")
    app = GardenApp(opening)
    if error := app.run():
        raise error
    sys.exit(app.return_code)


def _new_folder(path: str) -> Path:
    if is_url(path):
        raise GardenError("A garden is made in a folder, not on a server. `garden share` publishes one.")
    return Path(path).absolute()


def _grow(path: str | None, clock: Clock) -> Path:
    from garden_core.demo import grow_demo

    if path is None:
        path = str(data_dir() / f"demo-{day_of(clock())}-{secrets.token_hex(3)}")
    grow_demo(root := _new_folder(path), clock())
    return root


def _announce(root: Path, as_json: bool, what: str) -> None:
    if as_json:
        click.echo(msgspec.json.encode({"path": str(root)}))
    else:
        say(f"{what} {root}")


@cli.command("open")
@path_argument(required=False)
@now_option
@format_option
@json_option
def open_app(path: str | None, clock: Clock, format: str | None, as_json: bool) -> None:
    """Open the app. With no PATH, choose among the folders found on this machine."""
    from garden_core.store.discovery import discover

    if path is not None:
        _run_app(path, clock, format)
    elif as_json:
        click.echo(
            msgspec.json.encode([{"path": str(found.path), "agent": found.agent} for found in discover()])
        )
    elif not _on_a_terminal():
        for found in discover():
            say(f"{found.agent:14} {found.path}")
        say("Open one with `garden PATH`, or try `garden demo`.", aside=True)
    else:
        from garden_app.tui.gate import DEMO, Gate

        if (chosen := Gate(discover()).run()) is not None:
            _run_app(_grow(None, clock) if chosen == DEMO else chosen, clock, format)


@cli.command()
@path_argument(required=False)
@click.option("--no-open", is_flag=True, help="Only make the folder.")
@now_option
@json_option
def demo(path: str | None, no_open: bool, clock: Clock, as_json: bool) -> None:
    """Grow a sample garden in a fresh folder, and open it."""
    root = _grow(path, clock)
    _announce(root, as_json, "The demo garden is in")
    if _on_a_terminal() and not (no_open or as_json):
        _run_app(root, clock)


@cli.command()
@path_argument()
@now_option
@json_option
def init(path: str, clock: Clock, as_json: bool) -> None:
    """Make an empty garden in the native layout."""
    from garden_core.store.creation import create_garden

    create_garden(root := _new_folder(path))
    _announce(root, as_json, "An empty garden is ready in")
