"""Decide on a fragment, with reasons, and write it if it is to be kept."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from garden_core.authoring.arrival import Arrival, arrive, carried
from garden_core.authoring.fragment import Fragment
from garden_core.authoring.gates import IDENTITY, SILENCE, SILENCE_CHOSEN, is_about_identity, open_gates
from garden_core.authoring.knowing import exact_copy, said_already
from garden_core.authoring.verdict import Verdict
from garden_core.clock import iso
from garden_core.curation import actions
from garden_core.meaning.models import Models
from garden_core.memory import Memory, digest
from garden_core.plan import Add, Authorship, Mark, Plan, Revise
from garden_core.prose import counted, has_words, quoted, redact, shorten
from garden_core.recall.chatter import REACTION, chatter
from garden_core.recall.decisions import Decision, kept_decisions
from garden_core.recall.manifest import manifest_file, revised_manifest
from garden_core.recall.quoting import inline
from garden_core.recall.servable import Servable
from garden_core.snapshot import Snapshot
from garden_core.store.draft import Draft

_MOST_MOTIFS = 5
_NAMING_MOTIFS = 3
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")


def judge(garden: Snapshot, models: Models, fragment: Fragment) -> Verdict:
    corpus, settings = garden.corpus, garden.corpus.settings.authoring
    gates = open_gates(fragment, corpus)
    names = frozenset(
        name.lower() for name in (fragment.speaker, *(p.name for p in corpus.people.everyone)) if name
    )
    type, subject, text = _substance(fragment, gates, names)
    opened = [f"The {_spoken(gate)} gate is open: {why}." for gate, why in gates.items() if gate != IDENTITY]
    found = Authorship(type=type, reasons=(), gates=tuple(gates))

    def declined(*reasons: str, known: Memory | None = None) -> Verdict:
        return Verdict(text, msgspec.structs.replace(found, reasons=reasons), known=known)

    if kind := chatter(subject, names):
        return declined(f"It is {kind}, with nothing to remember.")
    if known := exact_copy(corpus, text):
        return declined(_known(known), known=known)
    arrival = arrive(garden, models, subject, fragment.active_desires, fragment.valence)
    established = carried(_established(garden), subject)
    found = _described(garden, found, arrival, text, [*["identity"] * (IDENTITY in gates), *established])
    if subject == text and (known := said_already(garden, models, subject, arrival.nearest)):
        return declined(_known(known), known=known)

    resonance = f"Its resonance on arrival is {arrival.resonance:.2f}"
    grounds = []
    if arrival.resonance > settings.resonance:
        grounds.append(f"{resonance}, above {settings.resonance:g}: {_draws(arrival)}.")
    if IDENTITY in gates:
        grounds.append(f"The identity gate is open: {gates[IDENTITY]}.")
    listed = f" ({', '.join(established)})" if established else ""
    motifs = counted(len(established), "established motif") + listed
    if len(established) >= settings.least_motifs:
        grounds.append(f"It carries {motifs}.")
    if not grounds:
        shut = "It is about who the agent is, but symbolic_permissions.memory_authoring is off."
        return declined(
            f"{resonance}, not above {settings.resonance:g}: {_draws(arrival)}.",
            f"It carries {motifs}, and needs {settings.least_motifs}.",
            *[shut] * is_about_identity(fragment),
            *opened,
        )
    chain = [garden.memories[garden.row(id)] for id in found.chain]
    cascade = chain if fragment.dream and arrival.resonance > settings.cascade else []
    if cascade:
        grounds.append(
            f"The dream cascades: its echo chain of {counted(len(cascade), 'memory')} is recalled."
        )
    why = "it is about who I am" if IDENTITY in gates else _draws(arrival, briefly=True)
    found = msgspec.structs.replace(found, reasons=(*grounds, *opened), depth=_depth(found.motifs, why))
    plan = actions.add(
        text, garden.now, tags=found.motifs, valence=fragment.valence, speaker=fragment.speaker
    )
    return Verdict(text, found, _authored(garden, plan, found, cascade))


def by_choice(garden: Snapshot, text: str, why: str = "", **fields: Any) -> Verdict:
    """What the agent asks outright to keep is refused only if the garden has those very words."""
    plan = actions.add(text, garden.now, **fields)
    why = shorten(_cleaned(why), 300).rstrip(".")
    if known := exact_copy(garden.corpus, text):
        return Verdict(text, Authorship(type="note", reasons=(_known(known),)), known=known)
    tags = next(step.tags for step in plan.steps if isinstance(step, Add))
    reason = f"The agent chose to keep it{': ' * bool(why)}{why}."
    found = Authorship(type="note", reasons=(reason,), motifs=tags, depth=why, signature=digest(text))
    return Verdict(text, found, _authored(garden, plan, found))


def _substance(fragment: Fragment, gates: Collection[str], names: frozenset[str]) -> tuple[str, str, str]:
    """Its type, the words that are weighed, and the text that would be kept.

    A chosen silence or a bare "Congratulations!" says nothing alone, so it goes with what it answered.
    """
    said, prompt = _cleaned(fragment.said), shorten(_cleaned(fragment.prompt), 300)
    if fragment.dream:
        return "dream", said, said
    if SILENCE_CHOSEN in gates and has_words(prompt):
        return "silence", prompt, f"{SILENCE} Chose silence in answer to: {prompt}"
    if has_words(prompt) and chatter(said, names) == REACTION:
        speaker = inline(fragment.speaker) or "Someone"
        return "exchange", prompt, f"{speaker} said: “{prompt}” I answered: {said}"
    return "identity" if IDENTITY in gates else "exchange", said, said


def _authored(garden: Snapshot, plan: Plan, authorship: Authorship, cascade: Sequence[Memory] = ()) -> Plan:
    """One undoable step: the memory, the recalls of its cascade, and the manifest."""
    corpus, now = garden.corpus, garden.now
    [new] = (replace(step, authorship=authorship) for step in plan.steps if isinstance(step, Add))
    marks = Draft(corpus.root, corpus.format, Plan("", (new,))).marks
    [memory] = (mark.memory for mark in marks if mark.kind == "authored")
    decisions = [*kept_decisions(corpus), Decision(now, "kept", new.text, authorship, memory)]
    recalls = (Mark("recall", echoed, iso(now)) for echoed in cascade if not echoed.was_recalled_on(now))
    manifest = Revise(manifest_file(corpus.format), partial(revised_manifest, corpus, decisions))
    return Plan(f"Remember {quoted(new.text, 60)}", (new, *recalls, manifest))


def _described(
    garden: Snapshot, found: Authorship, arrival: Arrival, text: str, first: list[str]
) -> Authorship:
    servable = Servable(garden.corpus)

    def ids(rows: Sequence[int]) -> tuple[str, ...]:
        return tuple(garden.memories[row].id for row in rows if servable.text(garden.memories[row]))

    subjects = (motif for motif in (*first, *arrival.motifs) if not garden.corpus.people.get(motif))
    motifs = tuple(dict.fromkeys(subjects))[:_MOST_MOTIFS]
    # Memories with one signature are linked, so it passes along an echo and is otherwise unique.
    inherited = (garden.memories[row].signature for row in arrival.echoes)
    own = "-".join([*motifs[:2], digest(text)[:6]]).replace(" ", "-")
    return msgspec.structs.replace(
        found,
        resonance=round(arrival.resonance, 4),
        signals=arrival.signals,
        motifs=motifs,
        echoes=ids(arrival.echoes),
        chain=ids(garden.patterns.chain(arrival.echoes[0]).rows if arrival.echoes else ()),
        signature=next(filter(None, inherited), own),
    )


def _established(garden: Snapshot) -> Iterator[str]:
    settings = garden.corpus.settings
    yield from (*settings.authoring.motifs, *settings.decay.significant_motifs)
    for group in garden.patterns.constellations:
        yield from group.about[:_NAMING_MOTIFS]


def _draws(arrival: Arrival, *, briefly: bool = False) -> str:
    """In words, what drew it in. Briefly, it names no desire: that would be kept in the memory's text."""
    signals = arrival.signals
    desire = "an active desire" if briefly else f"the desire {quoted(arrival.desire, 50)}"
    draws = {
        "bridging": "joins memories that lay apart",
        "echoes": f"echoes {counted(len(arrival.echoes), 'memory')}",
        "desires": f"is near {desire}",
        "valence": "is strongly felt" if signals["valence"] >= 0.6 else "has some feeling",
    }
    felt = [words for name, words in draws.items() if signals[name] >= 0.3]
    *others, last = ["is new" if signals["novelty"] >= 0.7 else "is close to what is known", *felt]
    if not others:
        return f"it {last}" + (" and returns to known themes" if briefly else ", and little draws it in")
    return f"it {', '.join(others)} and {last}"


def _depth(motifs: Sequence[str], why: str) -> str:
    return f"Motifs: {', '.join(motifs)}. " * bool(motifs) + f"Kept because {why}."


def _known(memory: Memory) -> str:
    if memory.retired:
        return f"A person retired these very words ({memory.id}), and only a person can restore them."
    return f"It is already known: see {memory.id} in {memory.file}."


def _cleaned(text: str) -> str:
    """Nobody asked for a secret in an exchange to be written down."""
    return redact(_CONTROL.sub("", text)).strip()


def _spoken(gate: str) -> str:
    return gate.replace("_", " ")
