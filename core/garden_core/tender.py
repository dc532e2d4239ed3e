"""Scores and reviews a garden in a process of its own. Run as `python -m garden_core.tender FOLDER`."""

import sys

from garden_core.keeper import Keeper

if __name__ == "__main__":
    Keeper(sys.argv[1]).review()
