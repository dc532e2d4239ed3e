"""As `session`, for the server whose URL is in GARDEN_SERVED."""

import os
import sys
import time

from garden_app.tui.app import GardenApp
from garden_core.sharing.garden import SharedGarden

if __name__ == "__main__":
    url, now = os.environ.pop("GARDEN_SERVED"), sys.argv[1]
    error = GardenApp(lambda: SharedGarden(url, clock=(lambda: float(now)) if now else time.time)).run()
    sys.exit(f"garden: {error}" if error else 0)
