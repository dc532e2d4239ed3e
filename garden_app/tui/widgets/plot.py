"""Line plots in the theme's colours."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.app import RenderResult
from textual.color import Color
from textual.geometry import Size
from textual_plotext import PlotextPlot


@dataclass(frozen=True)
class Line:
    xs: Sequence[float]
    ys: Sequence[float]
    style: str
    """A theme variable, with a percentage to dim it: "$text-success 50%"."""
    marker: str = ""
    """Without one, the points are joined."""


class Plot(PlotextPlot):
    """Building a plot takes longer than the rest of a frame, so the same one is never built twice running."""

    _shown: object = None
    _built: tuple[Size, RenderResult] | None = None

    def on_mount(self) -> None:
        self.theme = "textual-clear"

    def render(self) -> RenderResult:
        if self._built is None or self._built[0] != self.size:
            self._built = self.size, super().render()
        return self._built[1]

    def show(self, lines: Sequence[Line], xticks: dict[float, str], yticks: dict[float, str]) -> None:
        """The ticks also set the ranges. Later lines are drawn over earlier ones."""
        if (shown := (lines, xticks, yticks, self.app.theme)) == self._shown:
            return
        self._shown, self._built = shown, None
        plot = self.plt
        plot.clear_figure()
        plot.frame(False)
        for line in lines:
            draw = plot.scatter if line.marker else plot.plot
            draw(list(line.xs), list(line.ys), marker=line.marker or "braille", color=self._rgb(line.style))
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
