"""Time the commands and the app on a copy of a folder, each beside its baseline from the same run.

.venv/bin/python tests/benchmarks/timings.py FOLDER
"""

import asyncio
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from textual.app import App
from textual.widgets import OptionList

from garden_app.tui.app import GardenApp
from garden_core.garden import Garden

SIZE = (160, 45)
FIRST_FRAME = (
    "{}\nasync def leave(pilot): os._exit(0)\napp.run(headless=True, size=(160, 45), auto_pilot=leave)"
)
BARE = "import os; from textual.app import App; app = App()"
OURS = (
    "import os, sys; from garden_app.tui.app import GardenApp; from garden_core.garden import Garden;"
    "app = GardenApp(Garden(sys.argv[1]))"
)


def process(*command):
    def once():
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start

    return min(once() for _ in range(3))


async def key(pilot, name):
    times = []
    for _ in range(9):
        start = time.perf_counter()
        await pilot.press(name)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(work, seconds, baseline=None):
    print(f"{work:34}{seconds:7.2f} s" + (f"   {seconds / baseline:.1f} × the baseline" if baseline else ""))


class BareList(App):
    def compose(self):
        yield OptionList(*map(str, range(100)))


async def in_the_app(garden):
    async with BareList().run_test(size=SIZE) as pilot:
        baseline = await key(pilot, "down")
    report("a key in a bare Textual list", baseline)
    app = GardenApp(garden)
    async with app.run_test(size=SIZE) as pilot:
        while app.activity.doing:
            await asyncio.sleep(0.1)
        for tab, name in (("1", "right"), ("1", "]"), ("2", "down"), ("3", "right"), ("5", "down")):
            await pilot.press("t", tab)
            report(f"{name} in {app.view.TITLE}", await key(pilot, name), baseline)
        count, start = len(app.snapshot.memories), time.perf_counter()
        with (garden.root / "MEMORY.md").open("a") as memory:
            memory.write(f"\n- The benchmark was run by stopwatch number {time.time_ns()}.\n")
        while len(app.snapshot.memories) == count:
            await asyncio.sleep(0.005)
        report("an outside write, until listed", time.perf_counter() - start)
        while not app.present.reviewed:
            await asyncio.sleep(0.02)
        report("the same, until reviewed", time.perf_counter() - start)


def main(folder):
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(folder, Path(scratch) / "garden")
        garden = Garden(root)
        for work, stage in (("first scores", garden.settle), ("first review", garden.review)):
            start = time.perf_counter()
            stage()
            report(work, time.perf_counter() - start)
        baseline = process(sys.executable, "-c", FIRST_FRAME.format(BARE))
        report("first frame of a bare Textual app", baseline)
        report("first frame", process(sys.executable, "-c", FIRST_FRAME.format(OURS), root), baseline)
        for name, *options in (["list", "--no-wait"], ["list"], ["search", "what broke"], ["review"]):
            command = Path(sys.executable).with_name("garden")
            report(" ".join(["garden", name, *options]), process(command, name, root, *options, "--json"))
        asyncio.run(in_the_app(garden))


if __name__ == "__main__":
    main(sys.argv[1])
