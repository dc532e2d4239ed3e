"""What might be told for a prompt. A candidate stands alone, so its wording needs no garden."""

from dataclasses import dataclass
from typing import Literal

from garden_core.memory import Memory

Source = Literal["working", "semantic", "person", "motif", "historical"]


@dataclass(frozen=True)
class Rival:
    """A claim that contradicts one of a candidate's, while no person has chosen between them."""

    against: str
    """The candidate's own claim."""
    text: str
    memory: Memory
    whole: bool
    """Its memory says nothing else."""
    above: bool = False
    """The block has set the two side by side already."""


@dataclass(frozen=True)
class Candidate:
    memory: Memory | None
    """None for a person's `about` line."""
    text: str
    """What it says now."""
    source: Source
    score: float
    matches: bool = False
    """It bears on the prompt itself, so to serve it is to recall it."""
    fidelity: int | None = None
    """An index into FIDELITIES; None for what is quoted whole at any age."""
    title: str = ""
    person: str = ""
    rivals: tuple[Rival, ...] = ()
    loaded: bool = False
    """The agent has it in its prompt already."""
