"""The words of a text that could name a subject, in any script."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from garden_core.prose import FENCED, HAN, mask

_URL = re.compile(r"\w+://\S+|\[\[[^\]\n]*\]\]")
_TOKEN = re.compile(
    rf"(?P<han>[{HAN}]+)|(?P<word>[\u30a0-\u30ff]+|[^\W_{HAN}\u3040-\u30ff]+(?:[-_.'’][^\W_{HAN}]+)*)|[^ ]"
)
_NUMBERISH = re.compile(r"^v?\d|\d\D*\d\D*\d|[-_.]\d+$")
_LONGEST_WORD = 28
_NOUN_TAGS = ("n", "vn", "j", "x")
BREAK = ""
"""Stands where words are not next to each other, so that no phrase spans it."""


@cache
def stop_words(*, foreign: bool = False) -> frozenset[str]:
    import stopwordsiso  # only scoring needs it, and opening a garden imports this module

    return frozenset(stopwordsiso.stopwords(stopwordsiso.langs() if foreign else "en"))


@cache
def _filler(foreign: bool) -> frozenset[str]:
    return stop_words(foreign=foreign) | set(
        files(__package__).joinpath("filler.txt").read_text("utf-8").split()
    )


@lru_cache(maxsize=200_000)
def singular(word: str) -> str:
    if len(word) < 4 or not word.isascii() or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return re.sub(r"(?<=\w\w)ies$", "y", word)
    return re.sub(r"(?:(?<=[xo])e|(?<=[cs]h)e|(?<=ss)e)?s$", "", word)


def chinese_words(run: str) -> list[tuple[str, str]]:
    """Each word of a run of Han characters, with its part of speech."""
    import rjieba  # its dictionary takes a tenth of a second to load

    tagged: list[tuple[str, str]] = rjieba.tag(run, False)
    return tagged


def subject_words(text: str, foreign: bool) -> tuple[str, ...]:
    """Lower-cased words in order, with BREAK in place of all that cannot be a subject."""
    tokens = _TOKEN.findall(_URL.sub(",", FENCED.sub(",", mask(text))))
    return tuple(word for token in tokens for word in _words_of(token, foreign))


@lru_cache(maxsize=200_000)
def _words_of(token: tuple[str, str], foreign: bool) -> tuple[str, ...]:
    (han, word), filler = token, _filler(foreign)
    if han:
        return tuple(
            word if len(word) > 1 and tag.startswith(_NOUN_TAGS) and word not in filler else BREAK
            for word, tag in chinese_words(han)
        )
    word = re.sub(r"['’]s$", "", word).lower()
    return (word if _may_be_subject(word, filler) else BREAK,)


def _may_be_subject(word: str, filler: frozenset[str]) -> bool:
    if not (3 if word.isascii() else 2) <= len(word) <= _LONGEST_WORD or _NUMBERISH.search(word):
        return False
    forms = {word, singular(word), word.replace("’", "'")}
    if word.endswith("ing"):
        forms |= {word[:-3], word[:-3] + "e", word[:-4]}
    is_verb_or_adverb = (
        len(word) > 4 and word.endswith(("ed", "ly")) and not word.endswith(("eed", "ily", "ply", "fly"))
    )
    return not is_verb_or_adverb and filler.isdisjoint(forms)
