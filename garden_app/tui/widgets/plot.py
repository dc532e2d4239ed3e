"""Line plots in the theme's colours."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.color import Color
from textual_plotext import PlotextPlot


@dataclass(frozen=True)
class Line:
    xs: Sequence[float]
    ys: Sequence[float]
    style: str
    """A theme variable, with a percentage to dim it: "$text-success 50%"."""
    marker: str = "braille"


class Plot(PlotextPlot):
    def on_mount(self) -> None:
        self.theme = "textual-clear"

    def show(self, lines: Sequence[Line], xticks: dict[float, str], yticks: dict[float, str]) -> None:
        """The ticks also set the ranges. Later lines are drawn over earlier ones."""
        plot = self.plt
        plot.clear_figure()
        plot.frame(False)
        for line in lines:
            draw = plot.plot if line.marker == "braille" else plot.scatter
            draw(list(line.xs), list(line.ys), marker=line.marker, color=self._rgb(line.style))
        for set_ticks, set_range, ticks in (
            (plot.xticks, plot.xlim, xticks),
            (plot.yticks, plot.ylim, yticks),
        ):
            if ticks:
                set_ticks(list(ticks), list(ticks.values()))
                set_range(min(ticks), max(ticks))
        self.refresh()

    def _rgb(self, style: str) -> tuple[int, int, int]:
        name, _, strength = style.removeprefix("$").partition(" ")
        colours = self.app.theme_variables
        share = float(strength.rstrip("%") or 100) / 100
        return Color.parse(colours["background"]).blend(Color.parse(colours[name]), share, 1).rgb
