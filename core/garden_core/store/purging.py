"""Erase a retired memory from the ledger, including every copy of a file in the journal that held it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from garden_core.errors import GardenError
from garden_core.formats.child1 import MANIFEST
from garden_core.memory import Memory
from garden_core.places import STATE
from garden_core.prose import letters, mask, plain, undated
from garden_core.store.census import graves_in
from garden_core.store.corpus import Corpus
from garden_core.store.disk import read_bytes, require_writable, write_patches
from garden_core.store.ledger import Ledger, StoredMark
from garden_core.store.marks import SMALL_EDIT
from garden_core.store.patch import Patch
from garden_core.store.workspace import Workspace

_QUOTATION = re.compile(r"“(.+?)”(?= and “| to “|$)")
_PREVIEW = re.compile(r'preview = "(?:[^"\\]|\\.)*"')
_TELLING_LETTERS = 30
"""How much of a text's opening it takes to know a quotation of it."""


class Purge:
    def __init__(self, ledger: Ledger, corpus: Corpus, memory: Memory) -> None:
        self._ledger, self._memory = ledger, memory
        marks = ledger.marks(in_force=False)
        grave = next((g for g in graves_in(ledger.marks()) if g.memory.text == memory.text), None)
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
        self._said = [letters(plain(mask(undated(text)))) for text in (*self.wordings, memory.title) if text]
        # An authored entry is quoted by its first line alone.
        firsts = [letters(plain(mask(memory.text.partition("\n")[0])))] * memory.self_authored
        self._openings = [said[:_TELLING_LETTERS] for said in (*self._said, *firsts) if said]

    def run(self) -> None:
        root, memory = self._ledger.root, self._memory
        own = (
            self._format.read(memory.file, Workspace(root).text(memory.file)) if memory.unit == "note" else []
        )
        doomed = [Patch(memory.file, read_bytes(root, memory.file), None) for note in own if note.retired]
        for file in (f"{STATE}/{MANIFEST}", MANIFEST, f"memory/{MANIFEST}"):
            if (data := read_bytes(root, file)) and (after := self._without(file, data)) != data:
                doomed.append(Patch(file, data, after))
        for patch in doomed:
            require_writable(root, patch.file)
        self._ledger.rewrite(self._summary, self._patch, self._mark)
        write_patches(root, doomed)

    def _summary(self, summary: str) -> str:
        def quotes_it(found: re.Match[str]) -> bool:
            parts = filter(None, map(letters, found[1].split(" · ")))
            return all(any(part in said for said in self._said) for part in parts)

        return _QUOTATION.sub(lambda found: "a purged memory" if quotes_it(found) else found[0], summary)

    def _mark(self, mark: StoredMark) -> StoredMark | None:
        if mark.kind == "link" and mark.value == self._memory.id:
            return None
        if mark.kind == "declined":
            return None if mark.memory == self._memory.id or self._is_quoted(mark.text) else mark
        # A recall may hold a wording from before another program's edit, or none.
        if mark.kind in ("recall", "authored") and mark.memory not in self._other_ids:
            then = Memory(id=mark.memory, file=mark.file, line=1, text=mark.text, unit=self._memory.unit)
            if mark.memory in self._recalled_as or (mark.text and self._is_it(then)):
                self._recalled_as.add(mark.memory)
                return None
        if mark.text not in self.wordings or mark.memory in self._other_ids:
            return mark
        # What was derived from a superseded memory stays withheld.
        return replace(mark, text="") if mark.kind == "superseded" else None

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
        elif file.endswith(".md"):  # a report or a wake-up file may quote it
            lines = files.lines(file)
            lines[:] = [line for line in lines if not self._is_quoted(line)]
        elif file.endswith(MANIFEST):
            lines = files.lines(file)
            lines[:] = [
                _PREVIEW.sub('preview = ""', line) if self._is_quoted(line) else line for line in lines
            ]
        self._format.reindex(files, sorted(self._homes - {file}) if self._memory.unit == "note" else [])
        return files.data(file)

    def _is_quoted(self, line: str) -> bool:
        return any(opening in letters(line) for opening in self._openings)

    def _is_it(self, memory: Memory) -> bool:
        """Also as it stood before another program's small edits, or before its log section grew."""
        if (memory.file, memory.text) in self._others:
            return False
        if memory.text in self.wordings or memory.id == self._memory.id:
            return True
        text = self._memory.text
        grown = memory.unit == "section" and text.startswith(memory.text)
        return memory.file in self._homes and (grown or fuzz.ratio(memory.text, text) >= SMALL_EDIT)


def retired_memory(corpus: Corpus, id: str) -> Memory:
    for memory in corpus.retired:
        if memory.id == id:
            return memory
    if id in corpus.rows:
        raise GardenError(f"{id} is not retired. Retire it first.")
    raise GardenError(f"No retired memory has the id {id}. `garden list --retired` gives the ids.")


def _wordings(memory: Memory, marks: Sequence[StoredMark]) -> set[str]:
    """Its text, and those that it had before or, by an edit that was undone, after."""
    wordings, edits = {memory.text}, [{m.text, m.value} for m in marks if m.kind == "rewritten"]
    while more := {text for edit in edits if edit & wordings for text in edit} - wordings:
        wordings |= more
    return wordings
