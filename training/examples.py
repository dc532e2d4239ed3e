"""Step 1: turn the worlds, and any real notes, into labelled pairs.

    python training/examples.py WORK [NOTES ...]

Only every other file of each NOTES folder is read, so that the rest can test the result.
"""

import json
import random
import re
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from worlds import CONFLICT, NO_CONFLICT, OTHER, SAME, Family, read_families

from forms import filled
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.memory import Memory, digest
from garden_core.progress import quiet
from garden_core.review.candidates import Candidates, shortlist
from garden_core.review.cues import cues_of
from garden_core.review.statements import Statement, as_prose, statements_of
from garden_core.settings import ModelSettings
from garden_core.store.source import Source

FOLDS = 4
STORES = 6
MINED_FROM_WORLDS = 4500
MINED_FROM_NOTES = 2500
EDITED_FROM_NOTES = 500
# Edits that turn a sentence against itself.
FLIPS = [
    (r"\b(is|are|must|should|does|do) (?:not|NOT)\b", r"\1"),
    (r"\b(is|are|must|should) (?!not|NOT|never|no )", r"\1 not "),
    (r"\b(?:never|NEVER)\b", "always"),
    (r"\b(?:always|ALWAYS)\b", "never"),
    (
        r"\b(use|need|run|fire|keep|return|require|support|store|read|write)s (?=the|a |on|in)",
        r"does not \1 ",
    ),
    (r"(?<![\d.#→-])(\d)(\d*)(?= ?(?:ms|px|MB|seconds|days|维|秒|分钟|小时))", r"\g<1>5\2"),
    (r"(?<![不无])(支持|需要|使用|可以|是|采用|依赖)", r"不\1"),
    (r"不(支持|需要|是|要|能)", r"\1"),
]
Example = tuple[str, str, int]
rng = random.Random(0)
models = Models(ModelSettings())


def fold_of(text: str) -> int:
    return int(digest(text), 16) % FOLDS


def written(family: Family, others: Sequence[Family]) -> Iterator[Example]:
    """The family's pairs, and the same about someone else, in one sentence or in both."""
    for a, b, label in family.pairs():
        yield a, b, label
        swaps = [(name, cast) for cast in family.casts for name in cast if name in a and name in b]
        if swaps:
            name, cast = rng.choice(swaps)
            strangers = [n for n in cast if n not in a + b] or ["Quinn"]
            stranger = rng.choice(strangers)
            yield a.replace(name, stranger), b.replace(name, stranger), label
            if label != OTHER and len(swaps) == 1 and rng.random() < 0.6:
                yield a, b.replace(name, rng.choice(strangers)), OTHER
    fact = family.same[0]
    if rng.random() < 0.3:
        yield fact, f"{rng.choice(family.same).rstrip('.')}. {rng.choice(others).same[0]}", OTHER
    if rng.random() < 0.15:
        yield fact, fact.lower().rstrip("."), SAME


def candidates_among(texts: Sequence[str]) -> Candidates:
    memories = [Memory(id=str(row), file="1.md", line=row, text=text) for row, text in enumerate(texts)]
    return shortlist(statements_of(memories), models, quiet)


def hardest(candidates: Candidates, rows: Sequence[int], count: int) -> list[int]:
    """A sample that leans towards the most similar pairs."""
    return sorted(rows, key=lambda row: rng.gauss(0, 0.12) - candidates.cosine[row])[:count]


def edited(statement: Statement) -> Iterator[Example]:
    """Without these, a model would learn that nothing in the style of real notes is ever contradicted."""
    clause = rng.choice(
        re.split(r"[,，;；]| — | - |: | so | because ", re.sub(r" ?\(.*?\)", "", statement.text))
    )
    flips = [flip for flip in FLIPS if re.search(flip[0], clause)]
    if flips and len(clause.encode()) > 30:
        yield statement.text, re.sub(*rng.choice(flips), clause.strip(), count=1), CONFLICT
        if rng.random() < 0.5:
            yield statement.text, clause.strip(), NO_CONFLICT


