"""Files being changed in memory, each remembering the bytes and the encoding that it came with."""

import os
import stat
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from garden_core.errors import GardenError, Unreadable
from garden_core.formats.editing import split_lines
from garden_core.places import locate
from garden_core.store.disk import read_bytes
from garden_core.store.encoding import Decoded, decode
from garden_core.store.patch import Patch, lines_of


@dataclass
class _File:
    before: bytes | None
    decoded: Decoded
    lines: list[str]
    present: bool
    """Whether it exists even with no lines."""
    moved_from: str = ""


class Workspace:
    def __init__(self, root: Path, load: Callable[[str], bytes | None] | None = None) -> None:
        """`load` gives each file's bytes, if they are not to come from the disk."""
        self._root = root
        self._load = load or partial(read_bytes, root)
        self._files: dict[str, _File] = {}

    def exists(self, file: str) -> bool:
        return self._open(file).present or bool(self.lines(file))

    def lines(self, file: str) -> list[str]:
        return self._open(file).lines

    def text(self, file: str) -> str:
        return "".join(self.lines(file))

    def original(self, file: str) -> str:
        return "".join(lines_of(self._open(file).before))

    def delete(self, file: str) -> None:
        if (self._root / file).is_symlink():
            raise GardenError(f"{file} is a symlink, which removing its file would break. Remove it by hand.")
        self.put(file, None)

    def move(self, file: str, to: str) -> None:
        self._files[to] = replace(self._open(file), before=self._open(to).before, moved_from=file)
        self.delete(file)

    def put(self, file: str, data: bytes | None) -> None:
        self._files[file] = replace(_opened(file, data), before=self._open(file).before)

    def data(self, file: str) -> bytes | None:
        opened, text = self._open(file), self.text(file)
        if not self.exists(file):
            return None
        try:
            return opened.decoded.encode(text)
        except UnicodeEncodeError as error:
            codec, letter = opened.decoded.codec, error.object[error.start]
            raise GardenError(
                f"{file} is saved as {codec}, which lacks {letter!r}. Save it as UTF-8."
            ) from error

    def changed(self) -> list[str]:
        return [file for file, opened in self._files.items() if self.data(file) != opened.before]

    def patches(self) -> list[Patch]:
        """New files come first and deletions last, so that no moment lacks a memory."""
        patches = map(self._patch, self.changed())
        return sorted(patches, key=lambda patch: (patch.before is not None) + (patch.after is None))

    def _patch(self, file: str) -> Patch:
        opened, path = self._files[file], locate(self._root, file)
        model = locate(self._root, opened.moved_from) if opened.moved_from else path
        mode = stat.S_IMODE(model.stat().st_mode) if model.exists() else None
        new_folders = next(n for n, folder in enumerate(path.parents) if os.path.lexists(folder))
        return Patch(file, opened.before, self.data(file), mode, new_folders)

    def _open(self, file: str) -> _File:
        if file not in self._files:
            self._files[file] = _opened(file, self._load(file))
        return self._files[file]


def _opened(file: str, data: bytes | None) -> _File:
    try:
        decoded = decode(data) if data else Decoded()
    except Unreadable as error:
        raise GardenError(f"{file} cannot be changed: {error}. Repair it first.") from error
    if data and decoded.encode(decoded.text) != data:
        raise GardenError(f"Writing {file} as {decoded.codec} would alter it. Save it as UTF-8.")
    return _File(data, decoded, split_lines(decoded.text), data is not None)
