"""How fast each memory fades, and how far it has."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from garden_core.arrays import Flags, Floats, Ints
from garden_core.clock import DAY
from garden_core.settings import DecaySettings

STATES = ("active", "fading", "trace")


def trust_factor(trust: Floats, settings: DecaySettings) -> Floats:
    tiers = [trust > settings.flamebond, trust > settings.trusted]
    return np.select(tiers, [settings.flamebond_factor, settings.trusted_factor], 1.0)


def salience(rate: Floats | float, days: Floats, settings: DecaySettings) -> Floats:
    return np.asarray(settings.floor + (1 - settings.floor) * np.exp(-rate * days.clip(0)))


def state_of(salience: Floats | float, settings: DecaySettings) -> Ints:
    """An index into STATES."""
    return np.asarray(np.digitize(salience, [settings.active, settings.fading]))


def days_until(level: float, rate: float, settings: DecaySettings) -> float:
    """How long salience takes to fall from 1 to this level."""
    return float(np.log((1 - settings.floor) / (level - settings.floor)) / rate)


@dataclass(frozen=True, eq=False)
class Decay:
    """One value for each memory."""

    settings: DecaySettings
    now: float
    since: Floats
    """When it was made or last recalled."""
    lasting: Flags
    """Pinned and core memories do not fade."""
    trust: Floats
    self_authored: Flags
    significant: Flags
    formative: Flags
    weight: Floats
    returns: Floats

    @cached_property
    def factors(self) -> dict[str, Floats]:
        settings = self.settings
        return {
            "trust": trust_factor(self.trust, settings),
            "self_authored": np.where(self.self_authored, settings.self_authored_factor, 1.0),
            "significant_motif": np.where(self.significant, settings.significant_factor, 1.0),
            "formative": np.where(self.formative, 1 - (1 - settings.formative_factor) * self.weight, 1.0),
            "weight": settings.weight_base ** (1 - 2 * self.weight),
            "returns": 1 / np.sqrt(1 + self.returns),
        }

    @cached_property
    def rate(self) -> Floats:
        """A day."""
        return np.where(self.lasting, 0.0, self.settings.rate * np.prod(list(self.factors.values()), axis=0))

    @cached_property
    def salience(self) -> Floats:
        return salience(self.rate, (self.now - self.since) / DAY, self.settings)

    @cached_property
    def state(self) -> Ints:
        return state_of(self.salience, self.settings)
