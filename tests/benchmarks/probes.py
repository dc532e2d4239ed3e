"""Measures that need a process of their own, through `Garden`'s public methods or a bare library."""

import json
import os
import sys
import threading
import time
from pathlib import Path
from statistics import median

from folders import QUERIES, Plot
from garden_core.garden import Garden
from processes import run


def ask(probe, *arguments, **variables):
    """Run one of the functions below in a new process."""
    given = json.dumps(arguments, default=str)
    return json.loads(run(sys.executable, __file__, probe.__name__, stdin=given, **variables).output)


def encode(root, texts):
    """Fill the cache of vectors, and warm the models."""
    models = Garden(root).models
    models.warm_up()
    models.encode(models.names.encoder, texts)
    return models.names.encoder


def settle(root):
    """The seconds in which a folder is read and scored, and how many memories it has."""
    start = time.perf_counter()
    count = len(Garden(root).settle().memories)
    return time.perf_counter() - start, count


def review(root):
    Garden(root).review()


def left_to_encode(root, die_halfway):
    """How many passages are left at the first report of progress, or halfway, where it then dies."""

    def progress(_, done, total):
        if total and (2 * done >= total or not die_halfway):
            print(total - done, flush=True)
            os._exit(0)

    Garden(root).settle(progress)
    return 0


def reflect(root):
    """The seconds of each stage, from a closed garden."""
    start = time.perf_counter()
    garden = Garden(root)
    garden.settle()
    scores = time.perf_counter() - start
    stages = {"review": garden.review, "first": garden.reflect, "again": garden.reflect}
    return {"scores": scores} | {name: _seconds(stage) for name, stage in stages.items()}


def search(root):
    """The median seconds of a warm search, without the reranker and with it."""
    garden = Garden(root)
    garden.settle()
    garden.models.warm_up()
    assert len(garden.search("a first search for a man, which builds the index"))
    return [median(_seconds(garden.search, q, rerank=rerank) for q in QUERIES) for rerank in (False, True)]


def new_memory(root, layout):
    """The median seconds until a written memory is listed, and until it is scored."""
    garden, listed, scored = Garden(root), [], []
    garden.settle()
    for _ in range(3):
        before = len(garden.snapshot.memories)
        file = Plot(Path(root), layout, 0).write(f"The stopwatch read {time.time_ns()} at the finish.")
        listed.append(_seconds(garden.refresh, [file]))
        scored.append(listed[-1] + _seconds(garden.settle))
        assert len(garden.snapshot.memories) == before + 1
    return median(listed), median(scored)


def bare_rate(model, texts):
    """Passages a second in sentence-transformers alone, at whichever precision is faster here."""
    import torch
    from sentence_transformers import SentenceTransformer

    def trial(encoder):
        return min(_seconds(encoder.encode, texts[:64]) for _ in range(2))

    encoders = [SentenceTransformer(model).to(precision) for precision in (torch.float32, torch.bfloat16)]
    return len(texts) / _seconds(min(encoders, key=trial).encode, texts)


def watcher_delays(folder, count):
    """Seconds from a write to its report by watchfiles alone, batching as the garden does."""
    from watchfiles import watch

    def write():
        written.append(time.perf_counter())
        Path(folder, "note.md").write_text(str(written))

    written, delays = [], []
    threading.Timer(0.3, write).start()
    for _ in watch(folder, step=20, debounce=200):
        delays.append(time.perf_counter() - written[-1])
        if len(delays) == count:
            return delays
        threading.Timer(0.05 + len(delays) / 1_000, write).start()
    return delays


def _seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.load(sys.stdin))))
