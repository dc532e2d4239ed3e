"""The real `garden` process in a terminal, beside bare Textual in the same terminal."""

import secrets
import shutil
import string
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import probes
import processes
from bench import SLOW
from processes import GARDEN, TENDER, WORKER, Failed, peak_megabytes, running, time_limit
from table import p95
from terminal import DOWN, EMPTY_APP, EMPTY_LIST, LEFT, RIGHT, UP, WHOLE_SCREEN, Terminal

_FIRST_FRAME = rf"Memory Garden.*{WHOLE_SCREEN}"
_LISTED = r"[1-9][\d,]* memories"
_SAMPLES = 20
_PAINT_SECONDS = 2
_IDLE_SECONDS = 5
# Each tab's key, and pairs of keys that undo each other. The last tab's field would swallow a tab's key.
_KEYS = {
    "Garden": ("1", {"walk": (RIGHT, LEFT), "clock": ("]", "[")}),
    "Memories": ("2", {"down": (DOWN, UP), "clock": ("]", "["), "sort": ("s", "s")}),
    "Echoes": ("3", {"next panel": ("\t", "\t"), "clock": ("]", "[")}),
    "Fade": ("4", {"trust": (LEFT, RIGHT), "clock": ("]", "[")}),
    "Review": ("5", {"down": (DOWN, UP)}),
    "Reflect": ("6", {"to Garden and back": ("1", "6")}),
    "Context": ("7/", {"typing": ("a", "\x7f")}),
}


@contextmanager
def opened(plot):
    with Terminal(GARDEN, plot.root) as app:
        app.until(_LISTED)
        yield app


def opening(bench):
    table = bench.table
    table.heading("Opening", "the first frame of an empty Textual app")
    for plot in dict.fromkeys([*bench.scored(layouts=bench.layouts[:1]), *bench.scored([bench.large])]):
        with table.measuring(f"opening {plot}"):
            report_opening(table, plot, reopening=plot.size == bench.large)


def report_opening(table, plot, reopening, runs=3):
    """The baseline is taken between the runs, so that it sees the same load."""
    empty, first, searched = map(median, zip(*(_open_once(plot) for _ in range(runs)), strict=True))
    table.row(f"first frame, {plot}", first, empty, most=2)
    table.row("… until a search is answered", searched, empty, most=reopening and 4)


def _open_once(plot):
    with Terminal(*EMPTY_APP) as app:
        empty = app.until(WHOLE_SCREEN) - app.started
    with Terminal(GARDEN, plot.root) as app:
        first = app.until(_FIRST_FRAME) - app.started
        app.until(_LISTED)
        app.type("2/")
        app.paste("QUILLWORT")  # in capitals, to tell the query from the memory
        searched = app.until("QUILLWORT.*xylograph") - app.started
    processes.stop()
    return empty, first, searched


def keys(bench):
    table = bench.table
    with time_limit(30), Terminal(*EMPTY_LIST) as app:
        app.until(WHOLE_SCREEN)
        app.watch(0.3)
        baseline = p95([app.press(DOWN, None) for _ in range(2 * _SAMPLES)])

    def press_all(plot, state):
        table.heading(f"Key to paint (p95), {plot}, {state}", "a key in a bare Textual list")
        with table.measuring("keys", 2), opened(plot) as app:
            for tab, (key, pairs) in _KEYS.items():
                if tab != "Garden" and (first := app.press(key, _PAINT_SECONDS)):
                    table.row(f"{tab}: first shown", first)
                if tab == "Review" and plot.size != bench.small:
                    continue  # it has not been reviewed, so there is no queue to move in
                for name, pair in pairs.items():
                    _report_key(table, f"{tab}: {name}", app, pair, baseline)

    for plot in bench.scored([bench.small, bench.large], bench.layouts[:1]):
        press_all(plot, "scored")
    with bench.from_nothing():
        press_all(bench.plot(bench.large), "while indexing")


def _report_key(table, work, app, pair, baseline):
    samples = []
    for key in pair * (_SAMPLES // 2):
        samples.append(app.press(key, _PAINT_SECONDS))
        if samples[-1] is None:
            return table.blank(work, f"press {len(samples)} painted nothing within {_PAINT_SECONDS} s")
    return table.row(work, p95(samples), baseline, most=2)


def writes(bench):
    table = bench.table
    table.heading("An outside write, until on screen (p95)", "watchfiles' own delay")
    with time_limit(30), tempfile.TemporaryDirectory() as empty:
        baseline = p95(probes.ask(probes.watcher_delays, empty, _SAMPLES))
    for plot in bench.scored([bench.middle, bench.large]):
        with table.measuring(f"writes to {plot}"), opened(plot) as app:
            _write_once(plot, app)  # which may come before the watcher has started
            table.row(str(plot), p95([_write_once(plot, app) for _ in range(_SAMPLES)]), baseline, most=5)


def _write_once(plot, app):
    app.watch(0.15)
    word = "".join(secrets.choice(string.ascii_lowercase) for _ in range(8))
    start = time.perf_counter()
    plot.write(f"Boat {word} won the race.")
    return app.until(word) - start


def memory(bench):
    table = bench.table
    table.heading("Peak resident memory, and an idle app")
    processes.stop(worker=True)
    for plot in bench.scored([bench.large]):
        with table.measuring(f"memory, {plot}"), opened(plot) as app:
            app.type("2/")
            app.paste(f"the garden at {time.time_ns()}")
            plot.write(f"The scales read {time.time_ns()} at the finish.")
            tenders = 0
            for key in ("\r", "1", "]", "3", "4", "5", "6", "7", *[""] * 4):
                app.watch(0.4)
                tenders = max(tenders, sum(map(peak_megabytes, running(TENDER))))
                app.type(key)
            own = peak_megabytes(app.process)
            table.row(f"the app, {plot}", own, unit="MB", most=500)
            table.row("… with its tender", own + tenders, unit="MB", most=500)
    for plot in bench.scored([bench.small], bench.layouts[:1]):
        with table.measuring("an idle app"), opened(plot) as app:
            app.until("● live")
            app.watch(2)
            table.row(f"idle, of one core, {plot}", _busy_share(app), unit="%", most=1)
    for models, most, files in (("English", 1_200, "openclaw"), ("multilingual", None, "cjk-russian")):
        with bench.from_nothing() as scratch, table.measuring(f"the {models} models", SLOW):
            root = shutil.copytree(Path(__file__).parents[1] / "forms" / files, scratch / files)
            _use_every_model(root, bench.sentences[:200] if most else ["水泵周一检修。", "水泵周五检修。"])
            table.row(f"worker, {models} models", peak_megabytes(*running(WORKER)), unit="MB", most=most)


def _use_every_model(root, lines):
    (root / "memory" / "2026-01-01.md").write_text("".join(f"- {line}\n" for line in lines), "utf-8")
    processes.run(GARDEN, "reflect", root)
    processes.run(GARDEN, "search", root, lines[0])
    if not running(WORKER):
        raise Failed("no worker was started")


def _busy_share(app):
    def busy():
        return sum(sum(process.cpu_times()[:2]) for process in (app.process, *running(TENDER)))

    before = busy()
    app.watch(_IDLE_SECONDS)
    return 100 * max(0, busy() - before) / _IDLE_SECONDS
