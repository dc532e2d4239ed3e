"""Search in the database, by keywords and meaning together. Only the best few memories come back."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from garden_core.arrays import Floats
from garden_core.errors import GardenError
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.sharing.reading import COLUMNS, Plot, Shared, decoded
from garden_core.sharing.server import Connection
from garden_core.sharing.terms import asked

MOST_HITS = 1_000
_LONGEST_QUERY = 2_000
"""Of a long prompt, only the start is searched for, as the encoders read no more."""
LEAST_COSINE = 0.3
_FADED_PENALTY = 0.05
_SPARE = 10
"""Each of the two searches offers this many more than are wanted, as the other may reorder them."""
_READ_BY_WORDS = 300
"""Words are tried from the rarest, until their memories are about this many."""

_BY_WORDS = """
    SELECT garden, id FROM (
        SELECT DISTINCT ON (garden, id) garden, id, words FROM unnest(%(tries)s::tsquery[]) try, LATERAL (
            SELECT garden, id, words FROM memory_garden.memories
            WHERE garden = ANY(%(gardens)s) AND words @@ try LIMIT %(read)s
        ) holding
    ) held ORDER BY {coverage} DESC LIMIT %(offered)s
"""
_BY_MEANING = """
    SELECT garden, id FROM memory_garden.passages WHERE garden = ANY(%(gardens)s)
    ORDER BY embedding::halfvec({dimensions}) <#> %(vector)s::halfvec LIMIT %(offered)s
