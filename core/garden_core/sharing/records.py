"""Shared memories as JSON-ready records, with the keys of a folder's own and their garden."""

import numpy as np

from garden_core.records import Record, retired_record
from garden_core.sharing.reading import SETTINGS, Shared
from garden_core.sharing.search import Found
from garden_core.significance.decay import STATES
from garden_core.significance.resonance import CLASSES


def shared_record(shared: Shared, now: float) -> Record:
    classes, states = SETTINGS.resonance, SETTINGS.decay
    salience, resonance = shared.salience(now), shared.scores.resonance
    return retired_record(shared.memory) | {
        "garden": shared.garden,
        "salience": round(salience, 6),
        "state": STATES[np.digitize(salience, [states.active, states.fading])],
        "weight": round(shared.scores.weight, 6),
        "resonance": round(resonance, 6),
        "class": CLASSES[np.digitize(resonance, [classes.humming, classes.resonant, classes.harmonic])],
        "partial": False,
    }


def found_record(found: Found, now: float) -> Record:
    ranks = {"score": round(found.score, 4), "relevance": round(found.relevance, 4)}
    return shared_record(found.shared, now) | ranks
