"""The `garden` command. The engine is imported inside each command, so that help and errors are instant."""

import atexit
import gc
import sys


def main() -> None:
    gc.set_threshold(400_000)  # imports and snapshots make many objects, and hardly any cycles
    atexit.register(gc.freeze)  # which spares a last collection
    arguments = sys.argv[1:]
    command = next((word for word in arguments if not word.startswith("-")), "")
    if command == "hook" and not {"--help", "-h"}.intersection(arguments):
        from garden_app.agent import hook

        arguments.remove(command)
        hook.run(arguments)
    try:
        from garden_app.cli.commands import run

        run()
    except KeyboardInterrupt:
        sys.exit(130)