"""
_COSINE = """(
    SELECT max(-(embedding <#> %(vector)s::halfvec)) FROM memory_garden.passages
    WHERE garden = found.garden AND id = found.id AND garden = ANY(%(gardens)s)
)"""
# A garden may have changed its model since the gardens were listed.
_SAME_MODEL = (
    "NOT EXISTS (SELECT FROM memory_garden.gardens WHERE name = ANY(%(gardens)s) AND model <> %(model)s)"
)


@dataclass(frozen=True)
class Found:
    shared: Shared
    score: float
    """What orders the hits: relevance, lowered a little by fading."""
    relevance: float
    """From 0 to 1 whatever the query: from 0.5 a memory bears on it."""


def encoders(gardens: Sequence[Plot], models: Models) -> set[str]:
    """Only the user's own are ever run, whatever a server names."""
    return {plot.model for plot in gardens} & {models.names.encoder, models.names.multilingual_encoder}


def query_vectors(query: str, encoders: Collection[str], models: Models) -> dict[str, Floats]:
    """From each of these models that can read it."""
    text = query[:_LONGEST_QUERY]
    readers = (m for m in encoders if m == models.names.multilingual_encoder or not foreign([text])[0])
    return {model: models.encode_query(model, [text])[0] for model in readers}


def search(
    db: Connection, query: str, gardens: Sequence[Plot], vectors: Mapping[str, Floats], limit: int, now: float
) -> list[Found]:
    """The best first. A garden whose model gave none of the vectors is searched by keyword alone."""
    if limit > MOST_HITS:
        raise GardenError(f"A shared search gives at most {MOST_HITS:,} memories. `list` gives them all.")
    if not gardens or not (spaced := asked(query[:_LONGEST_QUERY])):
        return []
    words = _Words(db, spaced, gardens)
    by_model: dict[str | None, list[str]] = defaultdict(list)
    for plot in gardens:
        comparable = plot.model in vectors and len(vectors[plot.model]) == plot.dimensions
        by_model[plot.model if comparable else None].append(plot.name)
    found = [
        Found(shared, bearing * (1 - _FADED_PENALTY * (1 - shared.salience(now))), bearing)
        for model, names in by_model.items()
        for shared, bearing in _candidates(db, words, names, model, vectors, limit)
    ]
    return sorted(found, key=lambda hit: (-hit.score, hit.shared.memory.id))[:limit]


def relevance(coverage: float, cosine: float | None) -> float:
    """From the share of the query's words that a memory holds, each by its rarity, and its best passage."""
    if cosine is None:
        return coverage
    close = min(max(cosine, 0), 1)
    return close + (1 - close) * coverage / 2


class _Words:
    """The stems of a query, and how rare each is in the gardens searched."""

    def __init__(self, db: Connection, spaced: str, gardens: Sequence[Plot]) -> None:
        query = """
            SELECT array_to_tsvector(ARRAY[stem])::text, (
                SELECT coalesce(sum(holders), 0) FROM memory_garden.vocabulary
                WHERE word = stem COLLATE "C" AND garden = ANY(%s) AND holders > 0
            ) AS holders
            FROM unnest(tsvector_to_array(to_tsvector('english', %s))) stem ORDER BY holders, stem
        """
        counts: dict[str, int] = dict(db.execute(query, [[plot.name for plot in gardens], spaced]).fetchall())
        size = sum(plot.size for plot in gardens)
        # A word that nobody holds counts as one that a single memory does.
        rarity = {stem: math.log(1 + (size + 1) / max(holders, 1)) for stem, holders in counts.items()}
        total = sum(rarity.values())
        self._holders = {stem: holders for stem, holders in counts.items() if holders}
        self.shares = {stem: rarity[stem] / total for stem in self._holders}
        """Each stem is quoted as a tsquery."""

    def tries(self, read: int) -> list[str]:
        """Queries for the memories worth ranking: all with a rare word, then some with the common ones."""
        stems = list(self._holders)
        few = sum(total <= read for total in accumulate(self._holders.values()))
        rare, common = stems[:few], stems[few:]
        tries = [" | ".join(rare), " & ".join(common), " & ".join(common[:2]), *common[: not rare]]
        return list(dict.fromkeys(filter(None, tries)))


def _candidates(
    db: Connection,
    words: _Words,
    gardens: Collection[str],
    model: str | None,
    vectors: Mapping[str, Floats],
    limit: int,
) -> list[tuple[Shared, float]]:
    """The most relevant memories of gardens that share a model, each with its relevance."""
    from pgvector import HalfVector

    read, offered = max(_READ_BY_WORDS, 2 * limit), limit + _SPARE
    values = {"gardens": gardens, "tries": words.tries(read), "read": read, "offered": offered}
    values |= {f"stem{n}": stem for n, stem in enumerate(words.shares)}
    held = [
        f"(words @@ %(stem{n})s::tsquery)::int * {s!r}::float8" for n, s in enumerate(words.shares.values())
    ]
    coverage = f"({' + '.join(held)})" if held else "0::float8"
    searches, cosine, sound = [_BY_WORDS.format(coverage=coverage)], "NULL", "true"
    if model is not None:
        values |= {"model": model, "vector": HalfVector(vectors[model]).to_text()}
        searches.append(_BY_MEANING.format(dimensions=len(vectors[model])))
        cosine, sound = _COSINE, _SAME_MODEL
    query = f"""
        SELECT matched.* FROM ({" UNION ".join(f"({part})" for part in searches)}) found, LATERAL (
            SELECT {coverage}, {cosine}, {COLUMNS} FROM memory_garden.memories
            WHERE garden = found.garden AND id = found.id AND garden = ANY(%(gardens)s) LIMIT 1
        ) matched WHERE {sound}
    """
    rated = [
        (relevance(min(covered, 1), close), row)
        for covered, close, *row in db.execute(query, values)
        if covered or (close or 0) >= LEAST_COSINE
    ]
    rated.sort(key=lambda pair: -pair[0])
    # Fading cannot lift what lies further behind than this.
    least = rated[limit - 1][0] * (1 - _FADED_PENALTY) if len(rated) > limit else 0
    return [
        (shared, bearing) for bearing, row in rated if bearing >= least for shared in decoded([tuple(row)])
    ]
