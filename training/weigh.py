"""Step 3: fit the cues' weights, around the adapters that are in the package.

python training/weigh.py WORK
"""

import json
import sys
from collections.abc import Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from worlds import CONFLICT

from garden_core.arrays import Floats
from garden_core.meaning.models import Models
from garden_core.review.contradictions import LEAST_PROMISE, conflict_odds
from garden_core.settings import ModelSettings

WEIGHTS = Path(__file__).parents[1] / "core/garden_core/review/weights.json"
Row = dict[str, Any]


def fit(stage: str, rows: Sequence[Row], signs: dict[str, Floats]) -> tuple[dict[str, float], Floats]:
    """The weights, and each row's log-odds by a fit that left its fold out."""
    inputs, folds = np.column_stack(list(signs.values())), np.array([row["fold"] for row in rows])
    labels = np.array([row["label"] == CONFLICT for row in rows])
    model, scores = LogisticRegression(max_iter=2000), np.zeros(len(rows))
    for fold in np.unique(folds):
        out = folds == fold
        scores[out] = model.fit(inputs[~out], labels[~out]).decision_function(inputs[out])
    found = expit(scores) >= (LEAST_PROMISE if stage == "screen" else 0.5)
    precision, recall = labels[found].mean(), found[labels].mean()
    print(f"{stage}: keeps {found.mean():.3f} of {len(rows)}, precision {precision:.3f}, recall {recall:.3f}")
    model.fit(inputs, labels)
    weights = zip(["bias", *signs], [model.intercept_[0], *model.coef_[0]], strict=True)
    return {name: round(float(weight), 3) for name, weight in weights}, scores


def main(work: Path) -> None:
    models, weights = Models(ModelSettings()), json.loads(WEIGHTS.read_text("utf-8"))
    rows = json.loads((work / "stores.json").read_text("utf-8"))
    cues = {name: np.array([row["cues"][name] for row in rows]) for name in rows[0]["cues"]}
    weights["screen"], screen = fit("screen", rows, cues)
    # Too few held-out pairs are in other languages to calibrate the multilingual model by themselves.
    kept = np.array([row["held_out"] and not row["multilingual"] for row in rows])
    kept &= expit(screen) >= LEAST_PROMISE
    held = list(compress(rows, kept))
    for stage, ask in (("adapted", models.compare), ("plain", models.judge)):
        judged = conflict_odds([(row["a"], row["b"]) for row in held], partial(ask, models.names.nli))
        weights[stage], _ = fit(stage, held, {"evidence": screen[kept] + judged})
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
