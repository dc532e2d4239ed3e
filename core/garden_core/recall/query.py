"""What a query or a prompt asks about: its clauses, and the words in each that tell."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from garden_core.prose import HAN, encodable

EVERYDAY, PLAIN, NAME, IDENTIFIER = 0.3, 1.0, 1.7, 2.0
"""How much a word tells, whatever the garden. A word of grammar or courtesy tells nothing."""

_MOST_CHARACTERS = 200_000
"""Of a longer prompt, the two ends are read."""
_MOST_LOOKUPS = 5_000
_MOST_CLAUSES = 8
_MOST_TERMS = 48
_SHORT_WORDS = 24
"""A query of no more words is also read whole."""
_CLAUSE_WORDS, _CLAUSE_CHARACTERS = 24, 400
_WORD = re.compile(r"[^\W_](?:[^\s,;!?()\[\]{}\"<>|=*`/\\:#]{0,80}[^\W_])?")
_CLAUSE_END = re.compile(r"(?<=[.!?;:,])\s+|\n|\s[-–—]\s|\s(?=(?:but|because|although|by the way)\s)")
_IDENTIFIER = re.compile(
    r"[a-z][A-Z]|[A-Za-z]-?\d|\d[A-Za-z]{3}|\d{5}|\d-\d\d-\d|\.\d+\.\d|\w[_@]+\w|\.[a-z]{2}"
)
_ENDING = re.compile(r"['’](?:s|re|ve|ll|d|m)$")
_SUFFIXES = (("s", ""), ("es", ""), ("ies", "y"), ("ing", ""), ("ing", "e"), ("ed", ""), ("ed", "e"))
_ASKING = re.compile(r"(?i)(?:wh(?:at|o|en|ere|ich)|how (?:old|many|much))\b.*\b(?:i|my|we|our|your)\b")
_CHINESE_GRAMMAR = tuple("cdepruy")
"""Parts of speech: conjunctions, adverbs, pronouns, particles and the like."""


@dataclass(frozen=True)
class Clause:
    text: str
    terms: dict[str, float]
    """Each word, in lower case and in order, with how much it tells."""

    @property
    def most_relevance(self) -> float:
        """Little for everyday words that ask nothing, as in "looks good, keep going"."""
        is_idle = max(self.terms.values(), default=0) <= EVERYDAY and not _ASKING.match(self.text)
        return 0.3 if is_idle else 1


@dataclass(frozen=True)
class Query:
    text: str
    clauses: list[Clause]
    """A memory bears on the query if it bears on one of them."""
    terms: dict[str, float]
    phrases: list[str]
    """What a memory may hold word for word: a short query, or what a longer one puts in quotes."""
    unfinished: str
    """The last word of a few, which may be half typed."""


def read_query(typed: str, is_known: Callable[[str], bool]) -> Query:
    """However long the prompt, only a few clauses are kept: those richest in words that the garden knows."""
    if len(typed) > _MOST_CHARACTERS:
        typed = f"{typed[: _MOST_CHARACTERS // 2]}\n{typed[-_MOST_CHARACTERS // 2 :]}"
    text = re.sub(r"[\x00-\x09\x0b-\x1f]", " ", encodable(typed))
    spaced = _segmented(text)
    words = _WORD.findall(spaced)
    short = len(words) <= _SHORT_WORDS and len(text) <= _CLAUSE_CHARACTERS
    pieces = [text] if short else []
    if not short or re.search(r"[.!?。！？]\s*\w+\W+\w", text):
        pieces += _pieces(text)
    clauses = [c for piece in dict.fromkeys(pieces) if (c := Clause(piece.strip(), _terms(piece))).terms]
    if len(clauses) > _MOST_CLAUSES:
        clauses = _richest(clauses, is_known)
    terms = {word: telling for clause in clauses for word, telling in clause.terms.items()}
    if len(terms) > _MOST_TERMS:
        known = sorted(filter(is_known, terms), key=lambda word: -terms[word])
        terms = {word: terms[word] for word in known[:_MOST_TERMS]}
    if short and not terms:
        terms, clauses = dict.fromkeys(map(str.lower, words), EVERYDAY), [Clause(text.strip(), {})]
    whole = [text] if short and len(re.findall(r"[^\W_]+", spaced)) > 1 else []
    quotations = re.findall(r"[\"“`]([^\"“”`\n]{1,100} [^\"“”`\n]{1,100})[\"”`]", text)[:3]
    typing = words and len(words) <= 6 and text.endswith(words[-1]) and words[-1].lower() in terms
    return Query(text, clauses, terms, [*whole, *quotations], words[-1].lower() if typing else "")


def _pieces(text: str) -> Iterator[str]:
    """Clauses, and those with no punctuation to go by in overlapping runs of words."""
    for piece in _CLAUSE_END.split(text if text.isascii() else re.sub("[。！？；，]", "\\g<0>\n", text)):
        words = piece.split()
        if len(words) <= _CLAUSE_WORDS:
            runs = [piece]
        else:
            runs = [" ".join(words[start : start + 16]) for start in range(0, len(words) - 4, 12)]
        for run in runs:
            yield from (run[n : n + _CLAUSE_CHARACTERS] for n in range(0, len(run), _CLAUSE_CHARACTERS))


def _richest(clauses: list[Clause], is_known: Callable[[str], bool]) -> list[Clause]:
    # A request stands more often at either end than in the middle of what was pasted.
    ends_first = [clauses[n // 2 if n % 2 else -1 - n // 2] for n in range(len(clauses))]
    uses = Counter(word for clause in ends_first for word in clause.terms)
    known = set(filter(is_known, sorted(uses, key=lambda word: not word.isalpha())[:_MOST_LOOKUPS]))

    def richness(clause: Clause) -> float:
        held = sum(telling / uses[word] ** 0.5 for word, telling in clause.terms.items() if word in known)
        return float(held**2 / (1 + sum(clause.terms.values())))

    return [*ends_first[:2], *sorted(ends_first[2:], key=richness, reverse=True)[: _MOST_CLAUSES - 2]]


def _terms(clause: str) -> dict[str, float]:
    terms: dict[str, float] = {}
    for place, written in enumerate(_WORD.findall(_segmented(clause))):
        if _IDENTIFIER.search(written) or (
            len(written) > 2 and written.isdigit() and f"#{written}" in clause
        ):
            terms[_ENDING.sub("", written.lower())] = IDENTIFIER if len(written) > 2 else PLAIN
            continue
        for part in _ENDING.sub("", written).split("-"):
            word = part.lower()
            telling = _telling(word)
            if place and part != word and len(word) > 1:  # a capital makes a name, even of Will or IT
                telling = NAME if telling == PLAIN else EVERYDAY
            if telling:
                terms[word] = telling
    return terms


def _telling(word: str) -> float:
    grammar, everyday = _vocabulary()
    if not word or word in grammar or word.endswith(("n't", "n’t")):
        return 0
    if len(word) == 1 and word >= HAN[0]:
        return (EVERYDAY + PLAIN) / 2
    if len(word) <= 1 + word.isdigit() or not everyday.isdisjoint(_stems(word)):
        return EVERYDAY
    if word.isascii():
        return PLAIN
    from garden_core.meaning.words import stop_words  # slow to load, and English has no need of it

    return EVERYDAY if word in stop_words(foreign=True) else PLAIN


def forms_of(word: str) -> list[str]:
    """With those that no stemmer would find: "bought" for "buys"."""
    return [word, *next(filter(None, map(_irregular().get, _stems(word))), ())]


def _stems(word: str) -> tuple[str, ...]:
    return word, *(word.removesuffix(end) + stem for end, stem in _SUFFIXES if word.endswith(end))


@cache
def _irregular() -> dict[str, list[str]]:
    families = [family.split("/") for family in _word_lists()[2].split()]
    return {form: family for family in families for form in family}


@cache
def _word_lists() -> list[str]:
    """Words of grammar and courtesy, everyday words, and irregular forms."""
    return Path(__file__).with_name("vocabulary.txt").read_text("utf-8").split("\n\n")


@cache
def _vocabulary() -> tuple[frozenset[str], frozenset[str]]:
    grammar, everyday, _ = _word_lists()
    filler = (Path(__file__).parents[1] / "meaning" / "filler.txt").read_text("utf-8")
    return frozenset(grammar.split()), frozenset(f"{everyday} {filler}".split())


def _segmented(text: str) -> str:
    """With spaces round the words of Chinese and Japanese, and without Chinese grammar."""
    if text.isascii():
        return text

    def words(run: re.Match[str]) -> str:
        from garden_core.meaning.words import chinese_words

        tagged = chinese_words(run[0])
        telling = [word for word, tag in tagged if not tag.startswith(_CHINESE_GRAMMAR)]
        return f" {' '.join(telling if len(run[0]) > 2 else [run[0]])} "

    text = re.sub("[\u3000-\u303f，；：！？（）…—“”]", " ", text)
    return re.sub(f"[{HAN}]+", words, re.sub("[\u3040-\u309f]+|[\u30a0-\u30ff]+", r" \g<0> ", text))
