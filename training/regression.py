"""Fit one stage of `review/weights.json`, and cross-validate it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from garden_core.arrays import Floats
from garden_core.memory import digest

WEIGHTS = Path(__file__).parents[1] / "core/garden_core/review/weights.json"
FOLDS = 5
Row = dict[str, Any]
"""A pair: whether it is a `conflict`, its `fold`, and its `signs` by name."""


def fold_of(text: str) -> int:
    return int(digest("fold", text), 16) % FOLDS


def signs_of(rows: Sequence[Row]) -> dict[str, Floats]:
    return {name: np.array([row["signs"][name] for row in rows]) for name in rows[0]["signs"]}


def fit(rows: Sequence[Row], signs: dict[str, Floats], slack: float = 1) -> tuple[dict[str, float], Floats]:
    """The weights, and each row's log-odds by a fit that left its fold out."""
    inputs, labels = np.column_stack(list(signs.values())), [row["conflict"] for row in rows]
    model, folds = LogisticRegression(C=slack, max_iter=2000), PredefinedSplit([row["fold"] for row in rows])
    unseen = cross_val_predict(model, inputs, labels, cv=folds, method="decision_function")
    model.fit(inputs, labels)
    return dict(zip(["bias", *signs], [model.intercept_[0], *model.coef_[0]], strict=True)), unseen


def save(stage: str, weights: dict[str, float]) -> None:
    stages = json.loads(WEIGHTS.read_text("utf-8"))
    stages[stage] = {name: round(float(weight), 3) for name, weight in weights.items()}
    WEIGHTS.write_text(json.dumps(stages, indent=1) + "\n")
