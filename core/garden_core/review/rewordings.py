"""Which short texts say the same in other words. A wrong merge loses a fact, so every doubt keeps both."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.meaning.neighbours import nearest
from garden_core.progress import Progress
from garden_core.review.wording import tokens, wording

_INNER_NAME = re.compile(r"(?<=[^.!?:] )[A-Z][a-z]+|\w+(?:[_./]\w+)+", re.A)
_NEIGHBOURS = 4
_LEAST_COSINE = 0.7
_FEW_CHANGED_WORDS = 4
_MOST_CHANGED_WORDS = 7
# The least chance from the adapted model and from plain entailment. More changed words need more proof.
_FOR_FEW, _FOR_MANY, _FOR_REORDERED = (0.6, 0.4), (0.95, 0.6), (0.95, 0.9)
Pair = tuple[int, int]


def rewordings(
    texts: Sequence[str], allowed: Callable[[int, int], bool], models: Models, progress: Progress
) -> Iterator[tuple[Pair, float]]:
    """Pairs of rows, the lower first, each with its confidence."""
    unreadable, names = foreign(texts), models.names
    for multilingual in (False, True):
        rows = np.flatnonzero(unreadable == multilingual)
        if len(rows) < 2:
            continue
        encoder = names.multilingual_encoder if multilingual else names.encoder
        near = nearest(models.encode(encoder, [texts[row] for row in rows.tolist()], progress), _NEIGHBOURS)
        row, rank = np.nonzero(near.cosine >= _LEAST_COSINE)
        close = np.unique(np.sort(rows[np.column_stack([row, near.index[row, rank]])]), axis=0).tolist()
        needs = {(a, b): need for a, b in close if allowed(a, b) and (need := _proof(texts[a], texts[b]))}
        sure = dict.fromkeys(needs, 1.0)
        # Both models, both ways. Each reading sees only what the one before let through.
        for stage, ask in enumerate((models.compare, models.judge)):
            for step in (1, -1):
                asked = [tuple(sorted((texts[a], texts[b])))[::step] for a, b in sure]
                model = names.multilingual_nli if multilingual else names.nli
                chances = ask(model, [(one, other) for one, other in asked], progress, "Comparing repeats")
                sure = {
                    pair: min(sure[pair], float(same))
                    for pair, (_, same, _) in zip(sure, chances, strict=True)
                    if same >= needs[pair][stage]
                }
        yield from sure.items()


@lru_cache(maxsize=100_000)
def _proof(one: str, other: str) -> tuple[float, float] | None:
    """How sure the models must be. None if a number, a name or a detail differs, which they can overlook."""
    first, second = wording(one), wording(other)
    changed = len(set(first.terms) ^ set(second.terms))
    # The models take any two moods for the same, whatever else is said with them.
    most = _FEW_CHANGED_WORDS if first.tentative or second.tentative else _MOST_CHANGED_WORDS
    if changed > most or first.numbers != second.numbers or not (_keeps(one, other) and _keeps(other, one)):
        return None
    if not changed and first.terms != second.terms:  # perhaps with the roles swapped
        swapped = sorted(tokens(one)) == sorted(tokens(other)) and len(first.names) > 1
        return None if swapped and first.names == second.names[::-1] else _FOR_REORDERED
    return _FOR_FEW if changed <= _FEW_CHANGED_WORDS else _FOR_MANY


def _keeps(text: str, other: str) -> bool:
    """Whether the other text holds this one's names, and is not just this one cut short."""
    own, kept = set(wording(text).terms), set(wording(other).terms)
    if kept < own and len(own - kept) > 1:
        return False
    bare = "".join(tokens(other))
    return all(
        # A day or a month may be cut to three letters, and any name may lose its plural.
        (name[:3] if name.endswith(("day", "days", "ber", "uary")) else name.removesuffix("s")) in bare
        for name in ("".join(tokens(found)) for found in _INNER_NAME.findall(text))
    )
