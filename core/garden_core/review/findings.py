"""What the finder hands to the queue."""

from dataclasses import dataclass
from typing import Literal

from garden_core.memory import Memory


@dataclass(frozen=True)
class Claim:
    """One statement of a memory: the part that a resolution may cut, strike through or replace."""

    memory: Memory
    start: int
    end: int
    """Offsets into the memory's text."""
    whole: bool
    """The memory says nothing else, so dropping the claim retires it."""

    @property
    def text(self) -> str:
        return self.memory.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.memory.line + self.memory.text.count("\n", 0, self.start)


@dataclass(frozen=True)
class Finding:
    """Claims that cannot all be true, or whole memories that say the same."""

    kind: Literal["contradiction", "duplicate"]
    claims: tuple[Claim, ...]
    """Two for a contradiction; all the copies for a duplicate."""
    confidence: float
    exact: bool = False
    """The duplicates are the same to the letter."""
