"""The one write path: journal first, then the files, and all of it undoable."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from garden_core.errors import GardenError
from garden_core.formats import Format
from garden_core.places import STATE
from garden_core.plan import Plan
from garden_core.store.disk import read_bytes, require_writable, write_patches
from garden_core.store.draft import Draft
from garden_core.store.folder import locate
from garden_core.store.ledger import FILE, Entry, Ledger
from garden_core.store.patch import Patch

_WAIT_SECONDS = 30


@dataclass(frozen=True)
class Change:
    """A journal entry with what it did to each file."""

    entry: Entry
    patches: list[Patch]


class Writer:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._root = ledger.root

    def apply(self, format: Format, plan: Plan, now: float) -> Change:
        # Drafted once outside the lock, so that a plan that cannot work leaves no trace in the folder.
        for patch in Draft(self._root, format, plan).patches():
            require_writable(self._root, patch.file)
        with self._turn():
            draft = Draft(self._root, format, plan)
            patches = draft.patches()
            entry = self._ledger.begin(now, plan.summary, patches, draft.marks)
            try:
                write_patches(self._root, [patch for patch in patches if not patch.handed_over])
            except BaseException:
                self._take_back(entry)
                raise
            self._ledger.set_state(entry, "done")
        return Change(Entry(entry, now, plan.summary, "done"), patches)

    def undo(self) -> Change:
        """Take back the latest change that is still in force."""
        self._latest()
        with self._turn():
            entry = self._latest()
            patches = self._ledger.patches(entry.id)
            # Every file is tried before any is touched.
            for patch in _reversals(patches):
                require_writable(self._root, patch.file)
                patch.onto(read_bytes(self._root, patch.file))
            self._ledger.set_state(entry.id, "open")
            write_patches(self._root, _reversals(patches))
            self._ledger.set_state(entry.id, "undone")
        return Change(replace(entry, state="undone"), _reversals(patches))

    def recover(self) -> None:
        """Take back a change that a crash left unfinished."""
        # A ledger that cannot be read is reported with the folder's problems, and stops every write.
        with suppress(GardenError):
            if any(entry.state == "open" for entry in self._ledger.entries()):
                with self._turn():
                    pass

    def _latest(self) -> Entry:
        for entry in self._ledger.entries():
            if entry.state == "done":
                return entry
        raise GardenError("There is nothing to undo.")

    def _take_back(self, entry: int) -> None:
        written = [p for p in self._ledger.patches(entry) if p.shows_in(read_bytes(self._root, p.file))]
        write_patches(self._root, _reversals(written))
        self._ledger.set_state(entry, "undone")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Hold the folder's lock, which the system frees if this process dies."""
        require_writable(self._root, FILE)
        try:
            with FileLock(make_state_folder(self._root) / "lock", timeout=_WAIT_SECONDS):
                for entry in self._ledger.entries():
                    if entry.state == "open":
                        self._take_back(entry.id)
                yield
        except Timeout as error:
            raise GardenError(
                "Another garden is changing this folder. Try again when it has finished."
            ) from error
        except OSError as error:
            raise GardenError(
                f"The change could not be written: {error}. Put that right and try again."
            ) from error


def make_state_folder(root: Path) -> Path:
    """Memory folders get pushed to public repositories, so this one is private and ignored."""
    state = locate(root, STATE)
    state.mkdir(mode=0o700, exist_ok=True)
    if not (ignore := locate(root, f"{STATE}/.gitignore")).exists():
        state.chmod(0o700)
        ignore.write_text("*\n")
    return state


def _reversals(patches: list[Patch]) -> list[Patch]:
    return [patch.reversed() for patch in reversed(patches) if not patch.handed_over]
