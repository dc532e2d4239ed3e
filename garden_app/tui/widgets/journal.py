"""Every change that was made, and the report of each reflection."""

from textual.content import Content

from garden_app.text import one_line
from garden_app.tui import look
from garden_app.tui.look import BAD, MUTED, words
from garden_app.tui.widgets.panel import Panel
from garden_app.tui.widgets.row_list import RowList
from garden_core.clock import iso
from garden_core.errors import GardenError
from garden_core.garden import Garden
from garden_core.reflection.history import report_of
from garden_core.store.ledger import Entry


class Journal(RowList[Entry]):
    empty = "No changes yet. Each one will be listed here, and can be undone."

    def __init__(self) -> None:
        super().__init__(_draw, id="journal", title="Journal and reports")

    def describe(self, garden: Garden, panel: Panel) -> None:
        """Show the highlighted entry: a reflection's report, or else what it changed."""
        entry = self.current
        if entry is None:
            panel.label("")
            panel.show(Content())
            return
        try:
            report = report_of(garden.snapshot.corpus, entry.id)
            panel.label("Report" if report else "Change")
            panel.show(look.prose(report) if report else look.diff(garden.patches(entry.id)), entry.id)
        except GardenError as error:
            panel.show(words(str(error), BAD))


def _draw(entry: Entry, width: int) -> Content:
    summary = words(one_line(entry.summary), "" if entry.state == "done" else f"strike {MUTED}")
    return words(iso(entry.at)[5:16].replace("T", " ") + "  ", MUTED) + summary
