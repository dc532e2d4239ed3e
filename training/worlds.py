"""Invented, model-labelled facts in `worlds/*.txt`.

A line is a family: a fact, then variants that contradict it (`|!`), say the same (`|=`) or only look like
it (`|~`). Facts of different families are taken to be compatible. A `#` line lists the subjects that may
stand in for each other, in groups parted by `;`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from garden_core.memory import digest

CONFLICT, SAME, OTHER, NO_CONFLICT = range(4)
"""The first three are in the order of the NLI labels. The last is either SAME or OTHER."""


@dataclass(frozen=True)
class Family:
    world: str
    casts: tuple[tuple[str, ...], ...]
    same: tuple[str, ...]
    """The fact, then its rewordings."""
    against: tuple[str, ...]
    alike: tuple[str, ...]

    @property
    def texts(self) -> tuple[str, ...]:
        return self.same + self.against + self.alike

    @property
    def held_out(self) -> bool:
        """No adapter sees it, so it shows how far one can be trusted."""
        return self.world == "held-out" or int(digest(self.same[0]), 16) % 10 == 0

    def pairs(self) -> Iterator[tuple[str, str, int]]:
        for place, fact in enumerate(self.same):
            yield from ((fact, text, SAME) for text in self.same[place + 1 :])
            yield from ((fact, text, CONFLICT) for text in self.against)
            yield from ((fact, text, OTHER) for text in self.alike)


def variants(line: str) -> list[tuple[str, str]]:
    """Each mark with its text. What opens the line counts as `=`."""
    return re.findall(r"\|([!=~]) (.*?)(?= \|[!=~] |$)", f"|= {line}")


def read_families() -> list[Family]:
    families = []
    casts: tuple[tuple[str, ...], ...] = ()
    for path in sorted(Path(__file__).with_name("worlds").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("# "):
                casts = tuple(tuple(cast.split(", ")) for cast in line[2:].split("; "))
                continue
            marked = variants(line)
            same, against, alike = (tuple(text for mark, text in marked if mark == kind) for kind in "=!~")
            families.append(Family(path.stem, casts, same, against, alike))
    return families
