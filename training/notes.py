"""Step 4: fit the weights for what is said in passing.

    python training/notes.py FOLDERS

FOLDERS holds the real folders that `training/planted/` names. Each is searched as it is, which gives the
pairs that do not conflict, and again with planted lines in it.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from examples import models
from planting import PLANTED, Line, lines_for, planted
from regression import Row, fit, fold_of, save, signs_of
from scipy.special import expit

from garden_core.arrays import Flags
from garden_core.memory import digest
from garden_core.progress import quiet
from garden_core.review.contradictions import conflict_odds
from garden_core.review.cues import odds_by
from garden_core.review.passing import LEAST_ODDS, Passing, with_verdict
from garden_core.review.statements import Statement, statements_of

ROUNDS = 3
"""The conflicts are planted a part at a time, so that they do not crowd each other."""
WORTH_SEEING = 0.8
MARGIN = 0.05
"""How far below the threshold the next false alarm stays."""


def homes(statements: Sequence[Statement], lines: Sequence[Line]) -> dict[int, Line]:
    """The rows of the statements that come from a planted line."""
    by_file = defaultdict(list)
    for line in lines:
        by_file[line.into].append(line)
    return {
        row: line
        for row, statement in enumerate(statements)
        for claim in statement.claims
        for line in by_file[claim.memory.file]
        if len(claim.text) > 6 and claim.text in line.text and line.text in claim.memory.text
    }


def labelled(root: Path, lines: Sequence[Line]) -> Iterator[Row]:
    """With no lines, every pair. Else each line against its claim, or against anything if it is harmless."""
    statements = statements_of(planted(root, lines))
    found, line_of = Passing(statements, models, quiet), homes(statements, lines)
    for row, (a, b) in enumerate(found.pairs.tolist()):
        if lines and (a in line_of) == (b in line_of):
            continue
        line, other = (line_of[a], b) if a in line_of else (line_of.get(b), a)
        if not line or not line.conflict or line.about in (own.text for own in statements[other].claims):
            yield {
                "folder": root.name,
                "texts": (statements[a].text, statements[b].text),
                "reworded": found.reworded(row),
                "line": line,
                "conflict": bool(line and line.conflict),
                "fold": fold_of(min(statements[side].claims[0].memory.file for side in (a, b))),
                "signs": {name: values[row] for name, values in found.signs.items()},
            }


def key_of(row: Row) -> str:
    return digest(*sorted(row["texts"]))


def report(stage: str, rows: Sequence[Row], kept: Flags) -> list[Row]:
    left = list(compress(rows, kept))
    for folder in sorted({row["folder"] for row in rows}):
        lines = {row["line"] for row in left if row["folder"] == folder} - {None}
        own = {key_of(row) for row in left if row["folder"] == folder and not row["line"]}
        conflicts = sum(line.conflict for line in lines)
        print(f"{stage}, {folder}: {conflicts} conflicts, {len(lines) - conflicts} harmless, {len(own)} own")
    return left


def threshold(rows: Sequence[Row], real: set[str]) -> float:
    """Just above the false alarm that would spoil a folder's own queue."""
    spoiling = []
    for folder in {row["folder"] for row in rows}:
        own = sorted((r for r in rows if r["folder"] == folder and not r["line"]), key=lambda r: r["odds"])
        odds = {key_of(row): row["odds"] for row in own}
        queue = sorted(odds, key=odds.__getitem__, reverse=True)
        shares = np.cumsum([key in real for key in queue]) / np.arange(1, len(queue) + 1)
        spoiling.append(odds[queue[np.flatnonzero(shares >= WORTH_SEEING).max(initial=-1) + 1]])
    return float(max(spoiling)) + MARGIN


def gathered(folders: Path) -> Iterator[Row]:
    for table in sorted(PLANTED.glob("*.tsv")):
        lines = lines_for(folders / table.stem, table)
        conflicts = [line for line in lines if line.conflict]
        print(f"planted, {table.stem}: {len(conflicts)} conflicts, {len(lines) - len(conflicts)} harmless")
        harmless = [line for line in lines if not line.conflict]
        for some in ([], harmless, *(conflicts[start::ROUNDS] for start in range(ROUNDS))):
            yield from labelled(folders / table.stem, some)


def judge(rows: Sequence[Row]) -> None:
    for multilingual, model in enumerate((models.names.nli, models.names.multilingual_nli)):
        own = [row for row in rows if row["signs"]["multilingual"] == multilingual]
        texts, reworded = ([row[name] for row in own] for name in ("texts", "reworded"))
        judged = conflict_odds(texts, partial(models.compare, model), reworded)
        for row, odds in zip(own, judged, strict=True):
            row["judged"] = odds


def main(folders: Path) -> None:
    real, rows = set((PLANTED / "real.txt").read_text("utf-8").split()), list(gathered(folders))
    report("paired", rows, np.ones(len(rows), bool))
    save("passing_screen", weights := fit(rows, signs := signs_of(rows))[0])
    screen = odds_by(weights, signs)
    for row, odds in zip(rows, screen, strict=True):
        row["screen"] = odds
    judge(rows := report("screened", rows, expit(screen) >= Passing.least_promise))
    rows = report("suspected", rows, np.array([row["judged"] >= LEAST_ODDS for row in rows]))
    for row in rows:
        row["conflict"] |= key_of(row) in real
    screen, judged = (np.array([row[name] for row in rows]) for name in ("screen", "judged"))
    weights, unseen = fit(rows, signs := with_verdict(signs_of(rows), screen, judged), slack=0.1)
    for row, own in zip(rows, odds_by(weights, signs), strict=True):
        row["odds"] = own
    # A real folder holds far fewer conflicts than were planted, so its own queue sets the threshold.
    least = threshold(rows, real)
    save("passing", weights | {"bias": weights["bias"] - least})
    report("queued, cross-validated", rows, unseen >= least)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
