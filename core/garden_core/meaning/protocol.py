"""What the worker and its clients say to each other, and where they meet."""

import os
import sys
from pathlib import Path
from typing import Any

from msgspec import Struct

from garden_core.memory import digest
from garden_core.places import cache_dir


class Address(Struct):
    socket: str
    key: bytes
    ready: list[tuple[str, str]] = []
    """Each task and model for which an answer, or a refusal, would come at once."""


class Request(Struct):
    task: str
    model: str
    inputs: list[Any]
    """With none, the model is only loaded."""
    urgent: bool = False
    """Someone is waiting, so other work pauses."""


class Reply(Struct):
    rows: list[bytes] = []
    """One half-precision row for each input."""
    error: str = ""


def address_file() -> Path:
    """Clients share a worker only if it runs their code and looks for models where they would."""
    hub = sorted(
        f"{name}={os.environ[name]}" for name in os.environ if name.startswith(("HF_", "TRANSFORMERS_"))
    )
    return cache_dir() / f"worker-{digest(sys.prefix, _code(), *hub)}"


def _code() -> str:
    here = Path(__file__).parent
    return "".join((here / name).read_text("utf-8") for name in ("inference.py", "worker.py", "protocol.py"))
