"""The memory folders in each agent's usual place. Only names are looked at, so it is quick."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# Each agent, the variable that moves its home, that home, and its folders with a file that they must hold.
_PLACES = (
    ("OpenClaw", "OPENCLAW_STATE_DIR", ".openclaw", "workspace*", "*.md"),
    ("OpenClaw", "", "", ".openclaw-*/workspace*", "*.md"),
    ("Claude Code", "CLAUDE_CONFIG_DIR", ".claude", "projects/*/memory", "*.md"),
    ("Hermes", "HERMES_HOME", ".hermes", "memories", "*.md"),
    ("Hermes", "HERMES_HOME", ".hermes", "profiles/*/memories", "*.md"),
    ("Letta", "", ".letta", "agents/*/memory", "system/*.md"),
    ("basic-memory", "", "", "basic-memory", "*"),
)


class Found(NamedTuple):
    path: Path
    agent: str


def discover() -> list[Found]:
    return list({found.path.resolve(): found for found in _candidates()}.values())


def _candidates() -> Iterator[Found]:
    for agent, variable, usual, folders, sign in _PLACES:
        for home in filter(None, (str(Path.home() / usual), os.environ.get(variable))):
            with suppress(OSError):
                paths = sorted(Path(home).glob(folders))
                yield from (Found(path, agent) for path in paths if any(path.glob(sign)))
