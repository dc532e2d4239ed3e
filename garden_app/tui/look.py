"""Styled text. Memory text becomes Content here, and so is never read as markup."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from garden_app.text import bar, date, glyph, one_line, shown
from garden_core.memory import Memory
from garden_core.prose import gist
from garden_core.significance.decay import STATES
from garden_core.significance.explanation import Part
from garden_core.significance.resonance import CLASSES
from garden_core.snapshot import Snapshot
from garden_core.store.patch import Patch

MUTED, FAINT = "$foreground 65%", "$foreground 45%"
ACCENT, GOOD, WARN, BAD, COOL = (
    "$bloom",
    "$text-success",
    "$text-warning",
    "$text-error",
    "$text-secondary",
)
STATE_STYLES = (ACCENT, WARN, "$foreground 50%")
"""In bloom, turning, and gone to seed."""
STEMS = ("│", "╎", "┊")
"""The same states, without colour."""
STATE_MEANINGS = ("at half its strength or more", "below half", "nearly gone")
CLASS_MEANINGS = ("little came of it", "a few echo it", "others gather round it", "it shaped what followed")
CURSOR = "on $primary 28%"
NEWLINE = Content("\n")

_INLINE = re.compile(r"\*\*(?P<bold>[^*\n]+)\*\*|`(?P<code>[^`\n]+)`|~~(?P<struck>[^~\n]+)~~")
_INLINE_STYLES = {"bold": "bold", "code": COOL, "struck": f"strike {MUTED}"}
_GUTTER = "▏"
_TABLE = re.compile(r"(?:^\|.*\|(?:\n|\Z)){2,}", re.M)
_WIDEST_TABLE = 70
_DIFF_SIGNS = {"+": ("+", GOOD), "-": ("−", BAD), "@": ("⋮", FAINT)}
_LONGEST_SHOWN = 30_000
_MOST_DIFF_LINES = 600
_SUMMED_FROM = 40
_LONGEST_PLACE = 48


def words(text: str, style: str = "") -> Content:
    return Content.styled(shown(text), style) if style else Content(shown(text))


def lines(parts: Iterable[Content]) -> Content:
    return NEWLINE.join(parts)


def fitted(content: Content, width: int) -> Content:
    return content.truncate(max(width, 1), ellipsis=True, pad=True)


def ends(left: Content, right: Content, width: int) -> Content:
    """One line, of which the left part gives way."""
    return fitted(left, width - right.cell_length - 1) + Content(" ") + right


def state_style(garden: Snapshot, row: int) -> str:
    return STATE_STYLES[garden.decay.state[row]]


def flower(garden: Snapshot, row: int) -> Content:
    return Content.styled(
        glyph(garden, row), state_style(garden, row) + " bold" * int(garden.classes[row] > 1)
    )


def headline(garden: Snapshot, row: int, *, dated: bool = False) -> Content:
    memory = garden.memories[row]
    when = words(f"{date(memory):>11}  ", MUTED) if dated else ""
    return Content.assemble(flower(garden, row), " ", when, one_line(gist(memory)))


def caption(garden: Snapshot, row: int, *, glossed: bool = False) -> Content:
    """A memory's standing in a few words, for a border."""
    kind, state, pinned = garden.classes[row], garden.decay.state[row], garden.memories[row].pinned
    known = CLASSES[kind] if garden.scored[row] else "not scored yet"
    return Content.assemble(
        flower(garden, row),
        f" {known}",
        (f": {CLASS_MEANINGS[kind]}" if glossed and garden.scored[row] else "", MUTED),
        " · ",
        ("pinned" if pinned else STATES[state], state_style(garden, row)),
        (f": {STATE_MEANINGS[state]}" if glossed and state and not pinned else "", MUTED),
    )


def whereabouts(memory: Memory, speaker: str = "") -> Content:
    return words(one_line(" · ".join(filter(None, (date(memory), speaker, short_place(memory.place))))))


def short_place(place: str) -> str:
    """A long file name gives way in the middle, so that the line number shows."""
    keep = _LONGEST_PLACE // 2
    return place if len(place) <= _LONGEST_PLACE else f"{place[:keep]}…{place[1 - keep :]}"


