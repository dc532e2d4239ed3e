"""One module for each kind of memory folder."""

from garden_core.errors import GardenError
from garden_core.formats.base import Format, Listing
from garden_core.formats.claude_code import ClaudeCode
from garden_core.formats.native import Native
from garden_core.formats.openclaw import OpenClaw
from garden_core.formats.plain import Plain

# The first that recognises a folder reads it.
FORMATS: tuple[Format, ...] = (
    Native(),
    OpenClaw(),
    ClaudeCode(),
    Plain(),
)


def recognise(folder: Listing) -> Format:
    return next(format for format in FORMATS if format.recognises(folder))


def format_named(name: str) -> Format:
    for format in FORMATS:
        if format.name == name:
            return format
    raise GardenError(f"There is no format {name!r}. Choose from {', '.join(f.name for f in FORMATS)}.")
