"""The results, printed as they come."""

from collections import Counter
from contextlib import contextmanager
from statistics import quantiles

import processes

_WIDTHS = (58, 11, 11, 9, 11)


def p95(samples):
    return quantiles(samples, n=20, method="inclusive")[-1]


def shown(value, unit):
    if unit == "s" and value < 1:
        value, unit = value * 1_000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


class Table:
    def __init__(self, limit):
        """`limit` is the seconds that an ordinary measure may take."""
        self._limit = limit
        self.verdicts = Counter()

    def heading(self, title, baseline=""):
        print(f"\n{title}" + (f", beside {baseline}" if baseline else ""))
        self._line("", "garden", "baseline", "ratio", "target")

    def row(self, work, value, baseline=None, *, unit="s", most=None, least=None, faster=None):
        """A target is a ratio to the baseline if there is one. `faster` is the least inverse ratio."""
        ratio = value / baseline if baseline else value
        if faster:
            ratio, least = 1 / ratio, faster
        target = verdict = ""
        if bound := most or least:
            target = ("≤ " if most else "≥ ") + (f"{bound:.3g} ×" if baseline else shown(bound, unit))
            verdict = "reached" if (ratio <= bound if most else ratio >= bound) else "MISSED"
        compared = (shown(baseline, unit), shown(ratio, "×")) if baseline else ("", "")
        self._line(work, shown(value, unit), *compared, target, verdict)
        self.verdicts[verdict] += 1

    def blank(self, work, why):
        print(f"  {work:{_WIDTHS[0]}} NO FIGURE: {why}", flush=True)
        self.verdicts["no figure"] += 1

    @contextmanager
    def measuring(self, work, patience=1):
        """Whatever goes wrong, or takes too long, costs only these rows."""
        try:
            with processes.time_limit(self._limit * patience):
                yield
        except Exception as error:
            self.blank(work, error if isinstance(error, processes.Failed) else repr(error))
        finally:
            processes.stop()

    def _line(self, work, *cells):
        widths = (*_WIDTHS[1:], 9)
        figures = "".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=False))
        print(f"  {work:{_WIDTHS[0]}}{figures}".rstrip(), flush=True)
