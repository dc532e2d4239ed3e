"""Turn a plan into patches against the files as they are now. Nothing is written here."""

import stat
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import msgspec

from garden_core.errors import Conflict, GardenError, Unreadable
from garden_core.formats import Format
from garden_core.formats.editing import replace_all, split_lines
from garden_core.formats.openclaw import is_tracked
from garden_core.memory import Memory
from garden_core.plan import Add, Mark, Plan, Retire, Revise, Rewrite, Shelve
from garden_core.store.encoding import Decoded, decode
from garden_core.store.folder import locate
from garden_core.store.patch import Patch

Edit = Retire | Rewrite | Shelve


@dataclass
class _File:
    before: bytes | None
    decoded: Decoded
    mode: int | None
    lines: list[str]
    deleted: bool = False


class Draft:
    def __init__(self, root: Path, format: Format, plan: Plan) -> None:
        self._root, self._format = root, format
        self._files: dict[str, _File] = {}
        self.marks = [step for step in plan.steps if isinstance(step, Mark)]
        edits: dict[str, list[Edit]] = defaultdict(list)
        for step in plan.steps:
            if isinstance(step, Edit):
                edits[step.memory.file].append(step)
        for file, steps in edits.items():
            self._edit(file, steps)
        for step in plan.steps:
            if isinstance(step, Add):
                self._add(step)
            elif isinstance(step, Revise):
                lines = self.lines(step.file)
                replace_all(lines, step.revise("".join(lines)))

    def exists(self, file: str) -> bool:
        opened = self._open(file)
        return not opened.deleted and (opened.before is not None or bool(opened.lines))

    def lines(self, file: str) -> list[str]:
        return self._open(file).lines

    def delete(self, file: str) -> None:
        if (self._root / file).is_symlink():
            raise GardenError(f"{file} is a symlink, which removing its file would break. Remove it by hand.")
        self._open(file).deleted = True

    def move(self, file: str, to: str) -> None:
        source = self._open(file)
        self._files[to] = _File(None, source.decoded, source.mode, source.lines)
        self.delete(file)

    def patches(self) -> list[Patch]:
        """New files come first and deletions last, so that no moment lacks a memory."""
        patches = [patch for file in self._files if (patch := self._patch(file))]
        return sorted(patches, key=lambda patch: (patch.before is not None) + (patch.after is None))

    def _patch(self, file: str) -> Patch | None:
        opened, text = self._files[file], "".join(self._files[file].lines)
        if not opened.deleted and text == opened.decoded.text and (opened.before is not None or not text):
            return None
        try:
            after = None if opened.deleted else opened.decoded.encode(text)
        except UnicodeEncodeError as error:
            raise GardenError(
                f"{file} is saved as {opened.decoded.codec}, which cannot hold {text[error.start]!r}. Save it as UTF-8."
            ) from error
        if opened.before is not None and opened.decoded.encode(opened.decoded.text) != opened.before:
            raise GardenError(f"Writing {file} as {opened.decoded.codec} would alter it. Save it as UTF-8.")
        path = locate(self._root, file)
        new_folders = sum(not folder.exists() for folder in path.parents)
        return Patch(file, opened.before, after, opened.mode, new_folders, handed_over=is_tracked(path))

    def _open(self, file: str) -> _File:
        if file not in self._files:
            path = locate(self._root, file)
            try:
                data, mode = (
                    (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) if path.exists() else (None, None)
                )
                decoded = decode(data) if data else Decoded()
            except (OSError, Unreadable) as error:
                raise GardenError(f"{file} cannot be changed: {error}. Repair it first.") from error
            self._files[file] = _File(data, decoded, mode, split_lines(decoded.text))
        return self._files[file]

    def _read(self, file: str) -> list[Memory]:
        return self._format.read(file, "".join(self.lines(file)))

    def _edit(self, file: str, steps: list[Edit]) -> None:
        by_text: dict[str, dict[str, Memory]] = defaultdict(dict)
        for memory in self._read(file):
            by_text[memory.text][memory.id] = memory
        located = [(_take(by_text[step.memory.text], step.memory), step) for step in steps]
        # From the bottom up, so that each edit leaves the line numbers of the next as they are.
        for memory, step in sorted(located, key=lambda pair: -pair[0].line):
            if isinstance(step, Rewrite):
                self._format.rewrite(self, memory, step.text)
                self.marks.append(Mark("rewritten", step.memory, step.text))
            elif isinstance(step, Shelve):
                self._format.shelve(self, memory)
            else:
                self._format.retire(self, memory)
                self.marks.append(Mark("retired", step.memory, msgspec.json.encode(step.memory).decode()))

    def _add(self, step: Add) -> None:
        file = self._format.add(self, step)
        opening = step.text.split("\n")[0].strip()
        added = [memory for memory in self._read(file) if memory.text.split("\n")[0].endswith(opening)]
        if not added:
            raise GardenError(
                f"The new text would not be read as a memory of {file}. Close any open code fence there."
            )
        self.marks += [Mark("source", added[-1], source) for source in step.sources]


def _take(copies: dict[str, Memory], wanted: Memory) -> Memory:
    """Find a memory again among those with its text."""
    if not copies:
        raise Conflict(
            f"The memory at {wanted.place} has changed or gone since it was read. Look at it again."
        )
    if wanted.id in copies and copies[wanted.id].context == wanted.context:
        return copies.pop(wanted.id)
    nearest = min(
        copies.values(), key=lambda copy: (copy.context != wanted.context, abs(copy.line - wanted.line))
    )
    return copies.pop(nearest.id)
