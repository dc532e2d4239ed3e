"""The five phases. Each adds to the proposals, and says in one line what it found."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import inf

from garden_core.clock import DAY, day_of
from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.prose import counted
from garden_core.reflection import gate, insights, promotion, themes, upkeep
from garden_core.reflection.distillation import distillations
from garden_core.reflection.entailment import Judge
from garden_core.reflection.history import past_cycles
from garden_core.reflection.language_model import LanguageModel
from garden_core.reflection.lines import Lines
from garden_core.reflection.offers import Offers
from garden_core.reflection.proposal import Proposal
from garden_core.review.claims import is_insight
from garden_core.snapshot import Snapshot

_NOUNS = {
    "trim": "trim",
    "promote": "promotion",
    "insight": "insight",
    "distil": "distillation",
    "limit": "size-limit move",
    "merge": "merge",
    "fade": "fading move",
    "formative": "formative flag",
}
"""In the order in which they matter."""
_MOST_PROMOTIONS = 10


class Reflection:
    def __init__(
        self, snapshot: Snapshot, models: Models, progress: Progress, language_model: LanguageModel | None
    ) -> None:
        self._last = next(reversed(past_cycles(snapshot.corpus)), None)
        self.offers = Offers(snapshot, self._last, progress)
        self._snapshot, self._corpus = snapshot, snapshot.corpus
        self._settings = snapshot.corpus.settings.reflection
        self._judge, self._lines = Judge(models, progress), Lines(snapshot)
        self._model = language_model
        recently = snapshot.now - self._settings.recent_days * DAY
        self._since = min(recently, self._last.resume) if self._last else -inf
        self._facts: list[promotion.Fact] = []
        self._themes: list[themes.Theme] = []

    def orient(self) -> str:
        memories = self._corpus.memories
        core = sum(memory.core for memory in memories)
        groups = counted(len(self._snapshot.patterns.constellations), "constellation")
        return f"{counted(len(memories), 'memory')}, {core:,} of them core, in {groups}"

    def signal(self) -> str:
        snapshot = self._snapshot
        born = (memory for memory, born in zip(snapshot.memories, snapshot.born, strict=True) if born)
        recent = [memory for memory in born if not memory.core and memory.created >= self._since]
        logged = self._lines.of(filter(promotion.is_logged, recent))
        least = gate.MAYBE if self._model else self._settings.gate
        self._facts = promotion.lasting_facts(snapshot, logged, self._judge, least)
        self._themes = themes.find(snapshot, self._lines, self._judge, self._since)
        facts = counted(len(self._facts), "possible lasting fact" if self._model else "lasting fact")
        stale = sum(item.kind == "stale" for item in snapshot.queue)
        read = counted(len(recent), "memory") + (f" since {day_of(self._since)}" if self._last else "")
        return f"{facts} and {counted(len(self._themes), 'theme')} in {read}; {stale:,} stale in core"

    def consolidate(self) -> str:
        corpus, consider = self._corpus, self.offers.consider
        made = consider(upkeep.merges(self._snapshot, self._lines))
        unsound = self.offers.changed | corpus.withheld
        sound = [m for m in corpus.memories if m.id not in unsound and not self._lines.in_dispute(m)]
        made += consider(distillations(sound, corpus.verdicts, self._judge, self._model))
        made += consider(self._promotions())
        made += consider(self._insights())
        cited = {memory.id for proposal in made for memory in proposal.memories}
        uncited = [memory for memory in sound if memory.id not in cited and promotion.is_logged(memory)]
        made += consider(upkeep.formative(self._snapshot, uncited))
        return _tally(made) or "nothing to merge, promote or distil"

    def prune(self) -> str:
        offers = self.offers
        made = offers.consider(upkeep.trims(self._snapshot, offers.changed, self._judge))
        used = {memory.id for proposal in offers.made for memory in proposal.memories}
        unused = [m for m in self._corpus.memories if m.id not in used and not self._lines.in_dispute(m)]
        made += offers.consider(upkeep.shelving(self._snapshot, unused, self._judge))
        return _tally(made) or "nothing to move"

    def evaluate(self) -> str:
        if not (proposals := self.offers.made):
            return "nothing to propose"
        proposals.sort(key=lambda proposal: list(_NOUNS).index(proposal.kind))
        growth = sum(proposal.growth for proposal in proposals)
        change = f"{'grow' if growth > 0 else 'shrink'} by {counted(abs(growth), 'character')}"
        outcome = change if growth else "keep its size"
        return f"{counted(len(proposals), 'proposal')}; with all of them, core would {outcome}"

    def notes(self) -> Iterator[str]:
        yield from (*self.offers.problems, *(self._model.notes if self._model else ()))
        if crowded_out := self.offers.crowded_out:
            yield f"Core memory is full. A later day's cycle will offer what fits of: {_tally(crowded_out)}."
        merged = sum(proposal.kind == "merge" for proposal in self.offers.made)
        kinds = Counter(item.kind for item in self._snapshot.queue)
        waiting = {"contradiction": kinds["contradiction"], "possible duplicate": kinds["duplicate"] - merged}
        if left := [counted(count, noun) for noun, count in waiting.items() if count]:
            yield f"Left for you in Review: {' and '.join(left)}."

    def _promotions(self) -> Iterator[Proposal]:
        passed = 0
        for fact in self._facts:
            self._judge.progress("Weighing facts", 0, 0)
            proposal = promotion.promotion(fact, by_language_model=bool(self._model))
            waits = passed == _MOST_PROMOTIONS or self.offers.is_too_soon(proposal)
            if waits or (lasting := self._is_lasting(fact)) is None:
                self.offers.deferred.append(proposal)
            elif lasting:
                passed += 1
                yield proposal

    def _is_lasting(self, fact: promotion.Fact) -> bool | None:
        """None if the language model gave no answer. Without one, the local gate has decided already."""
        return self._model.is_lasting(fact.text) if self._model else True

    def _insights(self) -> Iterator[Proposal]:
        written = sorted(filter(is_insight, self._corpus.memories), key=lambda memory: memory.created)
        free = self._settings.kept_insights - len(written)
        oldest = (memory for memory in written if not memory.pinned and not memory.verified)
        for number, theme in enumerate(self._themes[: self._settings.insights]):
            replaced = None if number < free else next(oldest, None)
            if replaced or number < free:
                proposal = insights.insight(theme, self._snapshot.now, replaced)
                if self._model and not self.offers.is_too_soon(proposal):
                    summary = insights.summary(theme, self._model, self._judge)
                    proposal = insights.insight(theme, self._snapshot.now, replaced, summary)
                yield proposal


def _tally(proposals: Iterable[Proposal]) -> str:
    counts = Counter(proposal.kind for proposal in proposals)
    return ", ".join(counted(count, _NOUNS[kind]) for kind, count in counts.items())