def is_for_training(memory: Memory) -> bool:
    return int(digest(memory.file), 16) % 2 == 0 and memory.file != "MEMORY.md"


def from_notes(root: Path) -> Iterator[Example]:
    memories = Source(root.resolve(), None).read(time.time()).memories
    statements = statements_of([memory for memory in memories if is_for_training(memory)])
    for statement in statements:
        statement.brief = True
    found = shortlist(statements, models, quiet)
    # Two bare fields differ by their place, not their words, and would teach that values never conflict.
    rows = [row for row, pair in enumerate(found.pairs) if not any(statements[side].leans for side in pair)]
    for a, b in found.pairs[hardest(found, rows, MINED_FROM_NOTES)]:
        yield statements[a].text, statements[b].text, NO_CONFLICT
    edits = [pairs for statement in statements if (pairs := list(edited(statement)))]
    for pairs in rng.sample(edits, min(len(edits), EDITED_FROM_NOTES)):
        yield from pairs


def labelled(families: Sequence[Family], texts: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The pairs that the finder shortlists in a store of these texts, with their cues."""
    family_of = {text: family for family in families for text in family.texts}
    labels = {frozenset((a, b)): label for family in families for a, b, label in family.pairs()}
    found = candidates_among(texts)
    cues = cues_of(found)
    for row, pair in enumerate(found.pairs):
        one, other = (found.statements[side] for side in pair)
        a, b = one.claims[0].memory.text, other.claims[0].memory.text
        label = labels.get(frozenset((a, b))) if family_of[a] is family_of[b] else OTHER
        if label is not None and one.claims[0].whole and other.claims[0].whole:
            yield {
                "a": one.text,
                "b": other.text,
                "label": label,
                "fold": fold_of(min(family_of[a].same[0], family_of[b].same[0])),
                "held_out": family_of[a].held_out and family_of[b].held_out,
                "mined": family_of[a] is not family_of[b],
                "multilingual": bool(found.multilingual[row]),
                "cues": {name: round(float(values[row]), 4) for name, values in cues.items()},
            }


def draw(family: Family) -> list[str]:
    """What one store holds of a family. As in life, most facts are never contradicted."""
    extra = family.against if rng.random() < 0.4 else family.same[1:] if rng.random() < 0.3 else ()
    return [family.same[0], *rng.sample(extra, len(extra[:1])), *family.alike]


def main(work: Path, notes: Sequence[Path]) -> None:
    every_family = read_families()
    families = [family for family in every_family if not family.held_out]
    examples = [
        (as_prose(a), as_prose(b), label)
        for family in families
        for a, b, label in written(family, [other for other in families if other.casts == family.casts])
    ]
    examples += filled(rng)
    mined = [row for row in labelled(families, [t for f in families for t in f.texts]) if row["mined"]]
    mined.sort(key=lambda row: rng.gauss(0, 0.12) - row["cues"]["cosine"])
    examples += [(row["a"], row["b"], OTHER) for row in mined[:MINED_FROM_WORLDS]]
    examples += [example for root in notes for example in from_notes(root)]
    unreadable = foreign([text for example in examples for text in example[:2]]).reshape(-1, 2).max(1)
    rows = [
        {"a": a, "b": b, "label": label, "multilingual": bool(flag)}
        for (a, b, label), flag in zip(examples, unreadable, strict=True)
    ]
    draws = ([text for family in every_family for text in draw(family)] for _ in range(STORES))
    stores = [row for texts in draws for row in labelled(every_family, texts)]
    work.mkdir(exist_ok=True)
    (work / "examples.json").write_text(json.dumps(rows, ensure_ascii=False), "utf-8")
    (work / "stores.json").write_text(json.dumps(stores, ensure_ascii=False), "utf-8")
    print("examples by label:", np.bincount([label for *_, label in examples]), "store pairs:", len(stores))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(path) for path in sys.argv[2:]])
