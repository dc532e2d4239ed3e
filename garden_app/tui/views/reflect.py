"""The Reflect tab: run a cycle, choose among its proposals, and look back over what was done."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import ClassVar, TypeVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.worker import get_current_worker

from garden_app.text import one_line
from garden_app.tui import look
from garden_app.tui.dialogs import Write
from garden_app.tui.keymap import bind
from garden_app.tui.look import BAD, COOL, FAINT, GOOD, MUTED, WARN, lines, words
from garden_app.tui.views.view import View
from garden_app.tui.widgets.cycle_overview import phase_lines, vitals_lines
from garden_app.tui.widgets.journal import Journal
from garden_app.tui.widgets.panel import Panel
from garden_app.tui.widgets.row_list import RowList
from garden_app.tui.widgets.trends import Trends
from garden_core.errors import GardenError
from garden_core.progress import Cancelled
from garden_core.prose import unmask
from garden_core.reflection.cycle import Cycle, Phase
from garden_core.reflection.history import past_cycles
from garden_core.reflection.proposal import Proposal

T = TypeVar("T")

_SOURCES_SHOWN = 8
_SIGNS = {True: ("✓", GOOD), False: ("✕", BAD), None: ("○", FAINT)}
_INVITATION = (
    "Press {reflect_run} to reflect.\n\nThe garden proposes merges, insights and lasting facts. "
    "Nothing changes until you apply them."
)


class ReflectView(View):
    TITLE = "Reflect"
    ABOUT = (
        "A cycle proposes changes, each with its reason and exact diff. Those that are safe start out "
        "accepted (✓). What is left open (○) comes back next time; what is rejected (✕) never does."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("reflect_run", "run", "Run"),
        bind("reflect_cancel", "cancel", "Cancel"),
        bind("reflect_accept", "decide(True)", "Accept"),
        bind("reflect_reject", "decide(False)", "Reject"),
        bind("reflect_reword", "reword"),
        bind("reflect_accept_all", "accept_all"),
        bind("reflect_apply", "apply", "Apply"),
        bind("reflect_history", "history", "History"),
        bind("reflect_undo", "undo_entry", "Undo this"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._list = RowList(self._draw, id="proposals").add_class("first")
        self._journal = Journal()
        self._detail = Panel(id="detail", can_focus=True)
        self._cycle: Cycle | None = None
        self._phases: list[Phase] = []
        self._doing = ""
        """Empty unless a cycle is running."""
        self._verdicts: dict[str, bool | None] = {}

    def compose(self) -> ComposeResult:
        with Horizontal(id="overview"):
            yield Panel(id="phases", title="Phases")
            yield Panel(id="vitals")
        with Horizontal(classes="split"):
            with Vertical(id="lists"):
                yield self._list
                yield self._journal
            with Vertical(id="details"):
                yield self._detail
                yield Trends()

    @property
    def _brief(self) -> bool:
        """A short screen gives the phases and the health a line each."""
        return self.screen.has_class("short")

    def on_resize(self) -> None:
        self.redraw()

    def applies(self, action: str, parameters: tuple[object, ...]) -> bool:
        browsing = self.has_class("history")
        if action in ("decide", "reword", "accept_all"):
            return bool(self._list.items) and not browsing
        return {
            "run": not self._doing,
            "cancel": bool(self._doing or self._cycle),
            "apply": self._cycle is not None and not browsing,
            "undo_entry": browsing and self._journal.current is not None,
        }.get(action, True)

    def enter(self) -> None:
        self.remove_class("history")
        super().enter()

    def follow_selection(self) -> None:
        """Proposals are about several memories, so the selection stays as it is."""

    def redraw(self) -> None:
        try:
            self._journal.show(self.grounds.engine.history())
        except GardenError as error:
            self._journal.empty = str(error)
            self._journal.show([])
        self.query_one(Trends).show(past_cycles(self.grounds.present.corpus))
        self._show_progress()
        self._show_cycle()

    def on_descendant_focus(self) -> None:
        if not self._detail.has_focus:
            self.set_class(self._journal.has_focus, "history")
            self._show_cycle()

    def text_to_copy(self) -> str:
        return self._detail.text

    def action_history(self) -> None:
        self.toggle_class("history")
        (self._journal if self.has_class("history") else self._list).focus()

    def action_run(self) -> None:
        self._reset("Starting")
        self.remove_class("history")
        self._list.focus()
        self._run()

    def action_cancel(self) -> None:
        self.workers.cancel_node(self)
        self._reset()

    def action_decide(self, accept: bool) -> None:
        if proposal := self._list.current:
            self._verdicts[proposal.id] = None if self._verdicts.get(proposal.id) is accept else accept
            self._list.action_move(1)

    def action_accept_all(self) -> None:
        undecided = [proposal.id for proposal in self._list.items if self._verdicts.get(proposal.id) is None]
        self._verdicts = self._verdicts | dict.fromkeys(undecided, True) if undecided else {}
        self._show_cycle()

    def action_reword(self) -> None:
        proposal = self._list.items[self._list.cursor]

        def save(text: str) -> None:
            reworded = proposal.reworded(unmask(text, proposal.text))
            self._list.show([reworded if each is proposal else each for each in self._list.items])
            self._verdicts[proposal.id] = True
            self._show_cycle()

        if proposal.text:
            self.app.push_screen(Write("Reword it", proposal.text, save))
        else:
            self.grounds.tell("This proposal has no wording to change.")

    def action_apply(self) -> None:
        if cycle := self._cycle:
            with self.grounds.complaining():
                self.grounds.commit(cycle.plan(self._decided(True), self._decided(False)))
                self._cycle = None
                self._list.show([])
                self._journal.action_move(-self._journal.cursor)
                self.action_history()

    def action_undo_entry(self) -> None:
        if entry := self._journal.current:
            self.grounds.action_undo(entry.id)

    @work(thread=True, exclusive=True)
    def _run(self) -> None:
        worker = get_current_worker()

        def post(update: Callable[[T], None], news: T) -> None:
            if worker.is_cancelled:
                raise Cancelled
            self.call_later(lambda: None if worker.is_cancelled else update(news))

        def progress(doing: str, done: int, total: int) -> None:
            post(self._advance, f"{doing} {done:,}/{total:,}" if total else doing)

        with suppress(Cancelled):
            try:
                post(self._finish, self.grounds.engine.reflect(progress, partial(post, self._end_phase)))
            except GardenError as error:
                post(self._fail, error)

    def _advance(self, doing: str) -> None:
        self._doing = doing
        self._show_progress()

    def _end_phase(self, phase: Phase) -> None:
        self._phases.append(phase)
        self._show_progress()

    def _finish(self, cycle: Cycle) -> None:
        self._cycle = cycle
        self._verdicts = {proposal.id: True for proposal in cycle.unattended}
        self._list.show(cycle.proposals, 0)
        self._advance("")
        self._show_cycle()

    def _fail(self, error: GardenError) -> None:
        self._reset()
        self.grounds.complain(error)

    def _reset(self, doing: str = "") -> None:
        self._cycle, self._phases, self._doing, self._verdicts = None, [], doing, {}
        self._list.show([])
        self._show_progress()
        self._show_cycle()

    def _decided(self, accept: bool) -> list[Proposal]:
        return [proposal for proposal in self._list.items if self._verdicts.get(proposal.id) is accept]

    def _show_progress(self) -> None:
        self.query_one("#phases", Panel).show(
            partial(phase_lines, list(self._phases), self._doing, self._brief)
        )

    @on(RowList.Moved)
    def _show_cycle(self) -> None:
        cycle, past, vitals = (
            self._cycle,
            past_cycles(self.grounds.present.corpus),
            self.query_one("#vitals", Panel),
        )
        self.refresh_bindings()
        self._list.refresh()
        idle = (
            _INVITATION
            if self.grounds.engine.is_folder
            else "Shared gardens are read-only. Each reflects in its own folder."
        )
        done = "Nothing to propose. {reflect_apply} records the cycle."
        self._list.empty = self.hint(
            "Reflecting… {reflect_cancel} cancels." if self._doing else done if cycle else idle
        )
        self._list.border_title = (
            f"Proposals: {len(self._decided(True))} of {len(self._list.items)} accepted"
            if cycle
            else "Proposals"
        )
        if cycle:
            vitals.label("Before → after")
            vitals.show(vitals_lines(self._brief, cycle.before, cycle.after(self._decided(True))))
        else:
            garden = self.grounds.present
            vitals.label("Last cycle" if past else "Now")
            vitals.show(
                vitals_lines(self._brief, past[-1].before, past[-1].after)
                if past
                else vitals_lines(self._brief, Cycle(garden, (), (), ()).before)
            )
        if self.has_class("history"):
            self._journal.describe(self.grounds.engine, self._detail)
        elif proposal := self._list.current:
            self._detail.label(words(proposal.kind))
            self._detail.show(self._describe(proposal), proposal.id)
        else:
            self._detail.label("")
            self._detail.show(
                words("\n\n".join(cycle.notes if cycle and cycle.notes else [self.ABOUT]), MUTED)
            )

    def _describe(self, proposal: Proposal) -> Content:
        garden = self.grounds.present
        try:
            change = look.diff(self.grounds.engine.preview(proposal.plan))
        except GardenError as error:
            change = words(str(error), BAD)
        rows = (garden.corpus.rows.get(memory.id) for memory in proposal.memories[:_SOURCES_SHOWN])
        sources = [look.headline(garden, row, dated=True) for row in rows if row is not None]
        if (more := len(proposal.memories) - _SOURCES_SHOWN) > 0:
            sources.append(words(f"and {more:,} more", MUTED))
        notes = [words(f"\n{note}", WARN) for note in self._cycle.notes] if self._cycle else []
        return lines([words(proposal.reason), Content(), change, words("\nFrom", "bold"), *sources, *notes])

    def _draw(self, proposal: Proposal, width: int) -> Content:
        verdict = self._verdicts.get(proposal.id)
        sign, style = _SIGNS[verdict]
        title = words(one_line(proposal.title), f"strike {MUTED}" if verdict is False else "")
        return words(f"{sign} ", f"bold {style}") + title.stylize(COOL, 0, len(title.plain.partition(" ")[0]))
