"""How far a reflection has come, and what it does to the garden's health. Brief forms take one line."""

from textual.content import Content

from garden_app.text import one_line, percent
from garden_app.tui import look
from garden_app.tui.look import ACCENT, FAINT, GOOD, MUTED, lines, words
from garden_core.reflection.cycle import PHASES, Phase
from garden_core.reflection.history import Vitals


def phase_lines(done: list[Phase], doing: str, brief: bool, width: int) -> Content:
    def line(index: int, name: str) -> Content:
        if index < len(done):
            return words("✓ ", GOOD) + words(f"{name:12}") + words(one_line(done[index].summary), MUTED)
        if doing and index == len(done):
            return words(f"◐ {name:12}", ACCENT) + words(doing, MUTED)
        return words(f"○ {name}", FAINT)

    if brief:
        names = Content("  ").join(line(index, name)[: len(name) + 2] for index, name in enumerate(PHASES))
        return look.fitted(names + words(f"  {doing}", MUTED), width)
    return lines(look.fitted(line(index, name), width) for index, name in enumerate(PHASES))


def vitals_lines(brief: bool, *stages: Vitals) -> Content:
    columns = [
        {
            "memories": f"{vitals.memories:,}",
            "core chars": f"{vitals.core_size:,}",
            "fresh": percent(vitals.health.freshness),
            "coherent": percent(vitals.health.coherence),
            "reachable": percent(vitals.health.reachability),
        }
        for vitals in stages
    ]
    before, after = columns[0], columns[-1]
    if brief:
        return Content("  ").join(
            words(f"{name} ", MUTED)
            + words(value)
            + words(f"→{after[name]}" * (after[name] != value), ACCENT)
            for name, value in list(before.items())[1:]
        )
    return lines(
        words(f"{name:11}", MUTED)
        + words(f"{value:>6}")
        + words(f" → {after[name]}" * (len(stages) > 1), FAINT if after[name] == value else f"bold {ACCENT}")
        for name, value in before.items()
    )
