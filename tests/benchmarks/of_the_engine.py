"""Indexing, searching, reflecting and growing, beside the bare libraries and the peers."""

import time
from itertools import pairwise
from statistics import median

import peers
import probes
import processes
from bench import SLOW
from folders import QUERIES, grow
from probes import ask
from processes import GARDEN, WORKER, peak_megabytes, run, running

_INDEXED = 10_000
_INTERRUPTED = 2_000
_REFLECTED = 1_000
_SET_UP = 15
"""The patience for installing a peer and building its palace, which is done once."""


def indexing(bench):
    table, texts = bench.table, bench.sentences[: min(bench.large, _INDEXED)]
    table.heading(f"First indexing of {len(texts):,}, with the encoder loaded", "bare `encode` and MemPalace")
    rate = None
    with bench.from_nothing() as scratch:
        with table.measuring("first indexing", SLOW):
            encoder = bench.warm(["A first text."])
            first, second = (grow(scratch / name, bench.layouts[0], texts, bench.today) for name in "ab")
            whole, rest = (ask(probes.settle, plot.root)[0] for plot in (first, second))
            rate, bare = len(texts) / whole, ask(probes.bare_rate, encoder, texts)
            table.row("read, encoded and scored, beside bare encode", rate, bare, unit="/s", least=0.85)
            table.row("… the encoding alone", len(texts) / (whole - rest), bare, unit="/s", least=0.85)
        with table.measuring("resuming"):
            unseen = [f"Again: {text}" for text in bench.sentences[:_INTERRUPTED]]
            root = grow(scratch / "c", bench.layouts[0], unseen, bench.today).root
            left, resumed = ask(probes.left_to_encode, root, True), ask(probes.left_to_encode, root, False)
            if not left:
                raise processes.Failed("it finished before it could be interrupted")
            table.row("passages left on resuming, beside when killed", resumed, left, unit="", most=1)
    if rate:
        with table.measuring("MemPalace's indexing", _SET_UP):
            peer = peers.palace_rate(bench.sentences)
            table.row("read, encoded and scored, beside MemPalace", rate, peer, unit="/s", least=20)


def growth(bench):
    table, seconds = bench.table, {}
    table.heading("Reading and scoring with the vectors cached", "the next smaller garden")
    with table.measuring("encoding the sentences", 2 * SLOW):
        bench.warm(bench.sentences[: bench.large])
        table.row(
            "the worker's peak memory, after encoding",
            peak_megabytes(*running(WORKER)),
            unit="MB",
            most=1_200,
        )
    for layout in bench.layouts:
        for smaller, size in pairwise([None, *bench.sizes]):
            plot = bench.plot(size, layout)
            with table.measuring(str(plot), SLOW):
                bench.forget(plot)
                seconds[layout, size], count = ask(probes.settle, plot.root)
                if count < size:
                    raise processes.Failed(f"only {count:,} were read")
                before = seconds.get((layout, smaller))
                table.row(str(plot), seconds[layout, size], before, most=before and 1.3 * size / smaller)


def search(bench):
    table, warm, command = bench.table, None, None
    table.heading("Search", f"MemPalace at {peers.PALACE_NOTES:,}; the ratio is how much faster")
    with table.measuring("MemPalace's search", _SET_UP):
        palace = peers.palace(bench.sentences)
        warm, command = peers.palace_search(palace), peers.palace_command(palace)
    same = bench.grow("palace-notes", peers.notes(bench.sentences))
    for plot, faster in [(same, 4), *((plot, 1) for plot in bench.scored([bench.large]))]:
        with table.measuring(f"search, {plot}"):
            plain, reranked = ask(probes.search, plot.root)
            table.row(f"warm, {plot}", plain, warm, faster=warm and faster)
            table.row("… what the reranker adds", max(0, reranked - plain))
            whole = median(_search_command(plot, query) for query in QUERIES[:5])
            peer = command if plot is same else None
            table.row("… `garden search`, the whole process", whole, peer, faster=peer and 8)


def _search_command(plot, query):
    seconds = run(GARDEN, "search", plot.root, query, "--json").seconds
    processes.stop()
    return seconds


def reflection(bench):
    table, texts, peer = bench.table, bench.sentences[:_REFLECTED], None
    table.heading(f"Score and reflect on {len(texts):,}", "meaningful-memory; the ratio is how much faster")
    with bench.from_nothing() as scratch:
        ours, theirs = (grow(scratch / name, "files", texts, bench.today).root for name in "ab")
        with table.measuring("meaningful-memory", SLOW):
            peer = peers.meaningful_memory(theirs)
        with table.measuring("reflection", SLOW):
            start = time.perf_counter()
            seconds = ask(probes.reflect, ours)
            cold = time.perf_counter() - start - seconds["again"]
            table.row("from cold, with model loading", cold, peer, faster=peer and 1.5)
            table.row("in an open garden, the first time", seconds["first"], peer, faster=peer and 100)
            table.row("… again", seconds["again"], peer, faster=peer and 100)
            table.row("the contradiction pass, in memories", len(texts) / seconds["review"], unit="/s")


def arrival(bench):
    table = bench.table
    table.heading("One new memory in an open garden", "the smallest garden")
    for layout in bench.layouts:
        baselines = (None, None)
        for plot in bench.scored([bench.small, bench.large], [layout]):
            with table.measuring(f"one new memory, {plot}"):
                bench.warm()
                seconds = ask(probes.new_memory, plot.root, layout)
                for stage, value, baseline in zip(("listed", "scored"), seconds, baselines, strict=True):
                    table.row(f"until {stage}, {plot}", value, baseline, most=baseline and 2)
                baselines = seconds
