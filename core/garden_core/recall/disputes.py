"""The open contradictions, by memory."""

from collections import defaultdict
from functools import cached_property

from garden_core.memory import Memory
from garden_core.recall.candidates import Rival
from garden_core.recall.servable import Servable
from garden_core.review.findings import Claim
from garden_core.snapshot import Snapshot


class Disputes:
    def __init__(self, garden: Snapshot, servable: Servable) -> None:
        self._garden, self._servable = garden, servable

    def rivals(self, memory: Memory) -> tuple[Rival, ...]:
        return tuple(
            Rival(own.text, other.text, other.memory, other.whole)
            for own, other in self._claims.get(memory.id, ())
            if self._servable.text(other.memory)
        )

    @cached_property
    def _claims(self) -> dict[str, list[tuple[Claim, Claim]]]:
        """Each disputed claim, beside the newest wording of each side that opposes it."""
        claims: dict[str, list[tuple[Claim, Claim]]] = defaultdict(list)
        for item in self._garden.queue:
            for side in item.sides if item.kind == "contradiction" else ():
                for own in side:
                    claims[own.memory.id] += [(own, other[0]) for other in item.sides if other is not side]
        return claims
