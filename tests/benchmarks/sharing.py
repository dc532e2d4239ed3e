"""Search over many shared memories: its recall against exact search, and its time beside a bare query's.

PYTHONPATH=tests .venv/bin/python -P tests/benchmarks/sharing.py SENTENCES [MEMORIES]

SENTENCES has one sentence a line. Each memory is a copy of one, with noise added to its vector. The queries
are other sentences of the file.
"""

import random
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean, median, quantiles

import numpy as np
from pgvector import HalfVector

from garden_core.arrays import unit
from garden_core.meaning.models import Models
from garden_core.memory import Memory
from garden_core.settings import ModelSettings
from garden_core.sharing.address import Address
from garden_core.sharing.parcel import Entry, Parcel, Scores
from garden_core.sharing.publishing import Publisher
from garden_core.sharing.reading import foremost, plots, stream
from garden_core.sharing.search import LEAST_COSINE, search
from garden_core.sharing.server import connect, prepare
from sharing.cluster import Cluster

GARDENS = ("ash", "birch", "cedar")
ORIGINALS, QUERIES, NOISE = 10_000, 200, 0.5
"""The noise is this long, so a copy has a cosine of about 0.9 with its original."""
MODEL = ModelSettings().encoder
BARE = """
    SELECT garden, id FROM memory_garden.passages WHERE garden = ANY(%s)
    ORDER BY embedding::halfvec(384) <#> %s::halfvec LIMIT 10
"""


class Perturbed:
    """Stands in for the encoder, by the number that ends each text."""

    def __init__(self, vectors):
        self.vectors = vectors

    def encode(self, model, texts):
        return self.vectors[[int(text.rpartition(" ")[2]) if text[-1].isdigit() else 0 for text in texts]]


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def material(file, size):
    lines = sorted({line for line in Path(file).read_text("utf-8").splitlines() if 20 < len(line) < 200})
    chosen = random.Random(0).sample(lines, ORIGINALS + QUERIES)
    encoded = Models(ModelSettings()).encode(MODEL, chosen)
    random_ = np.random.default_rng(0)
    origins = random_.integers(ORIGINALS, size=size)
    noise = unit(random_.standard_normal((size, encoded.shape[1]), np.float32))
    vectors = unit(encoded[origins] + NOISE * noise).astype(np.float16).astype(np.float32)
    texts = [f"{chosen[origin]} {row}" for row, origin in enumerate(origins)]
    return texts, vectors, list(zip(chosen[ORIGINALS:], encoded[ORIGINALS:], strict=True))


def publish(url_of, texts, vectors):
    with connect(Address(url_of("admin"))) as db:
        prepare(db)
    for turn, name in enumerate(GARDENS):
        rows = range(turn, len(texts), len(GARDENS))
        memories = (Memory(id=str(row), file="notes.md", line=row, text=texts[row]) for row in rows)
        parcel = Parcel(MODEL, True, {m.id: Entry(m, Scores(0.5, 0.5, 0)) for m in memories}, Counter())
        publisher = Publisher(Address(url_of(name)), name)
        first = timed(publisher.publish, parcel, Perturbed(vectors))
        again = timed(publisher.publish, parcel, Perturbed(vectors))
        print(
            f"{name}: {len(rows):,} published in {first:.1f} s, and found unchanged in {again:.1f} s",
            flush=True,
        )


def measure(address, vectors, queries, names):
    rows = np.flatnonzero(np.isin(np.arange(len(vectors)) % len(GARDENS), [GARDENS.index(n) for n in names]))
    cosines = np.array([vector for _, vector in queries]) @ vectors[rows].T

    def ours(db, text, vector):
        return search(db, text, plots(db, names), {MODEL: vector}, 10, 0)

    def bare(db, _, vector):
        return db.execute(BARE, [list(names), HalfVector(vector).to_text()]).fetchall()

    def afresh(query, *arguments):
        with connect(address) as db:
            query(db, *arguments)

    recalls, times = [], []
    with connect(address, None) as db:
        for (_, vector), close in zip(queries, cosines, strict=True):
            exact = {
                rows[place] for place in np.argpartition(-close, 10)[:10] if close[place] >= LEAST_COSINE
            }
            # With a word that nobody holds, the ranking is by meaning alone.
            found = {hit.shared.memory.line for hit in ours(db, "qzxv", vector)}
            recalls += [len(exact & found) / len(exact)] if exact else []
        for turn, query in enumerate(queries):
            # Whichever goes second finds the pages warm, so they take turns.
            took = {q: timed(q, db, *query) for q in (ours, bare)[:: 1 if turn % 2 else -1]}
            times.append((took[ours], took[bare], timed(afresh, ours, *query), timed(afresh, bare, *query)))
    columns = [[1000 * time for time in column] for column in zip(*times, strict=True)]
    print(f"{', '.join(names)}: recall@10 {mean(recalls):.3f} over {len(recalls)} queries")
    for what, own, base in (("open connection", *columns[:2]), ("new connection", *columns[2:])):
        print(
            f"  {what}: median {median(own):.1f} ms (p95 {quantiles(own, n=20)[-1]:.1f}),"
            f" bare {median(base):.1f} ms, {median(own) / median(base):.2f} ×",
            flush=True,
        )


def report(address, vectors, queries):
    measure(address, vectors, queries, GARDENS)
    measure(address, vectors, queries, GARDENS[1:2])
    with connect(address, None) as db:
        print(f"The app's 5,000 fetched in {timed(foremost, db, 5_000):.1f} s")
        [(size,)] = db.execute("SELECT pg_database_size(current_database())")
    print(f"All streamed in {timed(sum, (1 for _ in stream(address))):.1f} s")
    print(f"{size / len(vectors):,.0f} bytes on disk for each")


def main(file, size="300000"):
    texts, vectors, queries = material(file, int(size))
    with Cluster("shared_buffers=1GB", "max_wal_size=4GB") as cluster:
        database = cluster.new_database()
        publish(lambda role: cluster.url(role, database), texts, vectors)
        report(Address(cluster.url("ash", database)), vectors, queries)


if __name__ == "__main__":
    main(*sys.argv[1:])
