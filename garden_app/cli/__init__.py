"""The `garden` command. The engine is imported inside each command, so that help and errors are instant."""

import gc
import sys


def main() -> None:
    gc.set_threshold(400_000)  # imports and snapshots make many objects, and hardly any cycles
    if sys.argv[1:2] == ["hook"] and not {"--help", "-h"}.intersection(sys.argv):
        from garden_app.agent import hook

        hook.run(sys.argv[2:])
    from garden_app.cli.commands import run

    try:
        run()
    finally:
        gc.freeze()  # spares a last collection on the way out
