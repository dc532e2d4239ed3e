"""The command that shows the app in a browser."""

import os
import time

import click

from garden_app.cli.shell import Run, garden_command, say
from garden_core.errors import GardenError


@garden_command()
@click.option(
    "--port", type=click.IntRange(0, 65_535), default=0, metavar="N", help="By default, a free one."
)
def serve(run: Run, port: int) -> None:
    """Show the app in a browser on this machine."""
    try:
        from garden_app.browser import server
    except ModuleNotFoundError as error:
        raise GardenError(
            f"Serving needs {error.name}. In the garden's checkout, run `pip install '.[serve]'`."
        ) from error

    def announce(address: str) -> None:
        run.answer({"url": address}, lambda: say(address))
        rights = "read and change the garden" if run.garden.is_folder else "read the shared gardens"
        say(f"Whoever has this address on this machine can {rights}. Ctrl-C stops.", aside=True)

    given, clock = click.get_current_context().params, run.garden.clock
    now = "" if clock is time.time else str(clock())
    # A URL may hold a password, which must not show in the list of processes.
    os.environ["GARDEN_SERVED"] = str(run.garden.root) if run.garden.is_folder else given["path"]
    server.serve(["garden_app.browser.session", given["format"] or "", now], port, announce)
