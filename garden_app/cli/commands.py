"""Every command, and each failure as one line."""

import os
import re
import sys

import click

from garden_app.cli import agents, changing, reading, reviewing, serving, sharing, starting
from garden_app.cli.shell import cli, say
from garden_core.errors import GardenError

__all__ = ["agents", "changing", "reading", "reviewing", "run", "serving", "sharing", "starting"]


def run() -> None:
    try:
        sys.exit(cli.main(prog_name="garden", standalone_mode=False))
    except click.NoSuchOption as error:
        _fail(f"{error.format_message()} Put -- before a text that starts with a dash, or see --help.", 2)
    except click.UsageError as error:
        command = error.ctx.command_path.removesuffix(" open") if error.ctx else "garden"
        _fail(f"{re.sub(r'(?<![.?])$', '.', error.format_message())} See `{command} --help`.", 2)
    except GardenError as error:
        _fail(str(error), 1)
    except click.Abort:
        _fail("Stopped.", 130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int) -> None:
    say(" ".join(f"garden: {message}".split()), aside=True)
    sys.exit(status)
