"""Step 1: turn the worlds and the real folders into labelled pairs.

    python training/examples.py WORK FOLDERS

FOLDERS holds the real folders that `training/against/` names. Only every other file of each is read, so that
the rest can test the result.
"""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from planting import memories_in
from worlds import CONFLICT, NO_CONFLICT, OTHER, SAME, Family, read_families, variants

from forms import filled
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.memory import Memory, digest
from garden_core.progress import quiet
from garden_core.review.candidates import Candidates, shortlist
from garden_core.review.contradictions import conflict_odds
from garden_core.review.passing import Passing
from garden_core.review.statements import Statement, as_prose, statements_of
from garden_core.settings import ModelSettings

AGAINST = Path(__file__).with_name("against")
MINED_FROM_WORLDS = 2500
MINED_FROM_NOTES, JUDGED_FROM_NOTES = 1400, 7000
Example = tuple[str, str, int]
rng = random.Random(0)
models = Models(ModelSettings())


def written(family: Family, others: Sequence[Family]) -> Iterator[Example]:
    """The family's pairs, and the same about someone else, in one sentence or in both."""
    for a, b, label in family.pairs():
        yield a, b, label
        swaps = [(name, cast) for cast in family.casts for name in cast if name in a and name in b]
        if len(swaps) == 1 and label != OTHER and rng.random() < 0.6:
            name, cast = swaps[0]
            yield a, b.replace(name, rng.choice([n for n in cast if n not in a + b] or ["Quinn"])), OTHER
    fact = family.same[0]
    if len(family.same) > 1 and rng.random() < 0.2:
        yield fact, f"{rng.choice(family.same).rstrip('.')}. {rng.choice(others).same[0]}", OTHER
    if rng.random() < 0.03:
        yield fact, fact.lower().rstrip("."), SAME


def candidates_among(texts: Sequence[str]) -> Candidates:
    memories = [Memory(id=str(row), file="1.md", line=row, text=text) for row, text in enumerate(texts)]
    return shortlist(statements_of(memories), models, quiet)


def hardest(found: Candidates, rows: Sequence[int], count: int, label: int) -> Iterator[Example]:
    """A sample that leans towards the most similar pairs."""
    for row in sorted(rows, key=lambda row: rng.gauss(0, 0.12) - found.cosine[row])[:count]:
        one, other = (found.statements[side].text for side in found.pairs[row])
        yield one, other, label


def from_worlds() -> Iterator[Example]:
    families = [family for family in read_families() if not family.held_out]
    for family in families:
        others = [other for other in families if other.world == family.world]
        yield from ((as_prose(a), as_prose(b), label) for a, b, label in written(family, others))
    yield from filled(rng)
    family_of = {text: family for family in families for text in (family.same[0], *family.alike[:1])}
    found = candidates_among(list(family_of))
    homes = [family_of[own.claims[0].memory.text] for own in found.statements]
    apart = [row for row, (a, b) in enumerate(found.pairs.tolist()) if homes[a] is not homes[b]]
    yield from hardest(found, apart, MINED_FROM_WORLDS, OTHER)


def is_for_training(memory: Memory) -> bool:
    return int(digest(memory.file), 16) % 2 == 0 and memory.file != "MEMORY.md"


def against(statements: Sequence[Statement], path: Path) -> Iterator[Example]:
    """A line opens with the digest of a real statement.

    A variant is a sentence, another digest, or `old => new`: a copy of the statement with that change.
    """
    texts = {digest(statement.text)[:6]: statement.text for statement in statements}
    for line in path.read_text("utf-8").splitlines():
        (_, key), *others = variants(line)
        for mark, variant in others if key in texts else ():
            old, edited, new = variant.partition(" => ")
            text = texts[key].replace(old, new, 1) if edited else texts.get(variant, as_prose(variant))
            if text != texts[key]:
                yield texts[key], text, CONFLICT if mark == "!" else NO_CONFLICT


def mistaken(statements: Sequence[Statement]) -> Iterator[Example]:
    """The pairs of a real folder that the adapters in the package take for conflicts, or nearly."""
    found = Passing(statements, models, quiet)
    rows = np.argsort(-found.before())[:JUDGED_FROM_NOTES]
    for multilingual, model in enumerate((models.names.nli, models.names.multilingual_nli)):
        pairs = np.unique(np.sort(found.pairs[rows[found.multilingual[rows] == multilingual]]), axis=0)
        texts = [(statements[a].text, statements[b].text) for a, b in pairs.tolist()]
        for pair, odds in zip(texts, conflict_odds(texts, partial(models.compare, model)), strict=True):
            yield from [(*pair, NO_CONFLICT)] * (int(odds > -2) + int(odds > 0))


def from_notes(root: Path, lines: Path) -> Iterator[Example]:
    statements = statements_of(list(filter(is_for_training, memories_in(root))))
    yield from (known := list(against(statements, lines)))
    labelled = {frozenset(example[:2]) for example in known}
    yield from (example for example in mistaken(statements) if frozenset(example[:2]) not in labelled)
    for statement in statements:
        statement.brief = True
    found = shortlist(statements, models, quiet)
    # Two bare fields differ by their place, not their words, and would teach that values never conflict.
    rows = [row for row, pair in enumerate(found.pairs) if not any(statements[side].leans for side in pair)]
    yield from hardest(found, rows, MINED_FROM_NOTES, NO_CONFLICT)


def main(work: Path, folders: Path) -> None:
    examples = list(from_worlds())
    for lines in sorted(AGAINST.glob("*.txt")):
        examples += from_notes(folders / lines.stem, lines)
    unreadable = foreign([text for example in examples for text in example[:2]]).reshape(-1, 2).max(1)
    rows = [
        {"a": a, "b": b, "label": label, "multilingual": bool(flag)}
        for (a, b, label), flag in zip(examples, unreadable, strict=True)
    ]
    work.mkdir(exist_ok=True)
    (work / "examples.json").write_text(json.dumps(rows, ensure_ascii=False), "utf-8")
    print("examples by label:", np.bincount([label for *_, label in examples]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
