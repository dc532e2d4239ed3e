"""How much of a long memory is quoted at its age, and which of its sentences."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import log

from garden_core.clock import DAY
from garden_core.prose import FENCED, SPACED, UNSPACED, plain, sentences
from garden_core.recall.tokens import count_tokens
from garden_core.settings import ContextSettings

FIDELITIES = ("full", "summary", "essence", "whisper", "resonance")
_GAP = " … "
_TERM = re.compile(rf"(?=([{UNSPACED}]{{2}}))|({SPACED}{{2,}})")
_STEM = 5
_CLAUSE_END = re.compile(r"(?<=[;；])\s*|\s+[—→]\s+|(?<=[,，、])\s*(?=\D)")
_WRAP = re.compile(r"(?m)^([^#|\n][^\n]{69,119}(?<![.!?:|。！？：]))\n[ \t]*+(?![-*+#>|\n]|\d+[.)] )")
"""A line that was broken at the margin."""
_TITLE = 0.5
"""A note's description is its writer's own summary, so a sentence must bear well more to come first."""
_TELLING = 0.35
"""The share of the best sentence's bearing below which another is only filling."""

Closeness = Callable[[Sequence[str]], Sequence[float]]
"""How near each sentence is to the prompt, in meaning."""


def fidelity_at(age: float, settings: ContextSettings) -> int:
    """An index into FIDELITIES, for an age in seconds."""
    return bisect_right(settings.fidelity_hours, age * 24 / DAY)


def allowance(tokens: int, fidelity: int, settings: ContextSettings) -> int:
    """How many of a memory's tokens are quoted."""
    if not fidelity or tokens <= settings.short_tokens:
        return tokens
    share, most = settings.fidelity_shares[fidelity - 1], settings.fidelity_tokens[fidelity - 1]
    return min(most, max(settings.short_tokens, round(share * tokens)))


def excerpt(text: str, prompt: str, tokens: int, closeness: Closeness | None = None, title: str = "") -> str:
    """The whole sentences that bear most on the prompt, in their own order and within so many tokens."""
    prose = plain(_WRAP.sub(r"\1 ", FENCED.sub(lambda code: code[0].strip("`~"), text)))
    said = list(dict.fromkeys([*[" ".join(plain(title).split())] * bool(title), *sentences(prose)]))
    if not said:
        return ""
    bearing = _bearing(said, prompt)
    if closeness:
        bearing = [by_words + near for by_words, near in zip(bearing, closeness(said), strict=True)]
    bearing[0] += _TITLE * bool(title)
    best, *others = sorted(range(len(said)), key=lambda place: -bearing[place])
    if count_tokens(said[best]) > tokens:
        return _clipped(said[best], prompt, tokens)
    # A sentence often leans on the next one, as a cause on its cure.
    worthy = [place for place in others if bearing[place] >= _TELLING * bearing[best]]
    chosen, room = [best], tokens - count_tokens(said[best])
    for place in dict.fromkeys([*worthy, min(best + 1, len(said) - 1)]):
        if place != best and (cost := count_tokens(_GAP + said[place])) <= room:
            chosen.append(place)
            room -= cost
    return _joined(said, sorted(chosen))


def _joined(said: Sequence[str], places: Sequence[int]) -> str:
    text = said[places[0]]
    for before, place in pairwise(places):
        gap = _GAP if place > before + 1 else " " if text[-1] in ".!?:。！？：" else " · "
        text += gap + said[place]
    return text


def _terms(text: str) -> set[str]:
    return {pair or word[:_STEM].removesuffix("s") for pair, word in _TERM.findall(text.casefold())}


def _bearing(said: Sequence[str], prompt: str) -> list[float]:
    """From 0 to 1, by the words shared with the prompt. A short or a frequent word tells little."""
    asked = _terms(prompt)
    shared = [_terms(sentence) & asked for sentence in said]
    holders = Counter(term for terms in shared for term in terms)
    worth = {
        term: log(1 + len(said) / count) * (0.2 if len(term.encode()) <= 3 else 1)
        for term, count in holders.items()
    }
    sums = [sum(worth[term] for term in sorted(terms)) for terms in shared]
    return [each / max(*sums, 1) for each in sums]


def _clipped(sentence: str, prompt: str, tokens: int) -> str:
    """A sentence that is too long by itself: from its start if that reaches its most telling clause."""
    starts = [0, *(gap.end() for gap in _CLAUSE_END.finditer(sentence))]
    bearing = _bearing([sentence[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)], prompt)
    start = starts[bearing.index(max(bearing))]
    text = sentence if count_tokens(sentence[:start]) < tokens / 2 else f"…{sentence[start:]}"
    if count_tokens(text) <= tokens:
        return text
    length = bisect_right(range(1, len(text)), tokens, key=lambda end: count_tokens(f"{text[:end]}…"))
    words = text[:length].rpartition(" ")[0]
    return f"{words if len(words) > 0.7 * length else text[:length]}…"
