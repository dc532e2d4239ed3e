"""Bring the server's copy of a garden in line with a parcel: only what differs, in one transaction."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from garden_core.arrays import Floats
from garden_core.errors import GardenError
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.meaning.vectors import passages_of, reading
from garden_core.memory import digest
from garden_core.progress import Progress, quiet
from garden_core.sharing.address import Address
from garden_core.sharing.parcel import Entry, Parcel, Scores
from garden_core.sharing.reading import Plot, plots
from garden_core.sharing.server import Connection, connect, prepare
from garden_core.sharing.terms import fields, indexed

_NAME = re.compile(r"\w[\w.-]{0,39}")
_DRIFT = 0.05
"""Scores move with the clock and with every new neighbour. They are sent again once this far off."""
_RATE_DRIFT = 0.15
_BATCH = 2_000


@dataclass(frozen=True)
class Difference:
    new: list[Entry]
    reworded: list[Entry]
    touched: list[Entry]
    """The same words, with other scores, marks or place. Their vectors stay."""
    gone: list[str]

    def __bool__(self) -> bool:
        return bool(self.new or self.reworded or self.touched or self.gone)


class Publisher:
    def __init__(self, address: Address, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise GardenError("A garden's name is up to 40 letters, digits, dots and dashes. Choose another.")
        self.address, self.name = address, name

    def published(self) -> Plot | None:
        """The garden as the server has it. Refuses another role's."""
        with connect(self.address) as db:
            return self._plot(db)

    def compare(self, parcel: Parcel) -> Difference:
        """What `publish` would do now. Nothing of the parcel is sent."""
        with connect(self.address, None) as db:
            plot = self._plot(db)
            return _difference(db, plot.number if plot else None, parcel)

    def publish(self, parcel: Parcel, models: Models, progress: Progress = quiet) -> Difference:
        from pgvector.psycopg import register_vector

        dimensions = models.encode(parcel.model, ["garden"]).shape[1]
        with connect(self.address, None) as db:
            prepare(db)
            register_vector(db)
            before = self._plot(db)
            with db.transaction():
                plant = "SELECT memory_garden.plant(%s, %s, %s)"
                [(number,)] = db.execute(plant, [self.name, parcel.model, dimensions])
                difference = _difference(db, number, parcel)
                _Tables(db, self.name, number).write(difference, parcel, models, progress)
                if difference or not before or before.model != parcel.model:
                    progress("Indexing", 0, 0)
                    db.execute("SELECT memory_garden.unveil(%s)", [self.name])
            return difference

    def withdraw(self) -> int:
        """Remove all of the garden from the server, and say how many memories it had."""
        with connect(self.address) as db:
            if not self._plot(db):
                raise GardenError(f"{self.address} has no garden called {self.name}. Check the name.")
            [(size,)] = db.execute("SELECT memory_garden.uproot(%s)", [self.name])
            return int(size or 0)

    def _plot(self, db: Connection) -> Plot | None:
        plot = next((plot for plot in plots(db) if plot.name == self.name), None)
        if plot and plot.owner != db.info.user:
            raise GardenError(
                f"The garden {self.name} belongs to the role {plot.owner}."
                " Connect as that role, or choose another name."
            )
        return plot


def _digests(entry: Entry, parcel: Parcel) -> tuple[str, str]:
    """Of what is indexed, and of the whole."""
    return digest(parcel.model, *fields(entry.memory)), digest(entry.json)


def _difference(db: Connection, number: int | None, parcel: Parcel) -> Difference:
    unseen, difference = dict(parcel.entries), Difference([], [], [], [])
    query = f"SELECT id, wording, details, weight, resonance, rate FROM memory_garden.memories_{number}"
    for id, wording, details, *scores in db.execute(query) if number else ():
        if (entry := unseen.pop(id, None)) is None:
            difference.gone.append(id)
        elif (digests := _digests(entry, parcel))[0] != wording:
            difference.reworded.append(entry)
        elif digests[1] != details or _drifted(entry.scores, Scores(*scores)):
            difference.touched.append(entry)
    difference.new.extend(unseen.values())
    return difference


