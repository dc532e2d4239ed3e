"""Open a folder or a server, whichever is named."""

import time
from pathlib import Path

from garden_core.clock import Clock
from garden_core.garden import Garden
from garden_core.places import existing_folder, real_path
from garden_core.sharing.address import is_url
from garden_core.store.corpus import read_user_settings


def open_garden(
    place: str | Path, *, format: str | None = None, clock: Clock = time.time, watched: bool = False
) -> Garden:
    """A folder for which the user's settings name a server draws on the gardens there for its context."""
    if is_url(str(place)):
        from garden_core.sharing.garden import SharedGarden

        return SharedGarden(str(place), clock=clock)
    root = existing_folder(place)
    for folder, sharing in read_user_settings().sharing.items():
        if real_path(folder) == root:
            from garden_core.sharing.member import Member

            return Member(root, sharing, format=format, clock=clock, watched=watched)
    return Garden(root, format=format, clock=clock, watched=watched)
