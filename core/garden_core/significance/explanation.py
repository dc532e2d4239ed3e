"""Why a memory scores as it does, in numbers and in words."""

from dataclasses import dataclass

import numpy as np

from garden_core.arrays import Floats
from garden_core.clock import DAY
from garden_core.prose import counted
from garden_core.significance.decay import days_until, salience, trust_factor
from garden_core.significance.standing import Standing


@dataclass(frozen=True)
class Part:
    name: str
    value: float
    why: str


def weight_parts(standing: Standing, row: int) -> list[Part]:
    """Empty until the memory has been scored."""
    web, scores, node = standing.web, standing.scores, standing.planting.node[row]
    if web is None or scores is None or not standing.scored[row]:
        return []
    new = web.novelty
    kin = {other for edges in (web.kin, web.kin.reversed) for other, _ in edges.out_of(node)}
    links = len(web.links.out_of(node)) + len(web.links.reversed.out_of(node))
    returns = f"came back, worth {scores.returns[node]:.1f} spaced returns"
    parts = f"distance {new.distance[node]:.2f}, new words {new.new_concepts[node]:.2f}"
    return [
        Part("novelty", float(new.total[node]), f"{parts}, bridging {new.bridging[node]:.2f}"),
        Part("recall", float(scores.recall[node]), returns if scores.returns[node] else "has not come back"),
        Part("connectivity", float(scores.connectivity[node]), f"{len(kin)} kin, {counted(links, 'link')}"),
    ]


def resonance_parts(standing: Standing, row: int) -> list[Part]:
    """The four signals, and how it resonated on arrival. Empty until the memory has been scored."""
    scores, node = standing.scores, standing.planting.node[row]
    axes = sorted(weight_parts(standing, row), key=lambda part: part.value)
    if scores is None or not axes:
        return []
    following = f"following {scores.followers[node]:.1f}, usual at its age {scores.peer_followers[node]:.1f}"
    return [
        Part("convergence", float(scores.convergence[node]), f"all three together; {axes[0].name} is lowest"),
        Part(
            "cascade",
            float(scores.cascade[node]),
            f"followers of followers {scores.second_followers[node]:.1f}",
        ),
        Part("harmony", float(scores.harmony[node]), "high on two that seldom go together"),
        Part("gravity", float(scores.gravity[node]), following),
        Part("on arrival", float(scores.arrival[node]), "new, and an echo of weighty memories"),
    ]


def decay_parts(standing: Standing, row: int) -> list[Part]:
    """Every factor of its rate; those that do not apply are 1."""
    decay, speaker = standing.decay, standing.speakers[row]
    why = {
        "trust": f"{speaker or 'no known speaker'}, trusted at {decay.trust[row]:.2f}",
        "self_authored": "the agent chose to keep it",
        "significant_motif": "it carries a significant motif",
        "formative": "it was formative",
        "weight": f"it weighs {decay.weight[row]:.2f}",
        "returns": f"{decay.returns[row]:.1f} spaced returns",
    }
    return [Part(name, float(factor[row]), why[name]) for name, factor in decay.factors.items()]


def reaches(standing: Standing, row: int, level: float) -> float | None:
    """When its salience falls to this level at today's rate; None if not within a century."""
    decay = standing.decay
    days = days_until(level, float(decay.rate[row]), decay.settings) if decay.rate[row] else np.inf
    return float(decay.since[row] + days * DAY) if days < 36_500 else None


def curve(standing: Standing, row: int, times: Floats, trust: float | None = None) -> Floats:
    """Its salience at each time, at today's rate, or at the rate that another trust would give."""
    decay, memory = standing.decay, standing.corpus.memories[row]
    rate = float(decay.rate[row])
    if trust is not None:
        rate *= float(trust_factor(np.array(trust), decay.settings) / decay.factors["trust"][row])
    starts = np.array(
        [memory.created, *sorted(t for t in memory.recalls if memory.created < t <= standing.now)]
    )
    latest = starts[(np.searchsorted(starts, times, side="right") - 1).clip(0)]
    return salience(rate, (times - latest) / DAY, decay.settings)
