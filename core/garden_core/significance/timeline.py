"""Before and after, for memories of which many state no date."""

from dataclasses import dataclass
from functools import cached_property

from garden_core.arrays import Flags, Floats, Ints
from garden_core.clock import DAY, ZONE_LEAD


@dataclass(frozen=True, eq=False)
class Timeline:
    created: Floats
    undated: Flags
    """Known only by a file time, and so both earlier and later than every other."""

    @cached_property
    def day(self) -> Ints:
        return (self.created // DAY).astype(int)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The first date and the last, of which there must be one."""
        return float(self.created[~self.undated].min()), float(self.created[~self.undated].max())

    def born(self, now: float) -> Flags:
        return self.undated | (self.created <= now + ZONE_LEAD)

    def age(self, now: float) -> Floats:
        """In days."""
        return ((now - self.created) / DAY).clip(0)
