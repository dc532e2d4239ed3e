"""Where the garden's own writing quotes a memory: wake-up, reports, the manifest and insights."""

import re
from collections.abc import Collection, Iterable

from garden_core.memory import Memory
from garden_core.prose import SPACED, UNSPACED, letters, mask, plain, undated

_INSIGHT_LINE = re.compile(r"(?m)^[ \t]*- (?:[\d-]{10} )?“(.+)”(?: \[\[.+\]\])?$")
_QUOTATION = re.compile(r"“(.+?)”(?= and “| to “|$)")
_PREVIEW = re.compile(r'preview = "((?:[^"\\]|\\.)*)"')
_PIECE_END = re.compile(r"[“”`…]| · ")
_WORD = re.compile(rf"[{UNSPACED}]{{2}}|\d+|{SPACED}{{4,}}")
_OPENING, _TELLING = 30, 12
"""How many letters it takes to know a text by its opening, and to know a piece of it."""


def bare(text: str) -> str:
    """What stays the same however a text is quoted."""
    return letters(plain(mask(undated(text))))


def quotations(insight: str) -> dict[str, str]:
    """The lines in which an insight quotes its sources, each with what it quotes."""
    return {found[0].strip(): found[1] for found in _INSIGHT_LINE.finditer(insight)}


def without_lines(text: str, doomed: Collection[str]) -> str:
    return "\n".join(line for line in text.split("\n") if line.strip() not in doomed)


def may_repeat(remark: str, texts: Iterable[str]) -> bool:
    """Whether it could be one of these in other words. It errs towards yes, for what is cheap to lose."""
    own = set(_WORD.findall(remark.casefold()))
    least = max(2, len(own) / 3)
    return any(sum(word in said for word in own) >= least for said in map(str.casefold, texts))


class Traces:
    def __init__(self, memories: Iterable[Memory], wordings: Iterable[str] = ()) -> None:
        memories = list(memories)
        texts = [*wordings, *(text for memory in memories for text in (memory.text, memory.title))]
        # An authored entry is quoted by its first line alone.
        texts += [memory.text.partition("\n")[0] for memory in memories if memory.self_authored]
        self._said = set(filter(None, map(bare, texts)))

    def are_in(self, line: str) -> bool:
        """Whether it holds the opening of one, or quotes a sentence or a shortened piece."""
        whole = letters(line)
        pieces = [piece for piece in map(bare, _PIECE_END.split(line)) if len(piece) >= _TELLING]
        return any(said[:_OPENING] in whole or any(p in said for p in pieces) for said in self._said)

    def out_of_page(self, text: str) -> str:
        return "".join(line for line in text.splitlines(keepends=True) if not self.are_in(line))

    def out_of_manifest(self, text: str) -> str:
        return _PREVIEW.sub(lambda found: 'preview = ""' if self.are_in(found[1]) else found[0], text)

    def out_of_summary(self, text: str, instead: str) -> str:
        return _QUOTATION.sub(lambda found: instead if self.include(found[1]) else found[0], text)

    def include(self, quotation: str) -> bool:
        parts = [part for part in map(bare, quotation.split(" · ")) if part]
        return bool(parts) and all(any(part in said for said in self._said) for part in parts)
