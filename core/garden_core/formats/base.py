"""What a format must know: which files are memory, how they split, and how they change."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Container, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Literal, Protocol

from msgspec import Struct

from garden_core.errors import GardenError
from garden_core.formats import editing
from garden_core.memory import Memory
from garden_core.places import STATE
from garden_core.plan import Add, Revise


class Listing(Protocol):
    """A folder to look at. Files are named by relative path, with `/`."""

    @property
    def files(self) -> Collection[str]: ...

    def has_folder(self, name: str) -> bool: ...

    def text(self, file: str) -> str:
        """The file's text, or "" if it is missing or unreadable."""

    def header(self, file: str) -> Container[str]:
        """The keys of the file's front matter."""


class Files(Protocol):
    """A folder to change. Nothing reaches the disk until the whole plan has been drafted."""

    def exists(self, file: str) -> bool: ...

    def lines(self, file: str) -> list[str]:
        """The file's lines with their endings, to change in place. Empty for a new file."""

    def delete(self, file: str) -> None: ...

    def move(self, file: str, to: str) -> None: ...


class Unloaded(Struct, frozen=True):
    """Lines that fall outside what the agent loads."""

    file: str
    first_line: int
    last_line: int
    excess: int = 0
    """How much too long the file is, in the agent's own measure."""


class IndexFault(Struct, frozen=True):
    """An index and a note that disagree."""

    kind: Literal["dead_pointer", "unlisted"]
    index: str
    note: str


class Format(ABC):
    name: str
    title: str
    core_file: str | None = "MEMORY.md"
    """The loaded file that grows with each insight or promotion."""
    wake_up_file = f"{STATE}/wake_up.md"
    echo_maps = f"{STATE}/echo_maps"
    has_shelf = False
    """Whether faded memories have a place of their own."""

    # Reading

    @abstractmethod
    def recognises(self, folder: Listing) -> bool: ...

    def at(self, folder: Listing) -> "Format":
        """The format as this folder lays it out, for an owner that allows more than one place."""
        return self

    def holds(self, file: str) -> bool:
        """Whether memories are read from this file."""
        return file.endswith(".md")

    @abstractmethod
    def read(self, file: str, text: str) -> list[Memory]:
        """Raises Unreadable if none of the text makes sense. Copies may share an id."""

    def read_appended(self, file: str, text: str, start: int) -> list[Memory] | None:
        """The memories of whole lines added at `start` to a sound file. None if it must all be read again."""
        return None

    def flaw(self, text: str, memories: Sequence[Memory]) -> str:
        """What is wrong with a file that could be read only in part."""
        return ""

    # What the agent never sees

    def unloaded(self, folder: Listing) -> list[Unloaded]:
        return []

    def core_room(self, folder: Listing) -> int | None:
        """How many more characters of the core file the agent would load; None if it has no limit."""
        return None

    def to_evict(self, gap: Unloaded, text: str, lightest: Sequence[Memory]) -> list[Memory]:
        """Which of these must leave an overlong file, whose text is given, for the rest to be loaded."""
        return []

    def index_faults(self, folder: Listing, memories: Sequence[Memory]) -> list[IndexFault]:
        return []

    def mend(self, fault: IndexFault, note: Memory | None) -> Revise:
        raise GardenError(f"{self.title} has no index to repair.")

    # Drafting a change

    @abstractmethod
    def add(self, files: Files, new: Add) -> str:
        """Write a new memory where the owner would, and return its file."""

    def rewrite(self, files: Files, memory: Memory, text: str) -> None:
        editing.rewrite(files.lines(memory.file), memory, text)

    def retire(self, files: Files, memory: Memory) -> None:
        editing.cut(files.lines(memory.file), memory.line - 1, memory.last_line)

    def revive(self, files: Files, memory: Memory, original: str) -> None:
        """Bring back a memory whose old place is gone. `original` is its file as it was, if that is known."""
        self.add(files, Add(memory.text, memory.created, entity=memory.entity, speaker=memory.speaker))

    def shelve(self, files: Files, memory: Memory) -> None:
        raise GardenError(f"{self.title} has no place for faded memories. Retire it instead.")

    def evict(self, files: Files, out_of: str, memories: Sequence[Memory]) -> None:
        raise GardenError(f"{self.title} has no place for what overflows {out_of}. Shorten it instead.")

    def reindex(self, files: Files, changed: Sequence[str]) -> None:
        """Bring the owner's index up to date, once a plan has made, changed or deleted these files."""
        return

    def admit(self, file: str, before: str, after: str) -> None:
        """Raise if the owner would refuse this change."""
        return

    # Writing it

    def turn(self, root: Path) -> AbstractContextManager[None]:
        """Keeps the owner's own writers waiting."""
        return nullcontext()

    def publish(self, root: Path, files: Sequence[str], summary: str) -> None:
        """Whatever else it takes for written files to count. Doing it twice does no harm."""
        return
