"""What all commands share: the options, the output and the progress line."""

import difflib
import functools
import itertools
import shutil
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec
from click.shell_completion import CompletionItem

from garden_app.text import bar, problem_lines, shown
from garden_core.clock import Clock, parse_time
from garden_core.errors import ModelsUnavailable

if TYPE_CHECKING:
    from garden_core.garden import Garden
    from garden_core.snapshot import Snapshot

Command = Callable[..., None]
_QUICK_SECONDS, _LOG_SECONDS = 0.5, 10


class Commands(click.Group):
    """A first word that is no command is a folder to open."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        if first == "help":
            args = [*args[1:2], "--help"]
        elif first not in (*self.commands, "--help", "-h", "--version") and not ctx.resilient_parsing:
            meant = difflib.get_close_matches(first, self.commands, n=1, cutoff=0.7)
            if meant and first.isalpha() and not Path(first).exists():
                raise click.UsageError(
                    f"There is no command or folder {first}. Did you mean {meant[0]}?", ctx
                )
            args = ["open", *args]
        return super().parse_args(ctx, args)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="garden-app", message="%(prog)s %(version)s")
def cli() -> None:
    """See and curate an agent's memory. `garden PATH` opens the app."""


def say(text: str = "", *, aside: bool = False, **style: Any) -> None:
    """Print text that may come from a memory. What is aside goes to stderr."""
    click.secho(shown(text), err=aside, **style)


def _clock(_: click.Context, __: click.Parameter, typed: str | None) -> Clock:
    if typed is None:
        return time.time
    if (moment := parse_time(typed)) is None:
        raise click.BadParameter(f"{typed!r} is not a time such as 2026-03-14 or 2026-03-14T09:30:00Z")
    return lambda: moment


def path_argument(*, required: bool = True) -> Callable[[Command], Command]:
    """The shell completes folders. Checking is left to the engine, since a URL may stand here."""

    def folders(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
        return [CompletionItem(typed, type="dir")]

    return click.argument("path", required=required, shell_complete=folders)


now_option = click.option("--now", "clock", metavar="TIME", callback=_clock, help="Act as at this ISO time.")
format_option = click.option("--format", metavar="NAME", help="Read the folder as this format.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
wait_option = click.option("--no-wait", is_flag=True, help="Give what is known without running the models.")


class ProgressLine:
    """One line on stderr while work lasts: redrawn on a terminal, and otherwise repeated now and then."""

    def __init__(self, doing: str = "Working") -> None:
        self._terminal = sys.stderr.isatty()
        self._step = (doing, 0, 0)
        self._ended = threading.Event()
        self._drawer = threading.Thread(target=self._draw, daemon=True)

    def __call__(self, doing: str, done: int, total: int) -> None:
        self._step = (doing, done, total)

    def __enter__(self) -> "ProgressLine":
        self._drawer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._drawer.join()

    def _draw(self) -> None:
        """On its own thread, so that a step that reports nothing still shows life. Quick work shows none."""
        started, spinner = time.monotonic(), itertools.cycle("◐◓◑◒")
        if self._ended.wait(_QUICK_SECONDS):
            return
        while not self._ended.wait(0.15 if self._terminal else _LOG_SECONDS):
            doing, done, total = self._step
            line = f"{doing} {done:,} of {total:,}" if total else f"{doing}…"
            if self._terminal:
                level = f"  {bar(done / total, 20):─<20}" if total else ""
                line = f"{next(spinner)} {line}{level}  {time.monotonic() - started:.0f} s"
                line = f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K"
            click.echo(line, err=True, nl=not self._terminal)
        if self._terminal:
            click.echo("\r\x1b[K", err=True, nl=False)


@dataclass
class Run:
    """One command on one garden."""

    garden: "Garden"
    as_json: bool

    def answer(self, record: object, for_people: Callable[[], None]) -> None:
        if self.as_json:
            click.echo(msgspec.json.encode(record))
        else:
            for_people()

    def scored(self, no_wait: bool) -> "Snapshot":
        """With its scores if they can be had, since browsing works without them."""
        try:
            with ProgressLine() as progress:
                return self.garden.snapshot if no_wait else self.garden.settle(progress)
        except ModelsUnavailable as error:
            say(f"garden: No scores, and search by keyword only. {error}", aside=True)
            return self.garden.snapshot

    def reviewed(self) -> "Snapshot":
        with ProgressLine() as progress:
            return self.garden.review(progress)

    def report_problems(self) -> None:
        for line in problem_lines(self.garden):
            say(f"garden: {line}", aside=True)


def garden_command(name: str | None = None) -> Callable[[Command], click.Command]:
    """A command that takes the folder first. Its function is given a Run."""

    def register(function: Command) -> click.Command:
        @functools.wraps(function)
        def run(path: str, as_json: bool, clock: Clock, format: str | None, **options: Any) -> None:
            from garden_core.sharing.address import is_url
            from garden_core.sharing.opening import open_garden

            with ProgressLine("Reading the folder"):
                opened = Run(open_garden(path, format=format, clock=clock), as_json)
            if is_url(path):
                from garden_app.cli.sharing import run_shared

                run_shared(opened, name or function.__name__, function, options)
            else:
                function(opened, **options)

        return cli.command(name)(path_argument()(json_option(now_option(format_option(run)))))

    return register
