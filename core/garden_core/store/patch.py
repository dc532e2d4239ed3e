"""One file's part of a change, and how it is carried over what others wrote meanwhile."""

import difflib
from dataclasses import dataclass, replace

from rapidfuzz.distance import Indel

from garden_core.errors import Conflict
from garden_core.formats.editing import ending, newline, split_lines
from garden_core.store.encoding import decode


@dataclass(frozen=True)
class Patch:
    file: str
    before: bytes | None
    after: bytes | None
    """None where the file does not exist."""
    mode: int | None = None
    new_folders: int = 0
    """How many folders above the file are made for it."""
    handed_over: bool = False
    """The agent must make this edit itself, or it would stop trusting the file."""

    def reversed(self) -> "Patch":
        return replace(self, before=self.after, after=self.before)

    def diff(self, context: int = 1) -> list[str]:
        """Unified diff lines, without the two file lines and without line ends."""
        before, after = ([line.rstrip("\r\n") for line in _lines(side)] for side in (self.before, self.after))
        return list(difflib.unified_diff(before, after, n=context, lineterm=""))[2:]

    def shows_in(self, current: bytes | None) -> bool:
        """Whether the file has this patch, whatever else was written to it since."""
        if current in (self.before, self.after):
            return current == self.after
        now, before, after = (_bare(_lines(side)) for side in (current, self.before, self.after))
        return Indel.distance(now, after) < Indel.distance(now, before)

    def onto(self, current: bytes | None) -> bytes | None:
        """The patched file, keeping what others changed elsewhere in it."""
        if current == self.before:
            return self.after
        if current is None:
            if self.after is None:
                return None
            raise Conflict(f"{self.file} has been deleted or renamed since. Put it back first.")
        if self.before is None:
            if self.after is not None and current.startswith(self.after):
                return current
            raise Conflict(f"{self.file} has been created by another program since. Move it aside first.")
        decoded = decode(current)
        merged = self._merge(split_lines(decoded.text))
        return decoded.encode("".join(merged))

    def _merge(self, current: list[str]) -> list[str]:
        before, after = _lines(self.before), _lines(self.after)
        places = _places(_bare(before), _bare(current))
        for start, end, new in reversed(_hunks(before, after)):
            found = [places.get(line) for line in range(start, end)]
            if start == end:
                # Go back to the nearest line above that is still there.
                at = next((places[line] + 1 for line in range(start - 1, -1, -1) if line in places), 0)
                current[at:at] = new
            elif None in found:
                raise Conflict(
                    f"Another program changed {self.file} at line {start + 1} since. Edit it by hand."
                )
            else:
                for line in reversed(range(start, end)):
                    current[places[line] : places[line] + 1] = new if line == start else []
        eol = newline(current)
        return [line if ending(line) else line + eol for line in current[:-1]] + current[-1:]


def _lines(data: bytes | None) -> list[str]:
    return split_lines(decode(data).text) if data else []


def _bare(lines: list[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]


def _places(old: list[str], new: list[str]) -> dict[int, int]:
    """Where each line that survives has gone."""
    blocks = Indel.opcodes(old, new).as_matching_blocks()
    return {block.a + step: block.b + step for block in blocks for step in range(block.size)}


def _hunks(old: list[str], new: list[str]) -> list[tuple[int, int, list[str]]]:
    """Each run of old lines that differs, with the lines that take its place."""
    hunks, a, b = [], 0, 0
    for block in Indel.opcodes(_bare(old), _bare(new)).as_matching_blocks():
        if block.a > a or block.b > b:
            hunks.append((a, block.a, new[b : block.b]))
        a, b = block.a + block.size, block.b + block.size
    return hunks