def _drifted(now: Scores, sent: Scores) -> bool:
    moved = max(abs(now.weight - sent.weight), abs(now.resonance - sent.resonance))
    return moved > _DRIFT or not math.isclose(now.rate, sent.rate, rel_tol=_RATE_DRIFT)


def _embedded(entries: Sequence[Entry], parcel: Parcel, models: Models) -> tuple[list[str], Floats]:
    """A vector for each passage that the garden's model can read, and the id of its memory."""
    pairs = [(entry.memory.id, text) for entry in entries for text in passages_of(reading(entry.memory))]
    if not parcel.multilingual:
        pairs = list(compress(pairs, ~foreign([text for _, text in pairs])))
    return [id for id, _ in pairs], models.encode(parcel.model, [text for _, text in pairs])


@dataclass(frozen=True)
class _Tables:
    """One garden's partitions. Row-level security rules out COPY, so rows go in batches."""

    db: Connection
    garden: str
    number: int

    def write(self, difference: Difference, parcel: Parcel, models: Models, progress: Progress) -> None:
        if stale := [*difference.gone, *(entry.memory.id for entry in difference.reworded)]:
            self._remove(stale)
        fresh = [*difference.new, *difference.reworded]
        for start in range(0, len(fresh), _BATCH):
            progress("Publishing", start, len(fresh))
            batch = fresh[start : start + _BATCH]
            self._add(batch, parcel, *_embedded(batch, parcel, models))
        self.db.cursor().executemany(
            f"""
            UPDATE memory_garden.memories_{self.number}
            SET details = %s, created = %s, weight = %s, resonance = %s, rate = %s, memory = %s WHERE id = %s
            """,
            (
                (_digests(entry, parcel)[1], entry.memory.created, *entry.scores, entry.json, entry.memory.id)
                for entry in difference.touched
            ),
        )

    def _remove(self, ids: list[str]) -> None:
        self._count_words(ids, -1)
        self.db.execute(f"DELETE FROM memory_garden.vocabulary_{self.number} WHERE holders = 0")
        for table in ("memories", "passages"):
            self.db.execute(f"DELETE FROM memory_garden.{table}_{self.number} WHERE id = ANY(%s)", [ids])

    def _add(self, entries: Sequence[Entry], parcel: Parcel, owners: list[str], vectors: Floats) -> None:
        from pgvector import HalfVector

        rows = [
            (e.memory.id, *_digests(e, parcel), float(e.memory.created), *e.scores, indexed(e.memory), e.json)
            for e in entries
        ]
        self.db.execute(
            f"""
            INSERT INTO memory_garden.memories_{self.number}
            SELECT %s, id, wording, details, created, weight, resonance, rate,
                strip(to_tsvector('english', words)), memory::jsonb
            FROM unnest(%b::text[], %b::text[], %b::text[], %b, %b, %b, %b, %b::text[], %b::text[])
                AS sent (id, wording, details, created, weight, resonance, rate, words, memory)
            """,
            [self.garden, *map(list, zip(*rows, strict=True))],
        )
        if owners:
            self.db.execute(
                f"INSERT INTO memory_garden.passages_{self.number} SELECT %s, * FROM unnest(%b::text[], %b)",
                [self.garden, owners, [HalfVector(vector) for vector in vectors]],
            )
        self._count_words([entry.memory.id for entry in entries], +1)

    def _count_words(self, ids: list[str], sign: int) -> None:
        self.db.execute(
            f"""
            INSERT INTO memory_garden.vocabulary_{self.number} AS known
            SELECT garden, word, %s * count(*)
            FROM memory_garden.memories_{self.number}, unnest(tsvector_to_array(words)) word
            WHERE id = ANY(%s) GROUP BY garden, word
            ON CONFLICT (word) DO UPDATE SET holders = known.holders + excluded.holders
            """,
            [sign, ids],
        )
