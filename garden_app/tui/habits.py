"""What the app remembers from one run to the next. A file that is damaged or read-only costs only that."""

import json
from contextlib import suppress
from typing import Literal

from garden_core.places import data_dir

Habit = Literal["theme", "folder"]
_FILE = "app.json"


def habit(name: Habit) -> str:
    value = _read().get(name)
    return value if isinstance(value, str) else ""


def remember(name: Habit, value: str) -> None:
    if habit(name) != value:
        with suppress(OSError):
            data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
            (data_dir() / _FILE).write_text(json.dumps(_read() | {name: value}), "utf-8")


def _read() -> dict[str, object]:
    try:
        found = json.loads((data_dir() / _FILE).read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}
