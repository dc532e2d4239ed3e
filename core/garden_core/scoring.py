"""The garden's scores for plain texts and times, as another memory system holds them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from garden_core.clock import EARLIEST, LATEST, parse_time
from garden_core.errors import GardenError
from garden_core.meaning.models import Models
from garden_core.memory import Memory
from garden_core.progress import quiet
from garden_core.prose import encodable
from garden_core.settings import Settings
from garden_core.significance.decay import STATES
from garden_core.significance.resonance import CLASSES
from garden_core.significance.standing import Planting, Standing
from garden_core.significance.weaving import weave
from garden_core.store.corpus import Corpus, read_user_settings
from garden_core.store.people import People

Time = datetime | float | str
"""A datetime, Unix seconds or ISO 8601. No zone means UTC."""


@dataclass(frozen=True)
class Score:
    """Each number runs from 0 to 1."""

    novelty: float
    recall: float
    connectivity: float
    weight: float
    resonance: float
    resonance_class: str
    salience: float
    state: str


def score(
    texts: Sequence[str],
    times: Sequence[Time | None] | None = None,
    *,
    now: Time | None = None,
    settings: Settings | None = None,
) -> list[Score]:
    """One for each text, measured against all the others. A text with no time does not fade."""
    if isinstance(texts, str) or (times is not None and len(times) != len(texts)):
        raise GardenError("Give a list of texts, and either one time for each or no times.")
    if not texts:
        return []
    moment, settings = time.time() if now is None else _seconds(now), settings or Settings()
    times = [None] * len(texts) if times is None else times
    memories = tuple(
        Memory(
            id=str(row),
            file="",
            line=row + 1,
            text=encodable(text),
            created=moment if made is None else _seconds(made),
            dated="file" if made is None else "stated",
        )
        for row, (text, made) in enumerate(zip(texts, times, strict=True))
    )
    models = Models(read_user_settings().models)
    corpus = Corpus.of(memories, settings, People())
    web = weave(corpus, models, quiet)
    standing = Standing(Planting(corpus, web), moment)
    scores, decay = standing.scores, standing.decay
    assert scores is not None
    return [
        Score(
            novelty=float(web.novelty.total[node]),
            recall=float(scores.recall[node]),
            connectivity=float(scores.connectivity[node]),
            weight=float(scores.weight[node]),
            resonance=float(scores.resonance[node]),
            resonance_class=CLASSES[standing.classes[row]],
            salience=float(decay.salience[row]),
            state=STATES[decay.state[row]],
        )
        for row, node in enumerate(standing.planting.node)
    ]


def rerank(relevance: Sequence[float], scores: Sequence[Score], *, influence: float = 0.3) -> list[int]:
    """The positions of another system's results, best first.

    Each relevance, of which more is better, is lowered by up to `influence` of itself for a memory that is
    light, silent and faded.
    """
    if len(relevance) != len(scores) or not 0 <= influence <= 1:
        raise GardenError("Give one score for each relevance, and an influence from 0 to 1.")
    given = np.array(relevance, float)
    standing = np.array([(each.weight + each.resonance + each.salience) / 3 for each in scores])
    adjusted = given - np.abs(given) * influence * (1 - standing)
    return [int(place) for place in np.argsort(-adjusted, kind="stable")]


def _seconds(moment: Time) -> float:
    if isinstance(moment, datetime):
        moment = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    seconds = parse_time(moment) if isinstance(moment, str) else float(moment)
    if seconds is None or not EARLIEST < seconds < LATEST:
        raise GardenError(f"{moment!r} is not a time. Give a datetime, Unix seconds or ISO 8601.")
    return seconds
