"""The unit that everything else works on."""

from hashlib import blake2b
from typing import Literal

from msgspec import Struct

from garden_core.clock import DAY

# Where a memory's date comes from. The last two are guesses.
Dated = Literal["stated", "text", "file"]


class Memory(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """What a file says about one memory, plus the marks that a person gave it."""

    id: str
    file: str
    line: int
    """From 1. The text has one line for each line of the file from here on."""
    text: str
    unit: Literal["block", "section", "note"] = "block"
    title: str = ""
    """A note's own description."""
    context: tuple[str, ...] = ()
    """The headings, label or table header above it, outermost first."""
    names: tuple[str, ...] = ()
    """What links may call it, besides its id and its file."""

    created: float = 0.0
    dated: Dated = "file"
    core: bool = False
    priority: int = 1
    history: bool = False
    """Part of a dated log, whose text is annotated rather than cut."""
    shelved: bool = False
    """Lies in its format's place for faded memories."""
    retired: bool = False

    sector: str = ""
    speaker: str = ""
    self_authored: bool = False
    entity: str = ""
    topic: str = ""
    tags: tuple[str, ...] = ()
    valence: float = 0.0
    links: tuple[str, ...] = ()
    signature: str = ""
    recalls: tuple[float, ...] = ()
    verified: float | None = None
    pinned: bool = False
    formative: bool = False
    sources: tuple[str, ...] = ()
    """The ids that an insight or a promotion was derived from."""

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def was_recalled_on(self, moment: float) -> bool:
        """On that day, in UTC."""
        return any(time // DAY == moment // DAY for time in self.recalls)


class Problem(Struct, frozen=True):
    """A file that was skipped, and why."""

    file: str
    reason: str


def digest(*parts: str) -> str:
    """A short, stable name for some text."""
    return blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=6).hexdigest()
