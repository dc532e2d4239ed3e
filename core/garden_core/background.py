"""Processes that outlast whoever started them: the models' worker and the tenders."""

import os
import subprocess
import sys
from typing import Any


def start_module(module: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """With -P, so that no file of the working folder is imported in place of a library."""
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, start_new_session=True, **options)


def lower_priority() -> None:
    """The person's screen and their agent come first."""
    if sys.platform != "win32":
        os.nice(5)
