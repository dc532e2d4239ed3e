"""One file's part of a change, and how it is carried over what others wrote meanwhile."""

import difflib
from collections import Counter
from dataclasses import dataclass, replace

from garden_core.errors import Conflict, Unreadable
from garden_core.formats.editing import bare, split_lines
from garden_core.prose import MASK, mask, secrets_in
from garden_core.store.encoding import decode
from garden_core.store.merging import Clash, hunks, merge

_SAME_THING = 70
"""The least likeness, out of 100, at which an agent's line is the one that it was asked to write."""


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
        before, after = (bare(lines_of(side)) for side in (self.before, self.after))
        return list(difflib.unified_diff(before, after, n=context, lineterm=""))[2:]

    def masked_diff(self, context: int = 1) -> list[str]:
        """For the screen. A private key is known by its first line, which the diff may leave out."""
        secrets = (
            found for side in (self.before, self.after) for found in secrets_in("".join(lines_of(side)))
        )
        of_keys = {line.strip() for secret in secrets if "\n" in secret for line in secret.split("\n")} - {""}
        return [line[0] + MASK if line[1:].strip() in of_keys else mask(line) for line in self.diff(context)]

    def share_in(self, current: bytes | None) -> float:
        """How much of this patch a file shows, from 0 to 1, whatever else was written to it since."""
        if current in (self.before, self.after):
            return float(current == self.after)
        if self.before is None or self.after is None:
            return float(self.before is None and current is not None)
        now, before, after = (Counter(_said(side)) for side in (current, self.before, self.after))
        shown = [now[line] < before[line] for line in before - after]
        shown += [now[line] > before[line] for line in after - before]
        return sum(shown) / len(shown) if shown else 0.5

    def is_carried_out(self, current: bytes | None) -> bool:
        """Whether an agent has made this edit, in these words or in its own.

        Every line to remove or replace must be gone, and every line to add must have a new one like it.
        """
        if current in (self.before, self.after):
            return current == self.after
        from rapidfuzz import fuzz, utils

        now, before, after = (_said(side) for side in (current, self.before, self.after))
        old, left, wanted = Counter(before), Counter(now), Counter(after)
        fresh = " ".join(left - old)
        added = (line for start, end, new in hunks(before, after) if start == end for line in new)
        return all(left[line] <= wanted[line] for line in old - wanted) and all(
            fuzz.token_set_ratio(line, fresh, processor=utils.default_process) >= _SAME_THING
            or (len(fresh) > len(line) / 2 and fuzz.partial_ratio(line, fresh) >= _SAME_THING)
            for line in added
            if line not in old and not line.startswith("#")
        )

    def onto(self, current: bytes | None) -> bytes | None:
        """The patched file, keeping what others changed elsewhere in it."""
        if current in (self.before, self.after):
            return self.after
        if current is None:
            raise Conflict(f"{self.file} has been deleted or renamed since. Put it back first.")
        if self.before is None:
            raise Conflict(f"{self.file} has been created by another program since. Move it aside first.")
        try:
            decoded = decode(current)
            merged = merge(self.file, lines_of(self.before), lines_of(self.after), split_lines(decoded.text))
            return decoded.encode(merged)
        except (Clash, Unreadable, UnicodeError):
            raise Conflict(
                f"The same lines of {self.file} have been changed since. Undo that first, or edit it by hand."
            ) from None


def lines_of(data: bytes | None) -> list[str]:
    return split_lines(decode(data).text) if data else []


def _said(data: bytes | None) -> list[str]:
    """The lines that are not blank, however they are spaced or bulleted."""
    try:
        lines = lines_of(data)
    except Unreadable:
        return []
    return [said for line in lines if (said := " ".join(line.split()).lstrip("-*+ "))]
