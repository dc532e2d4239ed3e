"""Small words that change a fact, and that the models read past: "usually", "at least", "or", "was"."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from garden_core.review.wording import tokens, words

_AMOUNT = r"(?= \W?\d)"
# Each must be in both texts or in neither. Words that may stand for each other share a pattern.
_QUALIFIERS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"\b(?:usually|normally|generally|typically|mostly|mainly|tends? to|most of)\b|通常|一般|大多",
        r"\b(?:often|frequently|regularly)\b|经常|常常",
        r"\b(?:sometimes|occasionally|at times)\b|有时|偶尔",
        r"\b(?:rarely|seldom|hardly|barely)\b|很少",
        r"\b(?:probably|likely|maybe|perhaps|possibly|might)\b|可能|也许",
        r"\b(?:can(?!['’]t)|able to|allowed to)\b|\bmay (?=[a-z])",
        r"\b(?:almost|nearly)\b|几乎",
        r"\b(?:some|several) of\b|有些",
        r"\bevery (?:other|second)\b|\balternate\b|每隔",
        rf"\b(?:at least|minimum|or more|more than)\b|\b(?:over|above){_AMOUNT}|至少|以上",
        rf"\b(?:at most|max(?:imum)?|or less|(?:less|fewer) than)\b|\b(?:under|below|up to){_AMOUNT}"
        r"|最多|以下",
        rf"\b(?:about|around|roughly|approximately){_AMOUNT}|大约|左右",
        r"\b(?:unless|except)\b|除非|除了",
    )
]
# A word of one group cannot take the place of a word of another group in the same row.
_RIVALS = [
    [words(group) for group in row.split("|")]
    for row in (
        "is are am has have does do | was were had did | will",
        "must 必须 | should 应该 | may can could 可以",
        "and 和 | or 或 或者",
        "in at on inside during | from since | to for into | until till | by beside near next"
        "| before | after | under below beneath | over above | behind | outside | with | without",
        "monday tuesday wednesday thursday friday saturday sunday"
        "| mondays tuesdays wednesdays thursdays fridays saturdays sundays every each",
        "all every each | most | many | some | few",
    )
]


def qualified_alike(one: str, other: str) -> bool:
    """Whether both hold as often, as surely and within the same bounds."""
    return _qualifiers(one) == _qualifiers(other) and not _trade_a_small_word(tokens(one), tokens(other))


@lru_cache(maxsize=100_000)
def _qualifiers(text: str) -> tuple[bool, ...]:
    return tuple(bool(pattern.search(text)) for pattern in _QUALIFIERS)


def _trade_a_small_word(one: list[str], other: list[str]) -> bool:
    for change, start, end, other_start, other_end in SequenceMatcher(None, one, other).get_opcodes():
        old, new = one[start:end], other[other_start:other_end]
        # In a longer change, a new verb may bring its own preposition.
        if change == "replace" and len(old) + len(new) <= 3:
            for row in _RIVALS:
                was, now = ({group for group in row if group.intersection(side)} for side in (old, new))
                if was and now and not was & now:
                    return True
    return False
