"""Core size and health over the cycles that were applied."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from garden_app.tui.look import ACCENT, COOL, GOOD, WARN
from garden_app.tui.widgets.plot import Line, Plot
from garden_core.clock import day_of
from garden_core.reflection.history import PastCycle

_HEALTH = {"freshness": GOOD, "coherence": COOL, "reachability": WARN}


class Trends(Horizontal):
    def compose(self) -> ComposeResult:
        yield Plot(id="core-trend", classes="panel")
        yield Plot(id="health-trend", classes="panel")

    def show(self, cycles: list[PastCycle]) -> None:
        self.set_class(bool(cycles), "known")
        if not cycles:
            return
        core, health = self.query(Plot)
        stages = [cycles[0].before, *(cycle.after for cycle in cycles)]
        steps, sizes = range(len(stages)), [stage.core_size for stage in stages]
        dates = {0.0: "before", len(cycles): day_of(cycles[-1].at)[5:]}
        core.border_title = "Core size, in characters"
        core.show([Line(steps, sizes, ACCENT)], dates, {0: "0", max(1, *sizes): f"{max(sizes):,}"})
        health.border_title = Content(" ").join(
            map(Content.styled, ("fresh", "coherent", "reachable"), _HEALTH.values())
        )
        shares = [
            Line(steps, [getattr(s.health, name) or 0 for s in stages], style)
            for name, style in _HEALTH.items()
        ]
        health.show(shares, dates, {0: "0%", 1: "100%"})
