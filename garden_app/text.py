"""How memory text and scores are put before a person, in any interface."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, cast

from garden_core.clock import day_of
from garden_core.memory import Memory
from garden_core.prose import counted, mask

if TYPE_CHECKING:
    from garden_core.garden import Garden
    from garden_core.sharing.garden import SharedGarden
    from garden_core.snapshot import Snapshot

GLYPHS = ("•", "✣", "✿", "❀")
"""One for each resonance class."""
UNSCORED = "◦"

# Each control character shows as a sign of its own, so that an edited text can have them back.
_SIGNS = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\t\n"}
_SIGNS |= {0x7F: 0x2421} | {code: 0x2800 + code for code in range(0x80, 0xA0)}
_NOT_TEXT = re.compile("[\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def editable(text: str) -> str:
    """Safe for a terminal, and `edited` takes it back."""
    return mask(text).translate(_SIGNS)


def edited(typed: str, original: str) -> str:
    return typed.translate({sign: code for code, sign in _SIGNS.items() if chr(code) in original})


def shown(text: str) -> str:
    """Secrets masked, and nothing left that a terminal would obey."""
    return _NOT_TEXT.sub("\ufffd", editable(text)).expandtabs(4)


def one_line(text: str) -> str:
    return " ".join(shown(text).split())


def glyph(garden: "Snapshot", row: int) -> str:
    return GLYPHS[garden.classes[row]] if garden.scored[row] else UNSCORED


def date(memory: Memory) -> str:
    """A guess is marked with a tilde."""
    return ("" if memory.dated == "stated" else "~") + day_of(memory.created)


def bar(share: float, width: int) -> str:
    """Only the filled part. Anything above nothing shows."""
    halves = round(min(max(share, 0), 1) * width * 2) or int(share > 0.0005)
    return "━" * (halves // 2) + "╸" * (halves % 2)


def percent(share: float | None) -> str:
    return "…" if share is None else f"{share:.0%}"


def span(days: float) -> str:
    """A length of time, as roughly as people say it."""
    for unit, length, least in (("year", 365.25, 2), ("month", 30.4, 2)):
        if days >= least * length:
            return counted(round(days / length), unit)
    return counted(round(days), "day")


def short_path(path: Path, length: int) -> str:
    """With ~ for home, and its start cut off if need be."""
    text = str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
    return text if len(text) <= length else "…" + text[len(text) - max(length - 1, 0) :]


def server_of(garden: "Garden") -> str:
    """Where shared gardens meet, with no password. Empty for a folder."""
    return "" if garden.is_folder else cast("SharedGarden", garden).address.label


def problem_lines(garden: "Garden") -> list[str]:
    """What the garden lacks, and why."""
    lack = "Skipped" if garden.is_folder else "Left out"
    return [f"{lack} {problem.file}: {problem.reason}" for problem in garden.snapshot.corpus.problems]
