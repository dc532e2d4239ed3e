"""Erase a retired memory from the ledger, including every copy of a file in the journal that held it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import msgspec
from rapidfuzz import fuzz

from garden_core.formats.child1 import MANIFEST
from garden_core.formats.editing import split_lines
from garden_core.formats.provenance import is_tracked
from garden_core.memory import Memory
from garden_core.places import STATE, locate
from garden_core.store.census import Grave, graves_in
from garden_core.store.corpus import Corpus
from garden_core.store.disk import require_writable, write_patches
from garden_core.store.ledger import Ledger, StoredMark
from garden_core.store.marks import SMALL_EDIT
from garden_core.store.patch import Patch
from garden_core.store.traces import Traces, may_repeat, quotations, without_lines
from garden_core.store.workspace import Workspace


class Purge:
    def __init__(self, ledger: Ledger, corpus: Corpus, memory: Memory) -> None:
        self._ledger, self._memory = ledger, memory
        marks = ledger.marks(in_force=False)
        grave = next((g for g in graves_in(ledger.deeds()) if g.memory.text == memory.text), None)
        self._format = grave.owner(corpus.format) if grave else corpus.format
        self.wordings = _wordings(memory, marks)
        self._homes = {memory.file, *(mark.file for mark in marks if mark.text in self.wordings)}
        others = [other for other in (*corpus.memories, *corpus.retired) if other.id != memory.id]
        self._others = {(other.file, other.text) for other in others}
        # What another memory says too, and what it used to say, is not this one's to take away.
        self._others |= {
            (m.file, m.text) for m in marks if m.kind == "rewritten" and m.text not in self.wordings
        }
        self._other_ids = {other.id for other in others}
        self._recalled_as = {memory.id}
        self._pages = {self._format.wake_up_file, corpus.format.wake_up_file}
        self._traces = Traces([memory], self.wordings)
        derived = [*(m.text for m in others if m.sources), *(m.text for m in marks if m.kind == "source")]
        quoting = {
            line for t in derived for line, said in quotations(t).items() if self._traces.include(said)
        }
        self._unquoted = partial(without_lines, doomed=quoting)
        self._insights = {m.file for m in others if m.sources and self._unquoted(m.text) != m.text}

    def run(self) -> None:
        root, memory, traces = self._ledger.root, self._memory, self._traces
        files = Workspace(root)
        notes = self._format.read(memory.file, files.text(memory.file)) if memory.unit == "note" else ()
        if any(note.retired for note in notes):
            files.put(memory.file, None)
        reports = (path.relative_to(root).as_posix() for path in root.glob(f"{STATE}/reports/*.md"))
        for file in {*self._pages, *reports}:
            _revise(files, file, traces.out_of_page)
        for file in (f"{STATE}/{MANIFEST}", MANIFEST, f"memory/{MANIFEST}"):
            _revise(files, file, traces.out_of_manifest)
        for file in self._insights:
            if not is_tracked(locate(root, file)):  # OpenClaw would distrust it
                _revise(files, file, self._unquoted)
        doomed = files.patches()
        for patch in doomed:
            require_writable(root, patch.file)
        summary = partial(traces.out_of_summary, instead="a purged memory")
        self._ledger.rewrite(summary, self._patch, self._mark)
        write_patches(root, doomed)

    def _mark(self, mark: StoredMark) -> StoredMark | None:
        if mark.kind == "link" and mark.value == self._memory.id:
            return None
        if mark.kind == "declined":
            repeats = self._traces.are_in(mark.text) or may_repeat(mark.text, self.wordings)
            return None if repeats or mark.memory == self._memory.id else mark
        # A recall may hold a wording from before another program's edit, or none.
        if mark.kind in ("recall", "authored") and mark.memory not in self._other_ids:
            then = Memory(id=mark.memory, file=mark.file, line=1, text=mark.text, unit=self._memory.unit)
            if mark.memory in self._recalled_as or (mark.text and self._is_it(then)):
                self._recalled_as.add(mark.memory)
                return None
        if mark.text not in self.wordings or mark.memory in self._other_ids:
            return self._unquoting(mark)
        # What was derived from a superseded memory stays withheld.
        return msgspec.structs.replace(mark, text="") if mark.kind == "superseded" else None

    def _unquoting(self, mark: StoredMark) -> StoredMark:
        """The marks of an insight keep its text, as the file now has it."""
        unquoted, value = self._unquoted, mark.value
        if mark.kind == "retired":
            grave = msgspec.json.decode(value, type=Grave)
            buried = msgspec.structs.replace(grave.memory, text=unquoted(grave.memory.text))
            value = msgspec.json.encode(msgspec.structs.replace(grave, memory=buried)).decode()
        return msgspec.structs.replace(mark, text=unquoted(mark.text), value=unquoted(value))

    def _patch(self, patch: Patch) -> Patch:
        before, after = (side and self._without(patch.file, side) for side in (patch.before, patch.after))
        return replace(patch, before=before, after=after)

    def _without(self, file: str, data: bytes) -> bytes | None:
        files = Workspace(self._ledger.root, {file: data}.get)
        if self._format.holds(file) or file in self._homes:
            for memory in reversed(self._format.read(file, files.text(file))):
                if self._is_it(memory):
                    if memory.unit == "note":
                        return None
                    self._format.retire(files, memory)
            _revise(files, file, self._unquoted)
        elif file.endswith(".md"):  # a report or a wake-up file
            _revise(files, file, self._traces.out_of_page)
        elif file.endswith(MANIFEST):
            _revise(files, file, self._traces.out_of_manifest)
        self._format.reindex(files, sorted(self._homes - {file}) if self._memory.unit == "note" else [])
        return files.data(file)

    def _is_it(self, memory: Memory) -> bool:
        """Also as it stood before another program's small edits, or before its log section grew."""
        if (memory.file, memory.text) in self._others:
            return False
        if memory.text in self.wordings or memory.id == self._memory.id:
            return True
        text = self._memory.text
        grown = memory.unit == "section" and text.startswith(memory.text)
        return memory.file in self._homes and (grown or fuzz.ratio(memory.text, text) >= SMALL_EDIT)


def _revise(files: Workspace, file: str, revise: Callable[[str], str]) -> None:
    files.lines(file)[:] = split_lines(revise(files.text(file)))


def _wordings(memory: Memory, marks: Sequence[StoredMark]) -> set[str]:
    """Its text, and those that it had before or, by an edit that was undone, after."""
    wordings, edits = {memory.text}, [{m.text, m.value} for m in marks if m.kind == "rewritten"]
    while more := {text for edit in edits if edit & wordings for text in edit} - wordings:
        wordings |= more
    return wordings
