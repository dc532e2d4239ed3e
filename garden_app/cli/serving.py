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
    if run.garden.is_folder:
        server.serve(
            ["garden_app.browser.session", str(run.garden.root), given["format"] or "", now], port, announce
        )
    else:
        os.environ["GARDEN_SERVED"] = given["path"]  # a password must not show in the list of processes
        server.serve(["garden_app.browser.shared_session", now], port, announce)
