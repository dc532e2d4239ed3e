"""Fit candidates into a budget of tokens, and word them as one block of quoted memory."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from garden_core.memory import Memory
from garden_core.prose import encodable, folded, has_words, letters, plain, shorten, undated
from garden_core.recall.candidates import Candidate, Rival, Source
from garden_core.recall.fidelity import FIDELITIES, Closeness, allowance, excerpt
from garden_core.recall.quoting import block, hanging, inline, safe, when
from garden_core.recall.tokens import count_tokens
from garden_core.settings import ContextSettings

LEAST_LINE = 20
"""Hardly a quotation takes fewer tokens, with its label and its place."""
_LABELS: dict[Source, str] = {
    "working": "Recent context:",
    "semantic": "Related memory:",
    "person": "You know {} is:",
    "motif": "Related memory:",
    "historical": "Historical:",
}
_LONGEST_QUERY = 1_200
_LONGEST_CLAIM = 100
_TELLING_LETTERS = 16


@dataclass(frozen=True)
class Quote:
    candidate: Candidate
    said: str
    """What is quoted of it."""
    fidelity: str
    """One of FIDELITIES, or "excerpt" where the budget cut it further."""
    rivals: tuple[Rival, ...]
    line: str
    """As the agent reads it."""

    @property
    def tokens(self) -> int:
        return count_tokens(f"{self.line}\n")

    @property
    def memories(self) -> list[Memory]:
        own = [self.candidate.memory] if self.candidate.memory else []
        return [*own, *(rival.memory for rival in self.rivals)]


@dataclass(frozen=True)
class Context:
    """What an agent is given with one prompt."""

    text: str
    """Empty if nothing bears on the prompt."""
    budget: int
    quotes: tuple[Quote, ...] = ()
    loaded: tuple[Candidate, ...] = ()
    """Left out because the agent has them already."""
    left_out: int = 0
    """How many more the budget had no room for."""
    recalled: tuple[Memory, ...] = ()
    """Those served for their own relevance."""
    notes: tuple[str, ...] = ()

    @property
    def tokens(self) -> int:
        return count_tokens(self.text)

    @property
    def memories(self) -> list[Memory]:
        return list({memory.id: memory for quote in self.quotes for memory in quote.memories}.values())


def query_of(prompt: str) -> str:
    """A long prompt has something pasted in it, and asks its question at one end or the other."""
    prompt, half = encodable(prompt).strip(), _LONGEST_QUERY // 2
    return prompt if len(prompt) <= _LONGEST_QUERY else f"{prompt[:half]}\n{prompt[-half:]}"


def fit(
    candidates: Sequence[Candidate],
    prompt: str,
    budget: int,
    settings: ContextSettings,
    closeness: Closeness | None = None,
) -> Context:
    """The candidates, in their order, for as long as there is room."""
    everything = room = budget - count_tokens(block([]))
    quotes: list[Quote] = []
    loaded = [candidate for candidate in candidates if candidate.loaded and not candidate.rivals]
    told, left_out = {_wording(candidate.text) for candidate in loaded}, 0
    for candidate in candidates:
        if _wording(candidate.text) in told:
            continue
        opposed = {(rival.text, rival.against) for quote in quotes for rival in quote.rivals}
        rivals = (replace(rival, above=(rival.against, rival.text) in opposed) for rival in candidate.rivals)
        candidate = replace(candidate, rivals=tuple(rivals))
        has_room = room >= LEAST_LINE or not (quotes or left_out)
        quote = _quote(candidate, prompt, room, everything, settings, closeness) if has_room else None
        if quote is None:
            left_out += 1
            continue
        quotes.append(quote)
        room -= quote.tokens
        told |= {_wording(candidate.text), *(_wording(r.memory.text) for r in quote.rivals if r.whole)}
    text = block(quote.line for quote in quotes) if quotes else ""
    served = {memory.id for quote in quotes for memory in quote.memories}
    recalled = (
        each.memory for each in candidates if each.matches and each.memory and each.memory.id in served
    )
    return Context(text, budget, tuple(quotes), tuple(loaded), left_out, tuple(recalled))


def _quote(
    candidate: Candidate,
    prompt: str,
    room: int,
    everything: int,
    settings: ContextSettings,
    closeness: Closeness | None,
) -> Quote | None:
    """At its fidelity, or shorter if need be. What is quoted whole is cut only if no block could hold it."""
    text = safe(undated(candidate.text) if _opens_with_its_date(candidate) else candidate.text)
    text = text.removeprefix("## ")
    size = count_tokens(text)
    allowed = size if candidate.fidelity is None else allowance(size, candidate.fidelity, settings)
    shortened = partial(excerpt, text, prompt, closeness=closeness, title=safe(candidate.title))
    if allowed == size:
        quote = _worded(candidate, text, FIDELITIES[0])
    else:
        quote = _worded(candidate, shortened(allowed), FIDELITIES[candidate.fidelity or 0])
    if quote.tokens > room == everything and size <= settings.short_tokens and not quote.rivals:
        quote = replace(quote, line=_labelled(candidate, text))  # better without its place than not at all
    if quote.tokens > room:
        if size <= settings.short_tokens or (candidate.fidelity is None and quote.tokens <= everything):
            return None
        # One that would fill the block leaves half of it to the others.
        share = room if quote.tokens <= everything else everything // 2
        frame = _worded(candidate, "", "excerpt", quote.rivals).tokens
        spare = min(room - frame, max(share - frame, settings.short_tokens), allowed)
        if spare < LEAST_LINE:
            return None
        quote = _worded(candidate, shortened(spare), "excerpt")
    return quote if quote.tokens <= room and has_words(quote.said) else None


def _worded(candidate: Candidate, said: str, fidelity: str, rivals: Iterable[Rival] | None = None) -> Quote:
    whole, memory = fidelity == FIDELITIES[0], candidate.memory
    if rivals is None:
        rivals = (rival for rival in candidate.rivals if whole or _repeats(said, rival.against))
    rivals = tuple(rivals)
    line = _labelled(candidate, said)
    if memory:
        line += f" ({', '.join([*['excerpt'] * (not whole), *_whereabouts(memory, bool(rivals))])})"
    for rival in rivals:
        own = "this" if _wording(rival.against) == _wording(said) else _claim(rival.against)
        if rival.above:
            line += f"\n  Disputed, as said above: {own}"
        else:
            line += (
                f"\n  Disputed, and not yet settled: {own} is contradicted by {_claim(rival.text)}"
                f" ({when(rival.memory)}, {inline(rival.memory.place)})"
            )
    return Quote(candidate, said, fidelity, rivals, line)


def _labelled(candidate: Candidate, said: str) -> str:
    return f"{_LABELS[candidate.source].format(inline(candidate.person))} {hanging(said)}"


def _whereabouts(memory: Memory, disputed: bool) -> Iterator[str]:
    """An entry may mean nothing without the heading above it."""
    heading = plain(safe(memory.context[-1])) if memory.context and memory.unit == "block" else ""
    subject = re.sub(r"[\W\d_]", "", heading).casefold()
    if subject not in ("", "notesfor", PurePosixPath(memory.file).stem.casefold()):
        yield f"under “{inline(shorten(heading, 60))}”"
    if disputed or not ((memory.dated == "file" and memory.core) or when(memory) in memory.file):
        yield when(memory)
    yield inline(memory.place)


def _opens_with_its_date(candidate: Candidate) -> bool:
    memory = candidate.memory
    return memory is not None and when(memory) in candidate.text[:16]


def _claim(text: str) -> str:
    text = inline(undated(text))
    return f"“{text if count_tokens(text) <= _LONGEST_CLAIM else inline(excerpt(text, '', _LONGEST_CLAIM))}”"


def _wording(text: str) -> str:
    return folded(undated(text))


def _repeats(said: str, claim: str) -> bool:
    """Whether any of a claim is in a quotation."""
    said, claim = letters(said), letters(plain(safe(undated(claim))))
    starts = range(max(1, len(claim) - _TELLING_LETTERS))
    return any(claim[start : start + _TELLING_LETTERS] in said for start in starts)
