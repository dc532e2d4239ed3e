"""One cycle of reflection. It writes nothing: it ends in proposals, and a plan for those accepted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import msgspec

from garden_core.clock import day_of
from garden_core.errors import GardenError
from garden_core.meaning.models import Models
from garden_core.places import STATE
from garden_core.plan import Mark, Plan, Revise, Step
from garden_core.progress import Progress, quiet
from garden_core.prose import counted
from garden_core.recall.decisions import kept_decisions
from garden_core.recall.manifest import manifest_file, revised_manifest
from garden_core.recall.wake_up import wake_up
from garden_core.reflection import limits
from garden_core.reflection.history import PastCycle, Vitals, fingerprint, is_late, past_cycles
from garden_core.reflection.language_model import LanguageModel
from garden_core.reflection.phases import Reflection
from garden_core.reflection.proposal import Proposal, size
from garden_core.reflection.report import constellation_map, report
from garden_core.settings import LanguageModelSettings
from garden_core.significance.patterns import health
from garden_core.snapshot import Snapshot

__all__ = ["PHASES", "Cycle", "Phase", "Vitals", "reflect"]

PHASES: tuple[str, ...] = ("orient", "signal", "consolidate", "prune", "evaluate")


@dataclass(frozen=True)
class Phase:
    name: str
    summary: str


@dataclass(frozen=True, eq=False)
class Cycle:
    snapshot: Snapshot
    phases: tuple[Phase, ...]
    proposals: tuple[Proposal, ...]
    """Those that matter most come first. Any of them can be applied together."""
    notes: tuple[str, ...]
    """What failed, or was left for the person."""
    deferred: tuple[Proposal, ...] = ()
    """Held over for a later cycle."""

    @cached_property
    def before(self) -> Vitals:
        return self.after(())

    def after(self, accepted: Iterable[Proposal]) -> Vitals:
        """A prediction: the echoes of the memories that stay are taken to stay as they are."""
        chosen, corpus = list(accepted), self.snapshot.corpus
        gone = [corpus.rows[memory.id] for each in chosen for memory in each.retired]
        added = sum(len(each.added) for each in chosen)
        core = sum(size(memory.text) for memory in corpus.memories if memory.core)
        return Vitals(
            memories=len(corpus.memories) - len(gone) + added,
            core_size=core + sum(each.growth for each in chosen),
            health=health(self.snapshot, gone),
        )

    @cached_property
    def unattended(self) -> list[Proposal]:
        """What may be applied with nobody watching."""
        return limits.unattended(self.snapshot.corpus, self.proposals)

    def plan(self, accepted: Iterable[Proposal], rejected: Iterable[Proposal] = ()) -> Plan:
        """One undoable step, which also records the cycle and refreshes what is generated."""
        chosen, refused = list(accepted), list(rejected)
        self._require_room(chosen)
        decided = {each.id for each in (*chosen, *refused)}
        left = [each for each in self.proposals if each.id not in decided]
        snapshot, format = self.snapshot, self.snapshot.corpus.format
        past = past_cycles(snapshot.corpus)
        record = self._record(chosen, left, number=len(past) + 1)
        gone = {memory.id for each in chosen for memory in each.retired}
        authored = [
            replace(each, fate="gone") if each.memory and each.memory.id in gone else each
            for each in kept_decisions(snapshot.corpus)
        ]
        fates = {"Applied": chosen, "Rejected": refused, "Left for you": left}
        phases = {phase.name: phase.summary for phase in self.phases}
        steps: list[Step] = [step for each in chosen for step in each.plan.steps]
        # What was written once is not proposed again, even after a person has reworded or retired it.
        settled = (*refused, *(each for each in chosen if each.added))
        steps += [Mark("verdict", value=key) for each in settled for key in sorted(each.names)]
        steps += [
            Mark("cycle", value=msgspec.json.encode(record, order="deterministic").decode()),
            _write(format.wake_up_file, wake_up(snapshot, gone)),
            Revise(
                f"{format.echo_maps}/constellation_patterns.toml", partial(constellation_map, snapshot, gone)
            ),
            Revise(manifest_file(format), partial(revised_manifest, snapshot.corpus, authored)),
            _write(record.report, report([*past, record], phases, fates, self.notes)),
        ]
        return Plan(f"Reflect: {len(chosen):,} of {counted(len(self.proposals), 'proposal')}", tuple(steps))

    def _require_room(self, chosen: Sequence[Proposal]) -> None:
        """The proposals were made to fit, but a person's rewording may be longer."""
        corpus, offered = self.snapshot.corpus, {each.id: each.growth for each in self.proposals}
        longer = any(each.growth > max(0, offered.get(each.id, 0)) for each in chosen)
        if longer and (room := limits.room_after(corpus, chosen) or 0) < min(0, corpus.core_room or 0):
            raise GardenError(
                f"That wording is {counted(-room, 'character')} more than the agent would load. Shorten it."
            )

    def _record(self, chosen: Sequence[Proposal], left: Sequence[Proposal], number: int) -> PastCycle:
        now = self.snapshot.now
        waiting = (each for each in (*left, *self.deferred) if each.kind in ("promote", "insight"))
        moved = (memory for each in chosen if each.kind in ("trim", "distil") for memory in each.memories)
        late = (memory for memory in self.snapshot.memories if is_late(memory, now))
        return PastCycle(
            at=now,
            report=f"{STATE}/reports/{number:04}-{day_of(now)}.md",
            before=self.before,
            after=self.after(chosen),
            applied=len(chosen),
            resume=min([now, *(max(memory.created for memory in each.memories) for each in waiting)]),
            left=frozenset(name for each in left for name in each.names),
            read=frozenset(map(fingerprint, (*late, *moved))),
        )


def _write(file: str, text: str) -> Revise:
    return Revise(file, lambda _: text)


def reflect(
    snapshot: Snapshot,
    models: Models,
    progress: Progress = quiet,
    on_phase: Callable[[Phase], None] | None = None,
    endpoint: LanguageModelSettings | None = None,
) -> Cycle:
    """Reflect on a snapshot that has been reviewed. `on_phase` is called as each phase ends."""
    work = Reflection(snapshot, models, progress, LanguageModel(endpoint) if endpoint else None)
    phases: list[Phase] = []
    for name in PHASES:
        progress(f"Reflecting: {name}", len(phases), len(PHASES))
        phases.append(Phase(name, getattr(work, name)()))
        if on_phase:
            on_phase(phases[-1])
    return Cycle(
        snapshot, tuple(phases), tuple(work.offers.made), tuple(work.notes()), tuple(work.offers.deferred)
    )
