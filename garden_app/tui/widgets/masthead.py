"""The top line: where we are, what the garden is doing, and what day it is."""

from textual.content import Content

from garden_app.text import one_line, short_path, span
from garden_app.tui.keymap import Keymap
from garden_app.tui.look import ACCENT, BAD, FAINT, GOOD, MUTED, WARN, ends, words
from garden_core.clock import day_of
from garden_core.live import Activity
from garden_core.prose import counted
from garden_core.snapshot import Snapshot

_ROOMY = 118


def masthead(
    garden: Snapshot, server: str, keys: Keymap, activity: Activity, days_ahead: int, width: int
) -> Content:
    """`server` is empty for a folder."""
    roomy = width >= _ROOMY
    if not garden.corpus.root.is_dir():
        doing = words("✕ folder is gone", BAD)
    elif activity.failure:
        doing = words("✕ no scores" if garden.web is None else "✕ not up to date", BAD)
    elif activity.doing:
        count = (
            f" {activity.done:,}/{activity.total:,}"
            if roomy
            else f" {activity.done / max(activity.total, 1):.0%}"
        )
        doing = words(f"◐ {activity.doing.lower()}{count if activity.total else '…'}", WARN)
    else:
        doing = words("● live" + ", read-only" * bool(server), GOOD)
    if days_ahead:
        when = f"{span(abs(days_ahead))} {'on' if days_ahead > 0 else 'ago'}"
        clock = words(f" {day_of(garden.now)}, {when} " if roomy else f" {when} ", f"bold reverse {ACCENT}")
    else:
        steps = " ◂ {week_back} {week_on} ▸".format_map(keys)
        clock = words("today", MUTED) + words(steps * (roomy or not activity.doing), FAINT)
    facts = [garden.corpus.format.title] * roomy + [counted(int(garden.born.sum()), "memory")]
    right = Content("   ").join([words(" · ".join(facts), MUTED), doing, clock])
    name = Content.assemble(("❀ ", ACCENT), ("Memory Garden  ", "bold"))
    path = server or short_path(garden.corpus.root, width - name.cell_length - right.cell_length - 2)
    return ends(name + words(one_line(path), MUTED), Content(" ") + right, width)
