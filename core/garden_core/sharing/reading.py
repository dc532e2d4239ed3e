"""What the server holds. Other people wrote it, so each row is checked before it is believed."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from garden_core.clock import DAY, EARLIEST, LATEST
from garden_core.errors import GardenError
from garden_core.memory import Memory
from garden_core.settings import Settings
from garden_core.sharing.address import Address
from garden_core.sharing.parcel import Scores
from garden_core.sharing.server import Connection, checked, connect
from garden_core.significance.decay import salience

COLUMNS = "garden, id, memory::text, weight, resonance, rate"
"""What `decoded` takes."""
SETTINGS = Settings()
"""Each garden may have its own, so their memories are read by the defaults."""
_PAGE = 2_000


@dataclass(frozen=True)
class Plot:
    """One shared garden."""

    name: str
    number: int
    owner: str
    model: str
    dimensions: int
    size: int
    published: float


@dataclass(frozen=True)
class Shared:
    """A memory whose id and file start with its garden's name, with the scores that it has at home."""

    garden: str
    memory: Memory
    scores: Scores

    def salience(self, now: float) -> float:
        since = max((self.memory.created, *(time for time in self.memory.recalls if time <= now)))
        return float(salience(self.scores.rate, np.array((now - since) / DAY), SETTINGS.decay))


def plots(db: Connection, names: Collection[str] = ()) -> list[Plot]:
    """The gardens of these names, or all."""
    from psycopg.errors import UndefinedTable

    query = """
        SELECT (SELECT max(version) FROM memory_garden.versions),
            name, number, owner, model, dimensions, size, date_part('epoch', published)
        FROM memory_garden.gardens ORDER BY name
    """
    try:
        known = [Plot(*row) for version, *row in db.execute(query) if checked(version)]
    except UndefinedTable:  # nothing was ever shared here
        known = []
    if unknown := set(names) - {plot.name for plot in known}:
        hint = f"Choose among {', '.join(plot.name for plot in known)}." if known else "None is shared yet."
        raise GardenError(f"No shared garden is called {min(unknown)}. {hint}")
    return [plot for plot in known if not names or plot.name in names]


def stream(address: Address, gardens: Collection[str] = ()) -> Iterator[Shared]:
    """Every memory, by garden and id. Between pages nothing is held open, however slow the consumer."""
    with connect(address) as db:
        chosen = plots(db, gardens)
    query = f"SELECT {COLUMNS} FROM memory_garden.memories WHERE garden = %s AND id > %s ORDER BY id LIMIT %s"
    for plot in chosen:
        after: str | None = ""
        while after is not None:
            with connect(address) as db:
                page = db.execute(query, [plot.name, after, _PAGE]).fetchall()
            yield from decoded(page)
            after = page[-1][1] if len(page) == _PAGE else None


def foremost(db: Connection, most: int) -> list[Shared]:
    """The newest and the weightiest of each garden in turn, so that a large one crowds out no small one."""
    ranked = (
        f"""(
            SELECT garden, id, row_number() OVER () AS place FROM (
                SELECT garden, id FROM memory_garden.memories WHERE garden = name
                ORDER BY {column} DESC, id LIMIT %(most)s
            ) best
        )"""
        for column in ("weight", "created")
    )
    query = f"""
        SELECT held.* FROM (
            SELECT garden, id FROM memory_garden.gardens, LATERAL ({" UNION ALL ".join(ranked)}) ranked
            GROUP BY garden, id ORDER BY min(place), garden, id LIMIT %(most)s
        ) chosen, LATERAL (
            SELECT {COLUMNS} FROM memory_garden.memories
            WHERE garden = chosen.garden AND id = chosen.id LIMIT 1
        ) held
    """
    return list(decoded(db.execute(query, {"most": most})))


def decoded(rows: Iterable[tuple[Any, ...]]) -> Iterator[Shared]:
    """A row that holds no memory is passed over, so that one garden cannot spoil the rest."""
    for garden, id, json, *scores in rows:
        try:
            memory = msgspec.json.decode(json, type=Memory)
        except msgspec.DecodeError:
            continue
        if all(EARLIEST < time < LATEST for time in (memory.created, memory.verified or 0, *memory.recalls)):
            placed = replace(memory, id=f"{garden}/{id}", file=f"{garden}/{memory.file}")
            yield Shared(garden, placed, Scores(*scores))
