"""The model-labelled lines in `planted/*.tsv`, and copies of the real folders with those lines in them.

A row has the digest of a claim; `conflict` or `harmless`; the digest of the file that gets the line; and the
line. In it, `«3:15»` stands for those characters of the claim, so that no real text is kept here.
"""

import random
import re
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from garden_core.memory import Memory, digest
from garden_core.prose import FENCED
from garden_core.review.claims import claims_of
from garden_core.store.source import Source

PLANTED = Path(__file__).with_name("planted")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.S)
_END_OF_A_BLOCK = re.compile(r"^(?![|#\0]|---).+\n(?=\n|- )", re.M)


class Line(NamedTuple):
    about: str
    """The claim that it answers."""
    conflict: bool
    into: str
    text: str


def memories_in(root: Path) -> Sequence[Memory]:
    return Source(root.resolve(), None).read(time.time()).memories


def lines_for(root: Path, table: Path) -> list[Line]:
    memories, lines = memories_in(root), []
    claims = {digest(claim.text): claim.text for memory in memories for claim, _ in claims_of(memory)}
    files = {digest(memory.file): memory.file for memory in memories}
    for row in table.read_text("utf-8").splitlines():
        about, label, into, text = row.split("\t")
        if about in claims:
            lines.append(Line(claims[about], label == "conflict", files[into], _filled(text, claims[about])))
    return lines


def planted(root: Path, lines: Sequence[Line]) -> Sequence[Memory]:
    """The memories of a copy in which each line is a bullet, after some block of its file."""
    rng = random.Random(0)
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(root, Path(scratch, "copy"), copy_function=shutil.copyfile)
        for line in lines:
            text = prose = (copy / line.into).read_text("utf-8").rstrip() + "\n\n"
            for hidden in (_FRONT_MATTER, FENCED):
                prose = hidden.sub(lambda found: re.sub(r".", "\0", found[0]), prose)
            place = rng.choice([block.end() for block in _END_OF_A_BLOCK.finditer(prose)] or [len(text)])
            (copy / line.into).write_text(f"{text[:place]}- {line.text}\n{text[place:]}", "utf-8")
        return memories_in(copy)


def _filled(text: str, claim: str) -> str:
    return re.sub(r"«(\d+):(\d+)»", lambda span: claim[int(span[1]) : int(span[2])], text)
