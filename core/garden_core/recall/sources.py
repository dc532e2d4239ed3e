"""Choose what bears on a prompt from the five sources, each memory once and the best first."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from garden_core.clock import DAY
from garden_core.errors import ModelsUnavailable
from garden_core.meaning.models import Models
from garden_core.prose import WORD_PART, has_words
from garden_core.recall.candidates import Candidate, Source
from garden_core.recall.disputes import Disputes
from garden_core.recall.fidelity import FIDELITIES, Closeness, fidelity_at
from garden_core.recall.loaded import Loaded
from garden_core.recall.search import Ranking
from garden_core.recall.servable import Servable
from garden_core.significance.decay import STATES
from garden_core.snapshot import Snapshot
from garden_core.store.people import Person

_ASIDES = 3
"""The most that each lesser source offers, so that none crowds out the rest."""
_LEADING_MOTIFS = 3
_MOST_COMPARED = 40
_SMALL = 50
"""In a garden of no more memories, a word in common is seldom chance."""
_WEIGHTY = 0.75
"""The share of the garden that a weighty memory outweighs."""
_BEST_FIDELITY = {"active": "full", "fading": "whisper", "trace": "resonance"}

Offer = tuple[int, Source, float, str]
"""A row, its source, its relevance by that source, and the person whom it is about."""


def ranked(garden: Snapshot, prompt: str, search: Callable[..., Ranking], *, by_meaning: bool) -> Ranking:
    ranking = _beyond_names(garden, prompt, partial(search, by_meaning=by_meaning))
    matches = ranking.relevance.max(initial=0) >= garden.corpus.settings.context.relevant
    if by_meaning or matches or len(garden.memories) > _SMALL:
        return ranking
    # A question often shares only one telling word with its answer, and here words are all there is.
    relevance = ranking.relevance.copy()
    relevance[:_ASIDES] **= 0.5
    return Ranking(ranking.rows, ranking.scores, relevance)


def _beyond_names(garden: Snapshot, prompt: str, search: Callable[[str], Ranking]) -> Ranking:
    """Where a prompt asks about a person and a thing, the name alone does not make a memory relevant."""
    ranking, people = search(prompt), garden.corpus.people.named_in(prompt)
    if not people or not len(ranking):
        return ranking
    names = "|".join(re.escape(person.name) for person in people)
    rest = search(re.sub(rf"(?i)(?<![a-z])(?:{names})(?:['’]s)?(?![a-z])", " ", prompt))
    if rest.relevance.max(initial=0) < garden.corpus.settings.context.relevant:
        return ranking
    to_the_rest = np.zeros(len(garden.memories))
    to_the_rest[rest.rows] = rest.relevance
    return Ranking(ranking.rows, ranking.scores, np.sqrt(ranking.relevance * to_the_rest[ranking.rows]))


def closeness_to(prompt: str, garden: Snapshot, models: Models) -> Closeness:
    """The cosine of each sentence to a prompt. A very long memory is left to its words."""

    def closeness(sentences: Sequence[str]) -> list[float]:
        with suppress(ModelsUnavailable):
            if garden.web and len(sentences) <= _MOST_COMPARED:
                vectors = models.encode(garden.web.vectors.model, [prompt, *sentences])
                return [float(cosine) for cosine in vectors[1:] @ vectors[0]]
        return [0.0] * len(sentences)

    return closeness


class Sources:
    def __init__(self, garden: Snapshot, prompt: str, ranking: Ranking, loaded: Loaded, most: int) -> None:
        """`most` is how many memories could be served at all."""
        self._garden, self._prompt, self._loaded, self._most = garden, prompt, loaded, most
        self._settings = garden.corpus.settings.context
        self._servable = Servable(garden.corpus)
        self._disputes = Disputes(garden, self._servable)
        self._relevance = np.zeros(len(garden.memories))
        self._relevance[ranking.rows] = ranking.relevance
        self._places = np.full(len(garden.memories), np.inf)
        self._places[ranking.rows] = np.arange(len(ranking))
        self._ranked = ranking.rows[garden.born[ranking.rows]]
        self._people = garden.corpus.people.named_in(prompt)

    def candidates(self) -> list[Candidate]:
        relevant, related = self._settings.relevant, self._settings.related
        matches = list(islice(self._rows(relevant, np.inf), self._most))
        offers: list[Offer] = [(row, self._direct(row), self._relevance[row], "") for row in matches]
        offers += [*self._of_people(), *islice(self._by_tag(), _ASIDES)]
        # What is merely near the prompt may join a match, but a prompt that matches nothing gets nothing.
        if matches:
            near = list(islice(self._rows(related, relevant), self._most))
            for lesser in (self._working(near), self._by_motif(near), self._historical(matches, near)):
                offers += islice(lesser, _ASIDES)
        best: dict[int, Offer] = {}
        for offer in sorted(offers, key=self._score, reverse=True):
            best.setdefault(offer[0], offer)
        known = [self._about(person) for person in self._people if has_words(person.about)]
        return sorted([*known, *map(self._candidate, best.values())], key=lambda found: -found.score)

    def _rows(self, least: float, below: float) -> Iterator[int]:
        relevance = self._relevance[self._ranked]
        return filter(self._may_serve, map(int, self._ranked[(least <= relevance) & (relevance < below)]))

    def _may_serve(self, row: int) -> bool:
        return bool(self._garden.born[row] and self._servable.text(self._garden.memories[row]))

    def _direct(self, row: int) -> Source:
        return "working" if self._garden.layer(row) == "working" else "semantic"

    def _working(self, near: list[int]) -> Iterator[Offer]:
        return ((row, "working", self._relevance[row], "") for row in near if self._direct(row) == "working")

    def _of_people(self) -> Iterator[Offer]:
        """The core memories that name each, those nearest to the prompt first."""
        garden = self._garden
        if not self._people:
            return
        lasting = np.flatnonzero(garden.planting.traits["lasting"])
        ordered = lasting[np.lexsort((-garden.weight[lasting], -self._relevance[lasting]))].tolist()
        for person in self._people:
            naming = (
                row
                for row in ordered
                if (memory := garden.memories[row]).core
                and person.name.casefold() in memory.text.casefold()
                and not self._is_loaded(row)
                and person in garden.corpus.people.named_in(self._servable.text(memory))
                and garden.born[row]
            )
            for row in islice(naming, _ASIDES):
                yield row, "person", max(self._relevance[row], self._settings.relevant), person.name

    def _by_tag(self) -> Iterator[Offer]:
        """A tag is its writer's own word for the subject, so a prompt that names it matches."""
        unmatched = self._ranked[self._relevance[self._ranked] < self._settings.relevant]
        for row in unmatched[: self._most].tolist():
            memory = self._garden.memories[row]
            if any(self._names(tag) for tag in memory.tags if tag != memory.sector) and self._may_serve(row):
                yield row, "motif", self._settings.relevant, ""

    def _by_motif(self, near: list[int]) -> Iterator[Offer]:
        for row in near:
            if any(map(self._names, self._garden.planting.motifs(row)[:_LEADING_MOTIFS])):
                yield row, "motif", self._relevance[row], ""

    def _historical(self, matches: list[int], near: list[int]) -> Iterator[Offer]:
        """Old and weighty memories that are near the prompt, or that its best match echoes."""
        garden = self._garden
        if garden.web is None:
            return
        relevance = {
            echo.row: echo.strength * self._relevance[matches[0]]
            for echo in garden.patterns.echoes(matches[0])
        }
        relevance |= {row: max(self._relevance[row], relevance.get(row, 0)) for row in near}
        weighty = np.sort(garden.weight)[int(_WEIGHTY * len(garden.weight))]
        for row in sorted(relevance, key=lambda row: -relevance[row]):
            memory = garden.memories[row]
            old = memory.dated != "file" and garden.now - memory.created > self._settings.old_days * DAY
            fits = garden.weight[row] >= weighty and relevance[row] >= self._settings.related
            if old and fits and not memory.core and row not in matches and self._may_serve(row):
                yield row, "historical", relevance[row], ""

    def _names(self, motif: str) -> bool:
        prompt, motif = self._prompt.casefold(), motif.casefold()
        return (
            motif in prompt
            and not self._garden.corpus.people.get(motif)
            and bool(re.search(rf"(?<!{WORD_PART}){re.escape(motif)}s?(?!{WORD_PART})", prompt))
        )

    def _score(self, offer: Offer) -> float:
        """Priority × relevance, moved by about a tenth either way for its rank and for what it is."""
        row, source, relevance, _ = offer
        garden, memory = self._garden, self._garden.memories[row]
        standing = (
            0.1 * (1 / (1 + self._places[row]) - 1)  # relevance saturates, and the search's order does not
            + 0.1 * (garden.weight[row] - 0.5)
            + 0.05 * (garden.decay.salience[row] - 1)
            + 0.01 * (memory.priority - 1)
            + 0.03 * abs(memory.valence)
        )
        return float(getattr(self._settings, source) * relevance * (1 + standing))

    def _about(self, person: Person) -> Candidate:
        return Candidate(None, person.about, "person", self._settings.person, person=person.name)

    def _candidate(self, offer: Offer) -> Candidate:
        row, source, _, person = offer
        memory = self._garden.memories[row]
        return Candidate(
            memory,
            self._servable.text(memory),
            source,
            self._score(offer),
            matches=bool(self._relevance[row] >= self._settings.relevant),
            fidelity=None if memory.core or memory.pinned else self._fidelity(row),
            title=self._servable.title(memory),
            person=person,
            rivals=self._disputes.rivals(memory),
            loaded=self._is_loaded(row),
        )

    def _fidelity(self, row: int) -> int:
        """By age, and lower for what has faded early. A guessed date never makes a memory brand new."""
        memory, state = self._garden.memories[row], int(self._garden.decay.state[row])
        by_age = fidelity_at(self._garden.now - memory.created, self._settings)
        by_state = FIDELITIES.index(_BEST_FIDELITY[STATES[state]])
        return max(by_age, by_state, int(memory.dated != "stated"))

    def _is_loaded(self, row: int) -> bool:
        memory = self._garden.memories[row]
        return memory in self._loaded and not self._servable.awaits_edit(memory)
