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


class Request(Struct):
    task: str
    model: str
    inputs: list[Any]


class Reply(Struct):
    rows: list[bytes] = []
    """One half-precision row for each input."""
    error: str = ""


def address_file() -> Path:
    """Clients share a worker only if it runs their code and looks for models where they would."""
    hub = sorted(
        f"{name}={value}" for name, value in os.environ.items() if name.startswith(("HF_", "TRANSFORMERS_"))
    )
    code = Path(__file__).with_name("inference.py").read_text("utf-8")
    return cache_dir() / f"worker-{digest(sys.prefix, code, *hub)}"
