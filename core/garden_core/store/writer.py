"""The one write path: journal first, then the files, and all of it undoable."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from garden_core.errors import Conflict, GardenError
from garden_core.formats import Format, recognise
from garden_core.formats.provenance import is_tracked
from garden_core.memory import Memory
from garden_core.places import STATE, locate
from garden_core.plan import Plan
from garden_core.store.disk import clear_litter, read_bytes, require_writable, write_patches
from garden_core.store.folder import Folder
from garden_core.store.ledger import FILE, Entry, Ledger
from garden_core.store.patch import Patch

_WAIT_SECONDS = 30
_MOVES = ("added", "retired", "restored")


@dataclass(frozen=True)
class Change:
    """A journal entry with what it did to each file."""

    entry: Entry
    patches: list[Patch]
    added: tuple[str, ...] = ()
    """The ids of the new memories."""


class Writer:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._root = ledger.root

    def apply(self, format: Format, plan: Plan, now: float) -> Change:
        from garden_core.store.draft import Draft  # only those who write should wait for it

        if not self._ledger.exists():  # a plan that cannot work must leave no trace in the folder
            self._require_writable(Draft(self._root, format, plan).patches())
        with self.turn(format):
            draft = Draft(self._root, format, plan)
            patches = draft.patches()
            self._require_writable(patches)
            id = self._ledger.begin(now, plan.summary, patches, draft.marks)
            entry = Entry(id, now, plan.summary, "done")
            try:
                self._write(format, patches, plan.summary)
                self._ledger.set_state(entry.id, "done")
            except BaseException:
                with suppress(GardenError, OSError):  # what cannot be done now, the next start does
                    self._take_back(format, patches, entry)
                    self._ledger.forget(entry.id)
                raise
        added = (mark.memory.id for mark in draft.marks if mark.memory and mark.kind == "added")
        return Change(entry, patches, tuple(added))

    def undo(self, format: Format, id: int | None = None) -> Change:
        """Take back an entry, or the latest that is still in force."""
        self._in_force(id)  # a refusal must leave no trace in the folder
        with self.turn(format):
            entry = self._in_force(id)
            self._require_no_successor(entry)
            # Every file is tried before any is touched.
            patches = list(self._reversals(format, entry))
            self._require_writable(patches)
            self._ledger.set_state(entry.id, "open", ask_back=[p.file for p in patches if p.handed_over])
            try:
                self._write(format, patches, f"Undo: {entry.summary}")
                self._ledger.set_state(entry.id, "undone")
            except BaseException:
                with suppress(GardenError, OSError):
                    self._take_back(format, patches, entry)
                    self._ledger.set_state(entry.id, "done")
                raise
        return Change(replace(entry, state="undone"), patches)

    def note_recalls(self, memories: Sequence[Memory], now: float) -> bool:
        """Whether any was new today, and was noted."""
        fresh = [memory for memory in memories if not memory.was_recalled_on(now)]
        return bool(fresh) and self._if_possible(lambda: self._ledger.note_recalls(now, fresh))

    def note_refusal(self, now: float, about: str, text: str, value: str) -> None:
        self._if_possible(lambda: self._ledger.note_refusal(now, about, text, value))

    def recover(self) -> None:
        """Take back a change that a crash left unfinished. If the lock is held, its writer is alive."""
        # A ledger that cannot be read is reported with the folder's problems, and stops every write.
        with suppress(GardenError):
            if self._ledger.entries("open"):
                folder = Folder(self._root)
                folder.scan()
                with self.turn(recognise(folder).at(folder), patience=0):
                    pass

    @contextmanager
    def turn(self, format: Format, patience: float = _WAIT_SECONDS) -> Iterator[None]:
        """Hold the folder's lock, which the system frees if this process dies, and the owner's."""
        from filelock import FileLock, Timeout

        require_writable(self._root, FILE)
        try:
            make_state_folder(self._root)
            with (
                FileLock(locate(self._root, f"{STATE}/lock"), timeout=patience),
                format.turn(self._root),
            ):
                self._ledger.check()
                for entry in self._ledger.entries("open"):
                    self._take_back(format, self._ledger.patches(entry.id), entry)
                    self._ledger.set_state(entry.id, "undone")
                self._ledger.settle_handovers()
                yield
        except Timeout as error:
            raise GardenError(
                "Another garden is changing this folder. Try again when it has finished."
            ) from error
        except OSError as error:
            raise GardenError(
                f"The change could not be written: {error}. Put that right and try again."
            ) from error

    def _if_possible(self, note: Callable[[], None]) -> bool:
        """A folder that is read-only or busy goes without what lies outside the journal."""
        with suppress(GardenError, OSError):
            require_writable(self._root, FILE)
            make_state_folder(self._root)
            note()
            return True
        return False

    def _in_force(self, id: int | None) -> Entry:
        for entry in self._ledger.entries():
            if entry.state == "done" and id in (None, entry.id):
                return entry
            if entry.id == id:
                raise GardenError(f"Entry {id} has been undone already.")
        if id is None:
            raise GardenError("There is nothing to undo.")
        raise GardenError(f"There is no entry {id}. `garden history` lists them.")

    def _require_no_successor(self, entry: Entry) -> None:
        """Undoing the addition of what was retired since, say, would leave half of each change."""
        moves = [mark for mark in self._ledger.deeds() if mark.kind in _MOVES]
        own = {(mark.memory, mark.text) for mark in moves if mark.entry == entry.id}
        for mark in reversed(moves):
            if (mark.entry or 0) > entry.id and (mark.memory, mark.text) in own:
                raise Conflict(f"Entry {mark.entry} has {mark.kind} the same memory since. Undo that first.")

    def _reversals(self, format: Format, entry: Entry) -> Iterator[Patch]:
        """An edit that the agent has yet to make is simply withdrawn; one that it made, it must take back."""
        from garden_core.store.undoing import reversal

        waiting = {patch.file for id, patch in self._ledger.pending() if id == entry.id}
        for patch in reversed(self._ledger.patches(entry.id)):
            if patch.file in waiting:
                continue
            if is_tracked(locate(self._root, patch.file)):
                yield replace(patch.reversed(), handed_over=True)
            elif back := reversal(self._root, format, replace(patch, handed_over=False)):
                yield back

    def _require_writable(self, patches: Sequence[Patch]) -> None:
        for patch in patches:
            if not patch.handed_over:
                require_writable(self._root, patch.file)

    def _write(self, format: Format, patches: Sequence[Patch], summary: str) -> None:
        ours = [patch for patch in patches if not patch.handed_over]
        write_patches(self._root, ours)
        for patch in ours:
            clear_litter(self._root, patch)
        format.publish(self._root, [patch.file for patch in ours], summary)

    def _take_back(self, format: Format, patches: Sequence[Patch], entry: Entry) -> None:
        """Reverse the patches that were written. One that another program has built on stays."""
        from garden_core.store.undoing import reversal

        ours = [patch for patch in reversed(patches) if not patch.handed_over]
        for patch in ours:
            clear_litter(self._root, patch)
            with suppress(Conflict):
                written = patch.share_in(read_bytes(self._root, patch.file)) >= 0.5
                if written and (back := reversal(self._root, format, patch)):
                    write_patches(self._root, [back])
            clear_litter(self._root, patch)
        with suppress(GardenError):  # this may be the very thing that failed
            format.publish(self._root, [patch.file for patch in ours], f"Take back: {entry.summary}")


def make_state_folder(root: Path) -> Path:
    """Memory folders get pushed to public repositories, so this one is private and ignored."""
    state = locate(root, STATE)
    state.mkdir(mode=0o700, exist_ok=True)
    ignore = locate(root, f"{STATE}/.gitignore")
    if not ignore.exists() or not ignore.stat().st_size:
        state.chmod(0o700)
        ignore.write_text("*\n")
    return state
