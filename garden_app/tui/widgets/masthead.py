"""The top line: where we are, what the garden is doing, and what day it is."""

from textual.content import Content

from garden_app.text import one_line, short_path, span
from garden_app.tui.look import ACCENT, BAD, FAINT, GOOD, MUTED, WARN, ends, words
from garden_core.clock import day_of
from garden_core.live import Activity
from garden_core.prose import counted
from garden_core.snapshot import Snapshot

_ROOMY = 120


def masthead(garden: Snapshot, activity: Activity, days_ahead: int, width: int) -> Content:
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
        doing = words("● live", GOOD)
    if days_ahead:
        when = f"{span(abs(days_ahead))} {'on' if days_ahead > 0 else 'ago'}"
        clock = words(f" {day_of(garden.now)}, {when} " if roomy else f" {when} ", f"bold reverse {ACCENT}")
    else:
        clock = words("today", MUTED) + words(" ◂ [ ] ▸" if roomy or not activity.doing else "", FAINT)
    facts = [garden.corpus.format.title] * roomy + [counted(int(garden.born.sum()), "memory")]
    right = Content("   ").join([words(" · ".join(facts), MUTED), doing, clock])
    name = Content.assemble(("❀ ", ACCENT), ("Memory Garden  ", "bold"))
    path = short_path(garden.corpus.root, width - name.cell_length - right.cell_length - 2)
    return ends(name + words(one_line(path), MUTED), right, width)
