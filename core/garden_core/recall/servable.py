"""What an agent may be told: nothing that a person has put aside, even if a file still says it."""

from collections import defaultdict
from functools import cache, cached_property

from garden_core.errors import GardenError
from garden_core.formats.provenance import is_tracked, is_untrusted
from garden_core.memory import Memory
from garden_core.prose import COMMENT, current, has_words, letters, plain, undated
from garden_core.store.corpus import Corpus
from garden_core.store.ledger import StoredMark, was_read
from garden_core.store.patch import lines_of
from garden_core.store.traces import Traces, quotations, without_lines


class Servable:
    """For one answer only, as OpenClaw may lose its trust in a file at any time."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._untrusted = cache(lambda file: _is_doubtful(corpus, file))

    def text(self, memory: Memory) -> str:
        """What it says now, with secrets still in it. Empty if it must not be served."""
        if memory.retired or memory.id in self._corpus.withheld or not self.trusts(memory.file):
            return ""
        text = COMMENT.sub("", current(self._as_decided(memory))).strip()
        if memory.sources:
            text = self._without_lost_quotations(memory, text)
        return text if has_words(undated(text)) else ""

    def title(self, memory: Memory) -> str:
        """A note's description, unless it may still say what the note did before it was corrected."""
        return memory.title if memory.title and memory.file not in self._rewritten else ""

    def trusts(self, file: str) -> bool:
        return not self._untrusted(file)

    def stands(self, memory: Memory) -> bool:
        """Whether all of it may be served."""
        return bool(self.text(memory)) and current(self._as_decided(memory)) == memory.text

    def awaits_edit(self, memory: Memory) -> bool:
        return self._as_decided(memory) != memory.text

    def _without_lost_quotations(self, insight: Memory, text: str) -> str:
        """An insight may quote only what its sources may still say."""
        corpus = self._corpus
        if not (quoted := quotations(text)):
            return text
        living = [corpus.memories[row] for id in insight.sources if (row := corpus.rows.get(id)) is not None]
        said = Traces((), (f"{self.title(m)}\n{self.text(m)}" for m in living if not m.sources))
        once = Traces(
            [*living, *(memory for memory in corpus.retired if memory.id in insight.sources)],
            (mark.text for mark in corpus.marks if mark.kind == "rewritten" and mark.file != insight.file),
        )
        lost = {line for line, words in quoted.items() if once.include(words) and not said.include(words)}
        return "" if lost == quoted.keys() else without_lines(text, lost)

    def _as_decided(self, memory: Memory) -> str:
        """Its text once the agent has made the edits that were handed to it."""
        edits = self._edits.get(memory.id, [])
        if any(edit.kind == "retired" for edit in edits):
            return ""
        if len(edits) == 1:
            return edits[0].value
        if not (doomed := self._doomed.get(memory.file)):
            return memory.text
        return "\n".join(line for line in memory.text.split("\n") if _said(line) not in doomed)

    @cached_property
    def _edits(self) -> dict[str, list[StoredMark]]:
        edits = defaultdict(list)
        for mark in self._corpus.pending_marks:
            if mark.kind in ("retired", "rewritten"):
                edits[mark.memory].append(mark)
        return edits

    @cached_property
    def _doomed(self) -> dict[str, set[str]]:
        """The lines that are to go, which still tell once the agent has added to their memory."""
        doomed: dict[str, set[str]] = defaultdict(set)
        for _, patch in self._corpus.pending:
            before, after = (set(lines_of(side)) for side in (patch.before, patch.after))
            doomed[patch.file] |= {*map(_said, before - after)} - {"", *map(_said, after - before)}
        return doomed

    @cached_property
    def _rewritten(self) -> set[str]:
        return {mark.file for mark in self._corpus.marks if mark.kind == "rewritten"}


def _is_doubtful(corpus: Corpus, file: str) -> bool:
    """Without the ledger, nobody knows which lines of a file the agent has been asked to remove."""
    try:
        return is_untrusted(corpus.root / file) or (
            not was_read(corpus.problems) and is_tracked(corpus.root / file)
        )
    except GardenError:
        return True


def _said(line: str) -> str:
    return letters(plain(line)) + "~" * ("~~" in line)
