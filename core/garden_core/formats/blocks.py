"""Split Markdown into its top-level blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import TYPE_CHECKING, Literal

from garden_core.errors import Unreadable
from garden_core.prose import COMMENT, has_words, plain

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Kind = Literal["heading", "item", "paragraph", "quote", "columns", "row", "code", "rule"]

_DEEPEST = 100
# Each token that opens a block, with the nesting level at which it is a top-level one.
_OPENERS: dict[tuple[str, int], Kind] = {
    ("heading_open", 0): "heading",
    ("list_item_open", 1): "item",
    ("paragraph_open", 0): "paragraph",
    ("html_block", 0): "paragraph",
    ("blockquote_open", 0): "quote",
    ("thead_open", 1): "columns",
    ("tr_open", 2): "row",
    ("fence", 0): "code",
    ("code_block", 0): "code",
    ("hr", 0): "rule",
}
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])(?:[ \t\xa0]+|$)")
# A list that was pasted from a web page may have a no-break space after each marker.
_PASTED_MARKER = re.compile(r"^( *(?:[-*+]|\d+[.)]))\xa0", re.M)
# With a word it is no rule, fence or line of dashes, and without ">" it closes no HTML.
_PLAIN_ITEM = re.compile(r"[-*] [^\w>]*[^\W_][^>]*")


@dataclass(eq=False, slots=True)
class Block:
    kind: Kind
    start: int
    end: int
    """Zero-based lines, end excluded."""
    depth: int = 0
    """A heading's level."""
    text: str = ""
    context: tuple[str, ...] = ()
    above: tuple["Block", ...] = ()
    """The headings, label and table header that give its context."""
    is_memory: bool = False


def read_blocks(lines: list[str], skip: int) -> list[Block]:
    """The blocks of these lines, which have no endings, after the first `skip` of them."""
    blocks = list(_join_code(_top_level(lines, skip)))
    headings: list[Block] = []
    labels: list[Block] = []
    names: dict[int, str] = {}
    path: tuple[Block, ...] = ()
    context: tuple[str, ...] = ()
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        block.text = _text(block, lines)
        if labels and block.kind != "row":
            labels = [
                above for above in labels if above.kind != "columns" and block.kind in ("item", "columns")
            ]
        if block.kind == "heading":
            headings = [*(above for above in headings if above.depth < block.depth), block]
            names[block.start] = plain(block.text.split("\n")[0]).rstrip("# ")
        elif block.kind == "columns" or _is_label(block, following):
            labels.append(block)
            names[block.start] = plain(block.text).strip(":：| ")
        elif block.kind != "rule":
            block.is_memory = has_words(COMMENT.sub("", block.text))
        if path != (*headings, *labels):
            path = (*headings, *labels)
            context = tuple(names[above.start] for above in path)
        block.above, block.context = path, context
    return blocks


def ends_like_a_label(text: str) -> bool:
    return "\n" not in text and text.rstrip("*_").endswith((":", "："))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable("table").disable(["inline", "reference"])


def _top_level(lines: list[str], skip: int) -> Iterator[Block]:
    """Most of a log is runs of one-line items, so the parser is shown only the two ends of each run."""
    bullets = ["", *(line[0] if _PLAIN_ITEM.fullmatch(line) else "" for line in lines[skip:]), ""]
    ends = (not (a and a == b == c) for a, b, c in zip(bullets, bullets[1:], bullets[2:], strict=False))
    shown = list(compress(range(skip, len(lines)), ends))
    numbers = [*shown, len(lines)]
    for block in parse_blocks([lines[number] for number in shown]):
        start, last, end = numbers[block.start], numbers[block.end - 1], numbers[block.end]
        if block.kind == "item" and start == last:
            yield from (Block("item", number, number + 1) for number in range(start, end))
        else:
            yield Block(block.kind, start, end, block.depth)


def parse_blocks(lines: list[str]) -> Iterator[Block]:
    """Where CommonMark puts each top-level block."""
    end = 0
    for token in _parser().parse(_PASTED_MARKER.sub(r"\1 ", "\n".join(lines))):
        if token.level >= _DEEPEST - 1:  # the parser would skip the rest of the file
            raise Unreadable("its lists or quotes are nested some 50 levels deep or more; flatten them")
        kind = _OPENERS.get((token.type, token.level))
        if kind is None or token.map is None or token.map[0] < end:
            continue
        start, end = token.map[0], token.map[1] + (kind == "columns")  # with its line of dashes
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        yield Block(kind, start, end, depth=int(token.tag[1]) if kind == "heading" else 0)


def _join_code(blocks: Iterator[Block]) -> Iterator[Block]:
    held = None
    for block in blocks:
        if held and block.kind == "code" and held.kind in ("item", "paragraph", "quote"):
            held.end = block.end
            continue
        if held:
            yield held
        held = block
    if held:
        yield held


def _is_label(block: Block, following: Block | None) -> bool:
    return (
        block.kind == "paragraph"
        and ends_like_a_label(block.text)
        and following is not None
        and following.kind in ("item", "columns")
    )


def _text(block: Block, lines: list[str]) -> str:
    """A block's lines without its marker and indentation."""
    own = [line.rstrip() for line in lines[block.start : block.end]]
    if block.kind == "quote":
        return "\n".join(re.sub(r"^ {0,3}> ?", "", line) for line in own)
    if block.kind == "item" and (marker := _MARKER.match(own[0])):
        width = marker.end()
        if len(own) == 1:
            return own[0][width:]
        rest = (line[min(width, len(line) - len(line.lstrip(" "))) :] for line in own[1:])
        return "\n".join([own[0][width:], *rest])
    return "\n".join(own)
