"""Narrow a garden by what is known of each memory. Typed as `class:resonant person:Ines`."""

import re
from collections.abc import Callable, Iterable
from operator import attrgetter

import numpy as np

from garden_core.arrays import Flags, Ints
from garden_core.clock import parse_time
from garden_core.errors import GardenError
from garden_core.significance.decay import STATES
from garden_core.significance.resonance import CLASSES
from garden_core.snapshot import LAYERS, Snapshot

Filter = tuple[str, str]

FACETS: dict[str, Callable[[Snapshot, int], Iterable[str]]] = {
    "class": lambda garden, row: [CLASSES[garden.classes[row]]] if garden.scored[row] else [],
    "state": lambda garden, row: [STATES[garden.decay.state[row]]],
    "layer": lambda garden, row: [garden.layer(row)],
    "person": lambda garden, row: [garden.speakers[row]],
    "entity": lambda garden, row: [garden.patterns.entity(row)],
    "topic": lambda garden, row: [garden.patterns.topic(row)],
    "motif": lambda garden, row: garden.planting.motifs(row),
    "file": lambda garden, row: [garden.memories[row].file],
}
DATES = ("since", "before")
CHOICES = {"class": CLASSES, "state": STATES, "layer": LAYERS}
_TYPED = re.compile(rf'(?<!\S)({"|".join((*FACETS, *DATES))}):(?:"([^"]*)"?|(\S*))')


def parse_query(typed: str) -> tuple[str, list[Filter]]:
    """The words to search for, and the filters among them."""
    filters = [(facet, quoted or bare) for facet, quoted, bare in _TYPED.findall(typed) if quoted or bare]
    return _TYPED.sub("", typed).strip(), filters


def write_filter(facet: str, value: str) -> str:
    return f'{facet}:"{value}"' if " " in value else f"{facet}:{value}"


def matching(garden: Snapshot, filters: Iterable[Filter]) -> Flags:
    """Values of one facet are alternatives; different facets must all hold."""
    by_facet: dict[str, Flags] = {}
    for facet, value in filters:
        by_facet[facet] = _matching(garden, facet, value) | by_facet.get(facet, False)
    return np.asarray(np.all([np.ones(len(garden.memories), bool), *by_facet.values()], axis=0))


def _matching(garden: Snapshot, facet: str, value: str) -> Flags:
    if facet in DATES:
        if "-" not in value or (time := parse_time(value)) is None:
            raise GardenError(f"{facet} takes a date such as 2026-03-14, not {value!r}.")
        created = garden.planting.timeline.created
        return created >= time if facet == "since" else created < time
    wanted = value.casefold()
    if wanted not in CHOICES.get(facet, (wanted,)):
        raise GardenError(f"{facet} is one of {', '.join(CHOICES[facet])}, not {value!r}.")
    if facet == "class":
        return np.asarray(garden.scored & (garden.classes == CLASSES.index(wanted)))
    if facet == "state":
        return np.asarray(garden.decay.state == STATES.index(wanted))
    if facet == "layer":
        return np.asarray(garden.layers == LAYERS.index(wanted))
    if facet == "motif":
        return garden.planting.carrying({value.lower(), wanted})
    if facet == "person":
        return _named(wanted, *garden.planting.voices)
    found = _named(wanted, *garden.corpus.table.values(facet, attrgetter(facet)))
    # Where none is stated, the entity is the speaker and the topic is the leading motif.
    unstated = garden.corpus.columns[facet] == 0
    if facet == "entity":
        found |= unstated & _matching(garden, "person", value)
    if facet == "topic":
        for row in np.flatnonzero(unstated & _matching(garden, "motif", value)).tolist():
            found[row] = garden.patterns.topic(row).casefold() == wanted
    return found


def _named(wanted: str, names: list[str], numbers: Ints) -> Flags:
    return np.array([name.casefold() == wanted for name in names], bool)[numbers]
