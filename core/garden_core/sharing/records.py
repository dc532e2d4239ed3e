"""Shared memories as JSON-ready records, with the keys of a folder's own and their garden."""

from garden_core.records import Record, unscored_record
from garden_core.sharing.reading import SETTINGS, Shared
from garden_core.sharing.search import Found
from garden_core.significance.decay import STATES, state_of
from garden_core.significance.resonance import CLASSES, class_of


def shared_record(shared: Shared, now: float) -> Record:
    salience, resonance = shared.salience(now), shared.scores.resonance
    return unscored_record(shared.memory) | {
        "garden": shared.garden,
        "salience": round(salience, 6),
        "state": STATES[state_of(salience, SETTINGS.decay)],
        "weight": round(shared.scores.weight, 6),
        "resonance": round(resonance, 6),
        "class": CLASSES[class_of(resonance, SETTINGS.resonance)],
        "partial": False,
    }


def found_record(found: Found, now: float) -> Record:
    ranks = {"score": round(found.score, 4), "relevance": round(found.relevance, 4)}
    return shared_record(found.shared, now) | ranks