def prose(text: str) -> Content:
    """Markdown, styled in place. No word of it is dropped, whatever it looks like."""
    styled, fenced = [], False
    for line in _TABLE.sub(_aligned, shown(text)[:_LONGEST_SHOWN]).split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
            styled.append(Content.styled(line, FAINT))
        elif fenced:
            styled.append(Content.styled(line, COOL))
        elif heading := re.match(r"#{1,6} +(.*)", line):
            styled.append(_inline(heading[1]).stylize(f"bold {GOOD}"))
        else:
            styled.append(_inline(re.sub(r"^(\s*)[-*+] ", r"\1• ", line)))
    if len(text) > _LONGEST_SHOWN:
        styled.append(
            words(f"… and {len(text) - _LONGEST_SHOWN:,} more characters; `garden show` prints all.", WARN)
        )
    return lines(styled)


def _aligned(table: re.Match[str]) -> str:
    """In columns, if they would fit."""
    rows = [
        [cell.strip() for cell in row[1:-1].split("|")] for row in table[0].split("\n") if row.strip("|:- ")
    ]
    widths = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]
    if sum(widths) + 3 * len(widths) > _WIDEST_TABLE:
        return table[0]
    return "".join("   ".join(map(set_cell_size, row, widths)).rstrip() + "\n" for row in rows)


def _inline(line: str) -> Content:
    parts: list[str | tuple[str, str]] = []
    end = 0
    for found in _INLINE.finditer(line):
        kind = found.lastgroup or "bold"
        parts += [line[end : found.start()], (found[kind], _INLINE_STYLES[kind])]
        end = found.end()
    return Content.assemble(*parts, line[end:])


def memory_text(memory: Memory) -> Content:
    title = [words(memory.title, "bold"), Content()] if memory.title else []
    return lines([*title, prose(memory.text)])


def gauge(share: float, width: int, style: str = GOOD) -> Content:
    filled = bar(share, width)
    return Content.assemble((filled, style), ("─" * (width - len(filled)), "$foreground 15%"))


def gauge_width(width: int) -> int:
    """In a narrow panel, the words beside a gauge need the room more."""
    return 8 if width >= 70 else 4


def part_line(part: Part, width: int, style: str) -> Content:
    name = words(f"{part.name:13}")
    level = gauge(part.value, gauge_width(width), style)
    line = Content.assemble(name, level, f" {part.value:.2f}  ", words(part.why, MUTED))
    return fitted(line, width)


def diff(patches: Iterable[Patch], context: int = 1) -> Content:
    """The exact change, file by file. A long one starts with what happens to each file."""
    styled, sums = [], []
    for patch in patches:
        fate = {patch.before: "  new file", patch.after: "  removed"}.get(None, "")
        fate += "  the agent will be asked to make this edit" * patch.handed_over
        styled.append(words(one_line(patch.file), "bold") + words(fate, WARN))
        changed = patch.masked_diff(context)[1:]
        signs = Counter(line[:1] for line in changed)
        counts = words(f"{'+' + str(signs['+']):>6} ", GOOD) + words(f"{'−' + str(signs['-']):>6}  ", BAD)
        sums.append(counts + styled[-1])
        for line in map(shown, changed):
            sign, style = _DIFF_SIGNS.get(line[:1], (" ", FAINT))
            styled.append(
                Content.assemble(
                    (sign, f"bold {style}"), (_GUTTER, FAINT), (line[1:] * (line[:1] != "@"), style)
                )
            )
    if len(styled) > _SUMMED_FROM and len(sums) > 1:
        styled[:0] = [*sums, Content()]
    if len(styled) > _MOST_DIFF_LINES:
        more = len(styled) - _MOST_DIFF_LINES
        styled[_MOST_DIFF_LINES:] = [words(f"… and {more:,} more lines; the command line prints all.", WARN)]
    return (
        lines(styled) if styled else words("No file changes. The garden's ledger keeps the decision.", MUTED)
    )


def hanging(content: Content, width: int) -> Content:
    """Wrap the lines of a diff inside their gutter."""
    if _GUTTER not in content.plain or width < 10:
        return content
    wrapped = []
    for line in content.split("\n", allow_blank=True):
        if line.plain[1:2] == _GUTTER and line.cell_length > width:
            first, *rest = line[2:].wrap(width - 2)
            wrapped += [line[:2] + first, *(Content(" ") + line[1:2] + part for part in rest)]
        else:
            wrapped.append(line)
    return lines(wrapped)
