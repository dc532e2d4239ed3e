"""The app of one page, on the folder or the server in GARDEN_SERVED. Run with a format and a time."""

import os
import sys
import time
from functools import partial

from garden_app.tui.app import GardenApp
from garden_core.sharing.opening import open_garden

if __name__ == "__main__":
    place, (format, now) = os.environ.pop("GARDEN_SERVED"), sys.argv[1:]
    clock = (lambda: float(now)) if now else time.time
    error = GardenApp(partial(open_garden, place, format=format or None, clock=clock, watched=True)).run()
    sys.exit(f"garden: {error}" if error else 0)
