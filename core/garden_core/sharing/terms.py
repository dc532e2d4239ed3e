"""Text as words that PostgreSQL indexes alike in any locale. Unspaced scripts become pairs of characters."""

import re
from itertools import pairwise
from unicodedata import normalize

from garden_core.memory import Memory
from garden_core.prose import SPACED, UNSPACED

_ACCENTS = re.compile("[\u0300-\u036f]")
# Indic vowel signs are part of a word, though `\w` omits them.
_RUN = re.compile(rf"([{UNSPACED}]+)|((?:{SPACED}|[\u0900-\u0963\u0966-\u0dff])+)")
_MOST_BYTES = 500_000
"""A tsvector holds a megabyte."""


def fields(memory: Memory) -> tuple[str, ...]:
    """All that its words and vectors are made from."""
    around = (*memory.context, *memory.names, *memory.tags, memory.speaker, memory.entity, memory.topic)
    return memory.title, memory.text, *around


def indexed(memory: Memory) -> str:
    """Each word once. Single characters are among them, as one may be a whole query."""
    runs = _runs("\n".join(fields(memory)))
    words = dict.fromkeys(word for run, spaced in runs for word in (spaced, *run, *_pairs(run)) if word)
    return " ".join(words).encode()[:_MOST_BYTES].decode(errors="ignore")


def asked(query: str) -> str:
    return " ".join(word for run, spaced in _runs(query) for word in _pairs(run) or [run or spaced])


def _runs(text: str) -> list[tuple[str, str]]:
    return _RUN.findall(normalize("NFC", _ACCENTS.sub("", normalize("NFKD", text))).casefold())


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]
