"""Start programs, weigh them, and stop them with whatever they left in the background."""

import ctypes
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

GARDEN = Path(sys.executable).with_name("garden")
WORKER, TENDER = "garden_core.meaning.worker", "garden_core.tender"
_PR_SET_CHILD_SUBREAPER = 36


class Failed(Exception):
    """A measure has no figure."""


class Ran(NamedTuple):
    seconds: float
    output: str


def adopt_orphans():
    """Have Linux keep the workers and tenders of our commands as our children, so no other is touched."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def run(*command, stdin="", **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    start = time.perf_counter()
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise Failed(done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}")
    return Ran(time.perf_counter() - start, done.stdout)


def running(module=None):
    """Our own descendants, or those of them that run this module."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if module is None or module in process.cmdline():
                found.append(process)
    return found


def stop(*, worker=False):
    """End all that we started. The model worker stays, unless it is named."""
    spared = [] if worker else running(WORKER)
    doomed = [process for process in running() if process not in spared]
    for process in doomed:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(doomed, timeout=5)


def peak_megabytes(process):
    """0 for one that has just ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            return int(peak[1]) * 1024 / 1e6
    return 0


@contextmanager
def time_limit(seconds):
    def ring(*_):
        raise Failed(f"over its limit of {seconds:g} s")

    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
