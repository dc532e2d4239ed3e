"""The files that a folder's own agent starts with, and what is cut from each."""

from dataclasses import dataclass

from garden_core.formats.base import Unloaded
from garden_core.formats.editing import split_lines
from garden_core.recall.loaded import loaded_by
from garden_core.recall.servable import Servable
from garden_core.recall.tokens import count_tokens
from garden_core.store.corpus import Corpus
from garden_core.store.folder import text_of


@dataclass(frozen=True)
class OpeningFile:
    file: str
    tokens: int
    """Of the part that is loaded."""
    cut_tokens: int
    gap: Unloaded | None
    trusted: bool
    """OpenClaw loads nothing of a file that it has marked untrusted."""


def opening_files(corpus: Corpus) -> list[OpeningFile]:
    loaded, servable = loaded_by(corpus.format.name, corpus), Servable(corpus)
    # An index of pointers is loaded, and holds no memory.
    files = {memory.file for memory in corpus.memories} | {corpus.format.core_file or ""}
    found = []
    for file in sorted(filter(loaded.has_file, files - {""})):
        lines, trusted = split_lines(text_of(corpus.root, file)), servable.trusts(file)
        gap = next((gap for gap in loaded.gaps if gap.file == file), None)
        start, end = (gap.first_line - 1, gap.last_line) if gap else (0, 0)
        if not trusted:
            start, end = 0, len(lines)
        kept, cut = "".join(lines[:start] + lines[end:]), "".join(lines[start:end])
        if lines:
            found.append(OpeningFile(file, count_tokens(kept), count_tokens(cut), gap, trusted))
    return found
