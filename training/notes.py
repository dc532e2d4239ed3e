"""Step 4: fit the weights for what is said in passing in long notes.

    python training/notes.py FOLDERS

FOLDERS holds the real folders that `training/planted/` names. Each is searched as it is, which gives the
pairs that do not conflict, and again with the planted lines in it.
"""

import json
import random
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from garden_core.arrays import Flags, Floats
from garden_core.meaning.models import Models
from garden_core.memory import Memory, digest
from garden_core.progress import quiet
from garden_core.review.candidates import shortlist
from garden_core.review.claims import claims_of
from garden_core.review.contradictions import LEAST_PROMISE, conflict_odds
from garden_core.review.cues import cues_of
from garden_core.review.odds import LEAST_ODDS_IN_PASSING
from garden_core.review.passing import in_passing, with_verdict
from garden_core.review.statements import statements_of
from garden_core.settings import ModelSettings
from garden_core.store.source import Source

PLANTED = Path(__file__).parent / "planted"
WEIGHTS = Path(__file__).parents[1] / "core/garden_core/review/weights.json"
FOLDS = 10
LONG_NOTE = 8
MARGIN = 0.15
"""How far below the threshold the folders' own pairs stay. Processors differ by about this much."""
Row = dict[str, Any]
Line = tuple[str, str, str]
"""The digest of a claim; whether the line goes `below` it, `elsewhere`, or is `harmless`; and the line."""
models = Models(ModelSettings())


def planted(memories: Sequence[Memory], lines: Sequence[Line]) -> list[Memory]:
    rng, grown = random.Random(0), list(memories)
    homes = {digest(claim.text): row for row, own in enumerate(memories) for claim, _ in claims_of(own)}
    long = [row for row, own in enumerate(memories) if len(claims_of(own)) > LONG_NOTE]
    for target, where, text in lines:
        row = homes[target] if where == "below" else rng.choice(long)
        grown[row] = replace(grown[row], text=f"{grown[row].text}\n\n- {text}")
    return grown


def labelled(memories: Sequence[Memory], lines: Sequence[Line]) -> Iterator[Row]:
    """With no lines, every pair. Else each line against its claim, or against anything if it is harmless."""
    found = shortlist(statements_of(planted(memories, lines)), models, quiet)
    rows, signs = in_passing(found, cues_of(found))
    for place, row in enumerate(rows):
        sides = [found.statements[side] for side in found.pairs[row]]
        said = {claim.text for side in sides for claim in side.claims}
        own = [(target, where, text) for target, where, text in lines if text in said]
        conflicts = [
            text for target, where, text in own if where != "harmless" and target in map(digest, said)
        ]
        if not lines or conflicts or (own and all(where == "harmless" for _, where, _ in own)):
            yield {
                "texts": (sides[0].text, sides[1].text),
                "line": conflicts[0] if conflicts else "",
                "natural": not lines,
                "fold": int(digest(min(side.claims[0].memory.file for side in sides)), 16) % FOLDS,
                "signs": {name: values[place] for name, values in signs.items()},
            }


def fit(rows: Sequence[Row], signs: dict[str, Floats]) -> tuple[dict[str, float], Floats, Floats]:
    """The weights; each row's log-odds by them; and by a fit that left the row's file out."""
    inputs, labels = np.column_stack(list(signs.values())), [bool(row["line"]) for row in rows]
    model, folds = LogisticRegression(max_iter=2000), PredefinedSplit([row["fold"] for row in rows])
    unseen = cross_val_predict(model, inputs, labels, cv=folds, method="decision_function")
    model.fit(inputs, labels)
    weights = zip(["bias", *signs], [model.intercept_[0], *model.coef_[0]], strict=True)
    return (
        {name: round(float(weight), 3) for name, weight in weights},
        model.decision_function(inputs),
        unseen,
    )


def signs_of(rows: Sequence[Row]) -> dict[str, Floats]:
    return {name: np.array([row["signs"][name] for row in rows]) for name in rows[0]["signs"]}


def report(stage: str, rows: Sequence[Row], kept: Flags) -> list[Row]:
    left = [row for row, keep in zip(rows, kept, strict=True) if keep]
    lines, natural = {row["line"] for row in left} - {""}, sum(row["natural"] for row in left)
    harmless = sum(not row["natural"] and not row["line"] for row in left)
    print(f"{stage}: {len(lines)} conflicts, {natural} pairs of the folders, {harmless} with a harmless line")
    return left


def main(folders: Path) -> None:
    rows: list[Row] = []
    for path in sorted(PLANTED.glob("*.tsv")):
        memories = Source((folders / path.stem).resolve(), None).read(time.time()).memories
        lines = [(a, b, c) for a, b, c in (line.split("\t") for line in path.read_text("utf-8").splitlines())]
        harmless = [line for line in lines if line[1] == "harmless"]
        for some in ([], harmless, [line for line in lines if line not in harmless]):
            rows += labelled(memories, some)
    weights = json.loads(WEIGHTS.read_text("utf-8"))
    report("candidates", rows, np.ones(len(rows), bool))
    weights["passing_screen"], screen, _ = fit(rows, signs_of(rows))
    # It only chooses what the model reads, so it errs towards reading.
    weights["passing_screen"]["bias"] += 1
    rows = report("screen", rows, expit(screen + 1) >= LEAST_PROMISE)
    for multilingual, model in enumerate((models.names.nli, models.names.multilingual_nli)):
        own = [row for row in rows if row["signs"]["multilingual"] == multilingual]
        judged = conflict_odds([row["texts"] for row in own], partial(models.compare, model))
        for row, odds in zip(own, judged, strict=True):
            row["judged"] = odds
    judged = np.array([row["judged"] for row in rows])
    weights["passing"], odds, unseen = fit(rows, with_verdict(signs_of(rows), judged))
    heard = judged >= LEAST_ODDS_IN_PASSING
    report("judge", rows, heard)
    # A real folder holds far fewer conflicts than were planted, so the threshold is set by its false alarms.
    least = odds[heard & [row["natural"] for row in rows]].max() + MARGIN
    weights["passing"]["bias"] = round(weights["passing"]["bias"] - float(least), 3)
    report("queued", rows, heard & (odds >= least))
    report("queued, cross-validated", rows, heard & (unseen >= least))
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
