"""The app of one page. Run by the server as `python -m garden_app.browser.session FOLDER FORMAT TIME`."""

import sys
import time

from garden_app.tui.app import GardenApp
from garden_core.garden import Garden

if __name__ == "__main__":
    folder, format, now = sys.argv[1:]
    error = GardenApp(
        lambda: Garden(folder, format=format or None, clock=(lambda: float(now)) if now else time.time)
    ).run()
    sys.exit(f"garden: {error}" if error else 0)
