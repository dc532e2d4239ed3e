"""Step 3: fit the weights for stated facts, around the adapters that are in the package.

python training/weigh.py
"""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np
from examples import candidates_among, models
from regression import Row, fit, fold_of, save, signs_of
from scipy.special import expit
from worlds import CONFLICT, OTHER, Family, read_families

from garden_core.arrays import Flags
from garden_core.review.contradictions import conflict_odds
from garden_core.review.cues import cues_of
from garden_core.review.stated import Stated

STORES = 6
WORLDS = {"en-code", "en-household", "en-lives", "en-moods", "en-repeats", "en-work", "held-out", "zh"}
"""The others have so many look-alikes for each fact that a store of them is unlike any folder."""
RARER = 1.0
"""In log-odds: a real folder holds fewer conflicts than these stores do."""
rng = random.Random(0)


def draw(family: Family) -> list[str]:
    """What one store holds of a family. As in life, most facts are never contradicted."""
    extra = family.against if rng.random() < 0.4 else family.same[1:] if rng.random() < 0.3 else ()
    return [family.same[0], *rng.sample(extra, len(extra[:1])), *family.alike]


def labelled(families: Sequence[Family]) -> Iterator[Row]:
    """The pairs that the finder shortlists in one store of these families, with their cues."""
    family_of = {text: family for family in families for text in family.texts}
    labels = {frozenset((a, b)): label for family in families for a, b, label in family.pairs()}
    found = candidates_among([text for family in families for text in draw(family)])
    cues = cues_of(found)
    for row, pair in enumerate(found.pairs):
        one, other = (found.statements[side] for side in pair)
        a, b = one.claims[0].memory.text, other.claims[0].memory.text
        label = labels.get(frozenset((a, b))) if family_of[a] is family_of[b] else OTHER
        if label is not None and one.claims[0].whole and other.claims[0].whole:
            yield {
                "texts": (one.text, other.text),
                "conflict": label == CONFLICT,
                "fold": fold_of(min(family_of[a].same[0], family_of[b].same[0])),
                "unseen": family_of[a].held_out and family_of[b].held_out,
                "multilingual": found.multilingual[row],
                "signs": {name: values[row] for name, values in cues.items()},
            }


def report(stage: str, rows: Sequence[Row], found: Flags) -> None:
    labels = np.array([row["conflict"] for row in rows])
    precision, recall = labels[found].mean(), found[labels].mean()
    print(f"{stage}: keeps {found.mean():.3f} of {len(rows)}, precision {precision:.3f}, recall {recall:.3f}")


def main() -> None:
    families = [family for family in read_families() if family.world in WORLDS]
    rows = [row for _ in range(STORES) for row in labelled(families)]
    weights, screen = fit(rows, signs_of(rows))
    save("screen", weights)
    report("screen", rows, kept := expit(screen) >= Stated.least_promise)
    kept &= [row["unseen"] and not row["multilingual"] for row in rows]
    held = list(compress(rows, kept))
    for stage, ask in (("adapted", models.compare), ("plain", models.judge)):
        judged = conflict_odds([row["texts"] for row in held], partial(ask, models.names.nli))
        weights, odds = fit(held, {"screen": screen[kept], "judged": judged})
        save(stage, weights | {"bias": weights["bias"] - RARER})
        report(stage, held, odds >= RARER)


if __name__ == "__main__":
    main()
