"""The command that shows the app in a browser."""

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
        say(
            "Whoever has this address on this machine can read and change the garden. Ctrl-C stops.",
            aside=True,
        )

    clock, format = run.garden.clock, click.get_current_context().params["format"]
    server.serve(
        [str(run.garden.root), format or "", "" if clock is time.time else str(clock())], port, announce
    )
