"""A note's description and its pointer repeat what it says, so they must follow when a claim is changed."""

import re

from garden_core.prose import UNSPACED, WORD_PART, abridged, plain, sentences

LONGEST = 120
_WORD = re.compile(rf"[{UNSPACED}]|{WORD_PART}+")
_CLAUSE_END = re.compile(r"((?<=\S)[;.]\s+|\s+[—–]\s+|[；。])")
_FEWEST_WORDS = 3
_DRAWN_FROM = 0.7
"""The share of a clause's words that a removed sentence must hold for the clause to be repeating it."""


def summary_of(text: str) -> str:
    return abridged(text, LONGEST)


def refreshed(summary: str, old: str, new: str) -> str:
    """Each clause that repeats what the note no longer says gives way to what it says instead."""
    was, now = sentences(plain(old)), sentences(plain(new))
    lost, removed = _words(old) - _words(new), [_words(sentence) for sentence in {*was} - {*now}]

    def is_outdated(clause: str) -> bool:
        said = _words(clause)
        is_claim = len(said) >= _FEWEST_WORDS  # fewer only name the subject
        return (
            is_claim
            and bool(said & lost)
            and any(len(said & gone) >= _DRAWN_FROM * len(said) for gone in removed)
        )

    parts = _CLAUSE_END.split(summary)
    clauses, ends = parts[::2], [*parts[1::2], ""]
    if not (outdated := [clause for clause in clauses if is_outdated(clause)]):
        return summary
    instead = {outdated[0]: summary_of(" ".join(s for s in now if s not in was)).rstrip(".。")}
    kept = (instead.get(clause, "" if clause in outdated else clause) for clause in clauses)
    text = "".join(clause + end for clause, end in zip(kept, ends, strict=True) if clause)
    return text.rstrip(" ;；—–") or summary_of(new)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
