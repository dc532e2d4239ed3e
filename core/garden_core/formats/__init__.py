"""One module for each kind of memory folder."""

from garden_core.errors import GardenError
from garden_core.formats.base import Format, Listing
from garden_core.formats.basic_memory import BasicMemory
from garden_core.formats.child1 import Child1
from garden_core.formats.claude_code import ClaudeCode
from garden_core.formats.cline import Cline
from garden_core.formats.graph import Graph
from garden_core.formats.hermes import Hermes
from garden_core.formats.letta import Letta
from garden_core.formats.native import Native
from garden_core.formats.openclaw import OpenClaw
from garden_core.formats.plain import Plain

__all__ = ["FORMATS", "Format", "format_named", "recognise"]

# The first that recognises a folder reads it.
FORMATS: tuple[Format, ...] = (
    Native(),
    Child1(),
    Letta(),
    Cline(),
    Hermes(),
    OpenClaw(),
    ClaudeCode(),
    Graph(),
    BasicMemory(),
    Plain(),
)


def recognise(folder: Listing) -> Format:
    return next(format for format in FORMATS if format.recognises(folder))


def format_named(name: str) -> Format:
    for format in FORMATS:
        if format.name == name:
            return format
    raise GardenError(f"There is no format {name!r}. Choose from {', '.join(f.name for f in FORMATS)}.")
