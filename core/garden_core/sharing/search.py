"""Search in the database, by keywords and meaning together. Only the best few memories come back."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from garden_core.arrays import Flags, Floats
from garden_core.errors import GardenError
from garden_core.meaning.models import Models
from garden_core.prose import has_words, mask
from garden_core.recall.context import query_of
from garden_core.recall.query import Query, read_query
from garden_core.recall.search import LEAST_COSINE, MULTILINGUAL_EXCESS, bearing_of, is_latin
from garden_core.recall.wording import coverage_of, telling_left
from garden_core.settings import ModelSettings
from garden_core.sharing.address import Address
from garden_core.sharing.reading import COLUMNS, Plot, Shared, decoded, plots
from garden_core.sharing.server import PATIENCE_SECONDS, Connection, connect
from garden_core.sharing.terms import asked

MOST_HITS = 1_000
_FADED_PENALTY = 0.05
_BRIEF_BYTES = 600
"""A longer note may hold a word only in passing."""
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
    ) held ORDER BY {weight} DESC LIMIT %(offered)s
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


def find(
    address: Address,
    query: str,
    models: Models | None,
    limit: int,
    now: float,
    *,
    only: Collection[str] = (),
    without: Collection[str] = (),
    seconds: float = PATIENCE_SECONDS,
) -> list[Found]:
    """With no models, by keyword alone. The server is given `seconds`, and the models all that they need."""
    with connect(address, seconds) as db:
        gardens = [plot for plot in plots(db, only) if plot.name not in without]
    vectors = query_vectors(query, encoders(gardens, models), models) if models else {}
    with connect(address, seconds) as db:
        return search(db, query, gardens, vectors, limit, now)


def encoders(gardens: Sequence[Plot], models: Models) -> set[str]:
    """Only the user's own are ever run, whatever a server names."""
    return {plot.model for plot in gardens} & {models.names.encoder, models.names.multilingual_encoder}


def query_vectors(query: str, encoders: Collection[str], models: Models) -> dict[str, Floats]:
    """From each of these models that can read it."""
    text = _outgoing(query)
    readers = (m for m in encoders if m == models.names.multilingual_encoder or is_latin(text))
    return {model: models.encode_query(model, [text])[0] for model in readers}


def search(
    db: Connection, query: str, gardens: Sequence[Plot], vectors: Mapping[str, Floats], limit: int, now: float
) -> list[Found]:
    """The best first. A garden whose model gave none of the vectors is searched by keyword alone."""
    if limit > MOST_HITS:
        raise GardenError(f"A shared search gives at most {MOST_HITS:,} memories. `list` gives them all.")
    if not gardens or not has_words(query):
        return []
    words = _Words(db, read_query(_outgoing(query), lambda _: True), gardens)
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


def _outgoing(query: str) -> str:
    """A prompt may hold a secret, and neither its words nor its vector may take that to the server."""
    return mask(query_of(query))


class _Words:
    """The stems of a query, and how rare each is in the gardens searched."""

    def __init__(self, db: Connection, query: Query, gardens: Sequence[Plot]) -> None:
        statement = """
            SELECT array_to_tsvector(ARRAY[stem])::text, array_agg(term), (
                SELECT coalesce(sum(holders), 0) FROM memory_garden.vocabulary
                WHERE word = stem COLLATE "C" AND garden = ANY(%s) AND holders > 0
            ) AS holders
            FROM unnest(%s::text[], %s::text[]) terms (term, spelt),
                unnest(tsvector_to_array(to_tsvector('english', spelt))) stem
            GROUP BY stem ORDER BY holders, stem
        """
        names = [plot.name for plot in gardens]
        stems = db.execute(statement, [names, [*query.terms], [*map(asked, query.terms)]]).fetchall()
        self._query, self._size = query, sum(plot.size for plot in gardens)
        self._pieces = Counter(term for _, terms, _ in stems for term in terms)
        """An identifier or a Chinese word has several stems."""
        self._terms = {stem: terms for stem, terms, holders in stems if holders}
        self._holders = {stem: holders for stem, _, holders in stems if holders}
        self.weights = {
            stem: max(query.terms[term] for term in self._terms[stem]) * math.log(2 + self._size / holders)
            for stem, holders in self._holders.items()
        }
        """For each stem that some memory holds, quoted as a tsquery."""

    def relevance(self, holds: Flags, lengths: Floats, cosines: Floats | None) -> Floats:
        """As in a folder: that of the clause on which each memory bears most."""
        rarity = np.array([telling_left(holders, self._size) for holders in self._holders.values()])
        presence = holds * rarity * (lengths[:, None] / _BRIEF_BYTES).clip(1) ** -0.25
        best = np.zeros(len(holds))
        for clause in self._query.clauses:
            shares = {term: clause.terms.get(term, 0) / pieces for term, pieces in self._pieces.items()}
            held = presence @ [sum(shares[term] for term in terms) for terms in self._terms.values()]
            coverage = coverage_of(held, sum(clause.terms.values()))
            own = bearing_of(coverage, cosines, np.zeros(len(holds), bool))
            best = np.maximum(best, own * clause.most_relevance)
        return best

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
    values |= {f"stem{n}": stem for n, stem in enumerate(words.weights)}
    holds = [f"(words @@ %(stem{n})s::tsquery)" for n in range(len(words.weights))]
    weights = (f"{held}::int * {w!r}::float8" for held, w in zip(holds, words.weights.values(), strict=True))
    searches, cosine, sound = [_BY_WORDS.format(weight=" + ".join(weights) or "0::float8")], "NULL", "true"
    if model is not None:
        values |= {"model": model, "vector": HalfVector(vectors[model]).to_text()}
        searches.append(_BY_MEANING.format(dimensions=len(vectors[model])))
        cosine, sound = _COSINE, _SAME_MODEL
    query = f"""
        SELECT matched.* FROM ({" UNION ".join(f"({part})" for part in searches)}) found, LATERAL (
            SELECT ARRAY[{", ".join(holds)}]::bool[], octet_length(memory->>'text'), {cosine}, {COLUMNS}
            FROM memory_garden.memories
            WHERE garden = found.garden AND id = found.id AND garden = ANY(%(gardens)s) LIMIT 1
        ) matched WHERE {sound}
    """
    rows = [row for row in db.execute(query, values) if any(row[0]) or (row[2] or 0) >= LEAST_COSINE]
    if not rows:
        return []
    excess = MULTILINGUAL_EXCESS * (model == ModelSettings().multilingual_encoder)
    close = np.array([max(row[2] - excess, 1e-3) if row[2] else 0 for row in rows])
    lengths = np.array([row[1] or 0 for row in rows], float)
    relevance = words.relevance(np.array([row[0] for row in rows]), lengths, close if model else None)
    # Fading cannot lift what lies further behind than this.
    least = np.sort(relevance)[-limit] * (1 - _FADED_PENALTY) if len(rows) > limit else 0
    best = ((row[3:], float(own)) for row, own in zip(rows, relevance, strict=True) if own >= least)
    return [(shared, bearing) for row, bearing in best for shared in decoded([row])]
