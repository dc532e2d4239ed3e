"""Move blocks from one Markdown file to others, each with the headings and labels above it."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise

from garden_core.formats import editing
from garden_core.formats.base import Files
from garden_core.formats.blocks import Block


def move_blocks(
    files: Files, source: str, starts: Collection[int], target_of: Callable[[Block], str]
) -> None:
    """`starts` are the first lines of the blocks, from 0. A heading or label left with nothing goes too."""
    lines = files.lines(source)
    blocks = editing.blocks_of(lines)
    moved = [block for block in blocks if block.start in starts]
    latest: dict[str, Block] = {}
    for block in moved:
        target = target_of(block)
        there = files.lines(target)
        written = {above.start for above in latest[target].above} if target in latest else set()
        for part in (*(above for above in block.above if above.start not in written), block):
            follows = target in latest and latest[target].kind in ("columns", part.kind)
            gap = "\n" * bool(there and not (follows and part.kind in ("item", "row")))
            if part.kind == "code" and there:
                gap += "---\n\n"  # or it would join the block above
            editing.insert(there, len(there), gap + "\n".join(editing.bare(lines[part.start : part.end])))
            latest[target] = part
    needed = {above.start for b in blocks if b.is_memory and b.start not in starts for above in b.above}
    emptied = [above for b in moved for above in b.above if above.start not in needed and above.depth != 1]
    gone = {*moved, *emptied}
    left = [block for block in blocks if block not in gone]
    gone |= {rule for above, rule in pairwise(left) if above.kind == rule.kind == "rule"}
    for start, end in sorted(((block.start, block.end) for block in gone), reverse=True):
        editing.cut(lines, start, end)
        if 0 < start < len(lines) and not lines[start - 1].strip() and not lines[start].strip():
            del lines[start]


def slug(text: str, words: int = 5) -> str:
    """Words that are safe as a file name."""
    return "-".join(re.findall(r"[^\W_]+", text.lower())[:words])[:50].strip("-")
