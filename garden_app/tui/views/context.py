"""The Context tab: what the agent starts with, what a prompt would bring it, and what it chose to keep."""

from functools import partial
from typing import Any, ClassVar

from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input
from textual.worker import get_current_worker

from garden_app.text import one_line
from garden_app.tui import look
from garden_app.tui.keymap import bind
from garden_app.tui.look import BAD, GOOD, MUTED, WARN, words
from garden_app.tui.views.view import View
from garden_app.tui.widgets import telling
from garden_app.tui.widgets.panel import Panel
from garden_app.tui.widgets.row_list import RowList
from garden_core.errors import GardenError
from garden_core.recall.candidates import Candidate
from garden_core.recall.context import Context, Quote
from garden_core.recall.decisions import Decision
from garden_core.recall.opening import OpeningFile, opening_files
from garden_core.snapshot import Snapshot

_INVITATION = (
    "Press {context_prompt} and type a prompt, to see which memories the agent would be given with it."
)
_HOW = (
    "`garden hook` gives an agent this context with every prompt, and `garden mcp` lets it ask and remember."
)
_DECISIONS = 50
_POLL_SECONDS = 2
"""A refusal changes no memory, so no snapshot announces it."""


class ContextView(View):
    TITLE = "Context"
    ABOUT = (
        "What the agent loads at the start, what the prompt hook would add to any prompt, and what the agent "
        "chose to remember. Trying a prompt here records no recall."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("context_prompt", "ask", "Prompt"),
        bind("context_read", "read", "Read"),
        bind("context_decisions", "switch", "Decisions"),
        bind("context_clear", "clear", "Clear"),
        Binding("down", "leave_prompt", show=False),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._prompt = Input(compact=True, select_on_focus=False)
        self._given: RowList[Quote | Candidate] = RowList(telling.given_row, id="given", row_height=2)
        self._decisions: RowList[Decision] = RowList(telling.decision_row, id="decisions", title="Decisions")
        self._opening = Panel(id="opening")
        self._manifest = Panel(id="manifest", title="Manifest")
        self._detail = Panel(id="told")
        self._given.add_class("first")
        self._decisions.empty = "None yet. An agent offers memories over MCP."

    def compose(self) -> ComposeResult:
        self._prompt.placeholder = self.hint("{context_prompt} to try a prompt")
        yield self._prompt
        with Horizontal(id="telling"):
            yield self._given
            with Vertical(id="agent"):
                yield self._opening
                yield self._manifest
                yield self._decisions
        yield self._detail

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, lambda: self.display and self._read_decisions())

    def applies(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "clear":
            return bool(self._prompt.value or self._prompt.has_focus)
        return action != "read" or self._highlighted_row() is not None

    def redraw(self) -> None:
        self._read_opening(self.garden)
        self._read_decisions()
        self._try_prompt()

    def follow_selection(self) -> None:
        """Nothing here depends on the selection."""

    def on_input_changed(self) -> None:
        self._given.cursor = 0
        self._try_prompt()

    def on_descendant_focus(self, _: events.DescendantFocus) -> None:
        self._describe()

    @on(Input.Submitted)
    def action_leave_prompt(self) -> None:
        self._given.focus()

    @on(RowList.Moved)
    def choose(self) -> None:
        if (row := self._highlighted_row()) is not None:
            self.grounds.select(row)
        self._describe()

    @on(RowList.Opened)
    def action_read(self) -> None:
        if self._highlighted_row() is not None:
            self.choose()
            self.grounds.show_tab("memories")

    def text_to_copy(self) -> str:
        return self._detail.text

    def action_ask(self) -> None:
        self._prompt.focus()

    def action_switch(self) -> None:
        (self._decisions if self._given.has_focus else self._given).focus()

    def action_clear(self) -> None:
        self._prompt.value = ""
        self._given.focus()

    def _highlighted_row(self) -> int | None:
        item = self._decisions.current if self._decisions.has_focus else self._given.current
        memory = item.candidate.memory if isinstance(item, Quote) else item and item.memory
        return self.garden.corpus.rows.get(memory.id) if memory else None

    def _try_prompt(self) -> None:
        if self._prompt.value.strip() and self.garden.memories:
            self._fetch(self.garden, self._prompt.value)
            return
        self._given.empty = self.hint(_INVITATION) if self.garden.memories else self.waiting("")
        self._given.border_title, self._given.border_subtitle = "Given with a prompt", ""
        self._given.show([])
        self._describe()

    @work(thread=True, exclusive=True, group="prompt")
    def _fetch(self, garden: Snapshot, prompt: str) -> None:
        """As the hook does: from keywords while the models are cold, and again once they have answered."""
        engine, worker = self.grounds.engine, get_current_worker()
        ask = partial(engine.context, prompt, agent=garden.corpus.format.name, quick=True, within=garden)
        for by_meaning in (True,) if engine.warm else (False, True) if garden.web else (False,):
            if not worker.is_cancelled:
                found = ask(by_meaning=by_meaning)
                self.call_later(self._show_context, garden, prompt, found, by_meaning)

    def _show_context(self, garden: Snapshot, prompt: str, found: Context, by_meaning: bool) -> None:
        if prompt != self._prompt.value or garden is not self.garden:
            return
        self._given.empty = "Nothing bears on this prompt, so the agent is given nothing."
        self._given.show([*found.quotes, *found.loaded])
        spent = look.gauge(found.tokens / found.budget, 8, GOOD)
        self._given.border_title = (
            Content("Given  ") + spent + f" {found.tokens:,} of {found.budget:,} tokens"
        )
        caveats = [f"no room for {found.left_out:,} more"] * bool(found.left_out)
        caveats += ["by keyword only"] * (not by_meaning) + ["not yet reviewed"] * (not garden.reviewed)
        caveats += [one_line(note).partition(". ")[0].rstrip(".") for note in found.notes]
        self._given.border_subtitle = words(" · ".join(caveats), WARN)
        self._describe()

    @work(thread=True, exclusive=True, group="opening")
    def _read_opening(self, garden: Snapshot) -> None:
        self.call_later(self._show_opening, opening_files(garden.corpus))

    def _show_opening(self, files: list[OpeningFile]) -> None:
        total = sum(each.tokens for each in files)
        self._opening.label("Loaded at the start", f"{total:,} tokens" if files else "")
        self._opening.show(partial(telling.opening, files))

    @work(thread=True, exclusive=True, group="decisions")
    def _read_decisions(self) -> None:
        engine = self.grounds.engine
        try:
            self.call_later(self._show_decisions, engine.manifest(0), engine.decisions(_DECISIONS))
        except GardenError as error:
            self.call_later(self._manifest.show, words(one_line(str(error)), BAD))

    def _show_decisions(self, manifest: dict[str, Any], decisions: list[Decision]) -> None:
        self._manifest.show(partial(telling.manifest, manifest, self.grounds.spacious))
        if decisions != self._decisions.items:
            self._decisions.show(decisions)
            self._describe()

    def _describe(self) -> None:
        """Fill the bottom panel from whichever list the person is in."""
        decision, given = self._decisions.current, self._given.current
        if decision and (self._decisions.has_focus or not (given or self._prompt.value)):
            self._detail.label(f"Why it was {'kept' if decision.kept else 'declined'}")
            self._detail.show(telling.reasons(decision), decision.at)
        elif isinstance(given, Quote):
            self._detail.label("As the agent reads it")
            self._detail.show(telling.as_read(given), given.line)
        elif given and given.memory:
            self._detail.label("Not repeated: the agent has loaded it", look.whereabouts(given.memory))
            self._detail.show(look.prose(given.text), given.text)
        else:
            self._detail.label("")
            self._detail.show(look.prose(_HOW).stylize_before(MUTED))
        self.refresh_bindings()
