"""Claude Code's `UserPromptSubmit` hook. It runs before every prompt, so it is quick and never fails."""

import gc
import json
import os
import sys
import time
from contextlib import suppress
from getopt import gnu_getopt
from importlib import import_module
from pathlib import Path
from threading import Timer
from typing import NoReturn

from garden_core.errors import GardenError

AGENTS = ("claude-code", "openclaw")
SECONDS = 5
_MOST_TOKENS = 2_400
"""No token stands for more than four characters, and Claude Code takes 10,000."""
_THREADS = "OPENBLAS_NUM_THREADS"
_OPTIONS = ["agent=", "budget=", "timeout=", "now=", "format=", "json"]


def run(args: list[str]) -> NoReturn:
    """Exit status 2 would block the prompt, so no argument parser is let near these."""
    try:
        gc.disable()  # the process is too brief to need it
        given, paths = gnu_getopt(args, "", _OPTIONS)
        if len(paths) != 1:
            raise GardenError("Give one memory folder: garden hook PATH.")
        options = dict(given)
        limit = Timer(float(options.get("--timeout", SECONDS)), _give_up, (paths[0], options.get("--format")))
        limit.daemon = True
        limit.start()
        _answer(paths[0], options)
    except BaseException as error:
        _complain(str(error) or type(error).__name__)
    finally:
        os._exit(0)


def _answer(path: str, options: dict[str, str]) -> None:
    _import_numpy_alone()
    from garden_core.clock import parse_time
    from garden_core.sharing.opening import open_garden

    event = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
    if not isinstance(event, dict) or not isinstance(prompt := event.get("prompt"), str):
        raise GardenError('Give a JSON object with a "prompt" on stdin.')
    if (agent := options.get("--agent", AGENTS[0])) not in AGENTS:
        raise GardenError(f"--agent is {' or '.join(AGENTS)}.")
    if (now := parse_time(options["--now"]) if "--now" in options else time.time()) is None:
        raise GardenError("--now takes a time such as 2026-03-14T09:30:00Z.")
    garden = open_garden(
        path, format=options.get("--format"), clock=(lambda: now) if "--now" in options else time.time
    )
    budget = int(options.get("--budget", garden.snapshot.corpus.settings.context.budget))
    warm = garden.warm
    context = garden.context(
        prompt, budget=min(budget, _MOST_TOKENS), agent=agent, by_meaning=warm, quick=True
    )
    if text := context.text:
        if "--json" in options:
            text = json.dumps(
                {"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": text}}
            )
        sys.stdout.buffer.write(f"{text}\n".encode())
        sys.stdout.flush()
    for note in context.notes:
        _complain(note)
    garden.note_recalls(context.recalled)
    if not warm or not garden.snapshot.reviewed:
        garden.tend_later()


def _import_numpy_alone() -> None:
    """Starting a pool of threads takes longer than all the arithmetic. The models' worker still gets one."""
    if _THREADS not in os.environ:
        os.environ[_THREADS] = "1"
        import_module("numpy")
        del os.environ[_THREADS]


def _give_up(path: str, format: str | None) -> None:
    """A first reading may be what took so long. Another process finishes it, for the next prompt."""
    try:
        _complain("It ran out of time.")
        from garden_core.tending import start_tender

        start_tender(Path(path), format, time.time, follow=False)
    finally:
        os._exit(0)


def _complain(message: str) -> None:
    with suppress(OSError):
        os.write(2, f"garden hook: {' '.join(message.split())}\n".encode(errors="replace"))
