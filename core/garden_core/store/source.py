"""Reads a folder again and again, in this run and the next. A changed file costs that file's parsing."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event

import msgspec
import numpy as np
from msgspec import Struct

from garden_core.arrays import Ints
from garden_core.errors import GardenError
from garden_core.formats import FORMATS, Format, recognise
from garden_core.memory import Memory, Problem
from garden_core.places import locate
from garden_core.settings import Settings
from garden_core.store import ledger
from garden_core.store.census import graves_in, living_and_retired
from garden_core.store.columns import Columns, Lens
from garden_core.store.corpus import SETTINGS_FILE, Corpus, read_settings
from garden_core.store.folder import Folder, Stamp
from garden_core.store.ledger import Ledger
from garden_core.store.marks import Marks
from garden_core.store.people import People, read_people
from garden_core.store.reader import Print, Reader
from garden_core.store.shelf import Shelf
from garden_core.store.table import Table

_SHELVED = "reading"
_VAST = 5_000
_NO_MARKS = Marks((), {})
_LISTED = ("files", "folders", "links", "unsettled", "header_keys", "problems")
"""What a folder knows from its last look."""


class _Read(Struct):
    """The bulk of a reading, which msgspec loads many times faster than pickle."""

    files: dict[str, Stamp]
    folders: set[str]
    links: dict[str, str]
    unsettled: set[str]
    header_keys: dict[str, tuple[str, ...]]
    problems: list[Problem]
    flaws: dict[str, str]
    prints: dict[str, Print]
    memories: tuple[Memory, ...]


@dataclass(frozen=True)
class _Reading:
    read: Ints
    columns: Columns
    lens: Lens
    format: Format
    recognised: Format | None


class Source:
    def __init__(self, root: Path, format: Format | None) -> None:
        self.ledger = Ledger(root)
        self._folder, self._shelf = Folder(root), Shelf(root)
        self._chosen_format = format
        self._recognised: Format | None = None
        self._settings = self._read_settings()
        self._reader = self._shelved_reader()
        self._unshelved, self._era = False, self._shelf.era()
        self._marks: tuple[Stamp | None, Marks] = None, _NO_MARKS
        """With the stamp of the ledger that they were read from, if that can be relied on."""
        self._last: tuple[Table, Marks, Corpus] | None = None
        """What the files and the ledger said at the last look, and the corpus made of it."""

    @property
    def is_vast(self) -> bool:
        """Whether looking at every file takes long enough to notice."""
        return len(self._folder.files) > _VAST

    def changes(self, stop: Event) -> Iterator[set[str] | None]:
        from garden_core.store.watcher import watch

        return watch(self._folder.root, stop, self._folder.is_linked_to)

    def read(self, now: float, suspects: Iterable[str] | None = None) -> Corpus:
        """Look at these paths, or at all. If nothing is new, it gives the same corpus as before."""
        folder = self._folder
        people, problems = read_people(folder.root)
        try:
            self._settings = self._read_settings()
        except GardenError as error:
            problems.append(Problem(SETTINGS_FILE, str(error)))
        changed = folder.scan(suspects if self._reader else None)
        try:
            reader = self._read_files(changed, people)
        except BaseException:
            self._reader = None  # it is half updated, so the next look starts afresh
            raise
        found = reader.as_of(now)
        try:
            marks, pending = self._read_marks(), tuple(self.ledger.pending())
            table, retired = self._marked(found, marks)
        except GardenError as error:
            marks, pending = _NO_MARKS, ()
            table, retired = self._marked(found, marks)
            problems.append(Problem(ledger.FILE, str(error).replace(ledger.FILE, "it", 1)))
        corpus = Corpus(
            root=folder.root,
            format=reader.format,
            settings=self._settings,
            table=table,
            retired=retired,
            people=people,
            problems=(
                *(Problem(*flaw) for flaw in sorted(reader.flaws.items())),
                *folder.problems,
                *problems,
            ),
            unloaded=tuple(reader.format.unloaded(folder)),
            core_room=reader.format.core_room(folder),
            marks=marks.deeds,
            pending=pending,
            find_index_faults=partial(reader.format.index_faults, copy(folder), found.memories),
        )
        last = self._last[2] if self._last else None
        if last and corpus == last and (not changed or corpus.index_faults == last.index_faults):
            corpus = last
        self._last = found, marks, corpus
        return corpus

    def shelve(self, era: bytes) -> None:
        """Keep what has been read in this era of the shelf, so that the next run reads only what changed."""
        if (reader := self._reader) and (self._unshelved or era != self._era):
            table, listed = reader.table, {name: getattr(self._folder, name) for name in _LISTED}
            read = _Read(**listed, flaws=reader.flaws, prints=reader.prints, memories=table.memories)
            packed = np.frombuffer(msgspec.msgpack.encode(read), np.uint8)
            lens = replace(table.lens, people=People(table.lens.people.everyone))
            reading = _Reading(packed, table.columns, lens, reader.format, self._recognised)
            self._shelf.put(_SHELVED, reading, era)
            self._unshelved, self._era = False, era

    def _shelved_reader(self) -> Reader | None:
        kept: _Reading | None = self._shelf.take_new(_SHELVED)
        if kept is None:
            return None
        try:
            read = msgspec.msgpack.decode(kept.read.data, type=_Read)
        except (msgspec.DecodeError, UnicodeError):
            return None
        for name in _LISTED:
            setattr(self._folder, name, getattr(read, name))
        reader = Reader(self._folder, kept.format, Table(read.memories, kept.columns, kept.lens))
        reader.flaws, reader.prints, self._recognised = read.flaws, read.prints, kept.recognised
        return reader

    def _read_files(self, changed: set[str], people: People) -> Reader:
        folder, reader = self._folder, self._reader
        lens = Lens.of(people, self._settings)
        if changed:
            self._recognised = None
        format = (self._chosen_format or self._recognise()).at(folder)
        # Formats that have no state are told apart by name, as one may have come from the shelf.
        if reader is None or (reader.format.name, vars(reader.format)) != (format.name, vars(format)):
            reader, changed = Reader(folder, format, Table.of([], lens)), set(folder.files)
        before = reader.table
        reader.look_through(lens)
        reader.read(changed)
        self._reader = reader
        self._unshelved |= bool(changed) or reader.table is not before
        return reader

    def _read_marks(self) -> Marks:
        """A year of recalls is too many to read at each look."""
        if not self.ledger.exists():
            return _NO_MARKS
        started, stamp, path = time.time_ns(), None, self._folder.root / ledger.FILE
        with suppress(OSError):
            if not Path(f"{path}-wal").exists():  # another program's commits would lie there
                stamp = Stamp.of(path.stat())
        if stamp is None or stamp != self._marks[0]:
            marks = Marks(tuple(self.ledger.deeds()), self.ledger.recalls())
            self._marks = stamp if stamp and stamp.is_settled(started) else None, marks
        return self._marks[1]

    def _marked(self, found: Table, marks: Marks) -> tuple[Table, tuple[Memory, ...]]:
        if self._last and self._last[:2] == (found, marks):
            return self._last[2].table, self._last[2].retired
        living, retired = living_and_retired(found, graves_in(marks.deeds))
        return marks.laid_over(living, retired), tuple(retired)

    def _recognise(self) -> Format:
        """A folder whose notes have all been retired has lost its signs, but not its owner."""
        format = self._recognised = self._recognised or recognise(self._folder)
        if format.name == FORMATS[-1].name:
            with suppress(GardenError):
                graves = graves_in(self._read_marks().deeds)
                notes = (grave for grave in graves if grave.memory.unit == "note")
                return next((grave.owner(format) for grave in notes), format)
        return format

    def _read_settings(self) -> Settings:
        return read_settings(Settings, locate(self._folder.root, SETTINGS_FILE))
