"""The main screen: it holds the garden and the selection, and lets the tab in sight draw them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import ClassVar

from textual.actions import SkipAction, parse
from textual.app import ComposeResult, SystemCommand
from textual.binding import BindingType
from textual.content import Content
from textual.message import Message
from textual.screen import Screen
from textual.widgets import ContentSwitcher, Tab, Tabs

from garden_app.text import server_of, shown
from garden_app.tui import look
from garden_app.tui.app import TALL, WIDE
from garden_app.tui.dialogs import Confirm, Copyable, Notice
from garden_app.tui.help import help_text
from garden_app.tui.keymap import ACTIONS, TABS, Keymap, bind, declared
from garden_app.tui.selection import arrivals, most_resonant, row_now
from garden_app.tui.views.view import View
from garden_app.tui.widgets.key_bar import KeyBar
from garden_app.tui.widgets.masthead import masthead
from garden_app.tui.widgets.panel import Drawn, Panel
from garden_core.clock import DAY
from garden_core.curation.handover import handover
from garden_core.errors import GardenError
from garden_core.garden import Garden
from garden_core.live import Activity, Live
from garden_core.plan import Plan
from garden_core.prose import counted
from garden_core.review.queue import Item
from garden_core.snapshot import Snapshot
from garden_core.store.writer import Change

_QUIET_SECONDS = 1.5
_TICK_SECONDS = 60
_FARTHEST_DAYS = 36_500


@dataclass
class Reported(Message):
    """The engine has a newer snapshot, or is doing something else."""

    activity: Activity


def prepare(snapshot: Snapshot) -> None:
    """Do the slow parts of drawing it, on a thread that is not the screen's."""
    _ = snapshot.queue, snapshot.health, snapshot.patterns.beds, snapshot.decay.state, snapshot.classes
    _ = snapshot.corpus.index_faults


class Grounds(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(bind(f"go_{tab.lower()}", f"show_tab('{tab.lower()}')") for tab in TABS),
        bind("scroll_up", "read_on(-1)"),
        bind("scroll_down", "read_on(1)"),
        bind("week_back", "travel(-1)"),
        bind("week_on", "travel(1)"),
        bind("month_back", "travel(-4)"),
        bind("month_on", "travel(4)"),
        bind("today", "travel(0)"),
        bind("undo", "undo", "Undo"),
        bind("copy", "copy", "Copy"),
        bind("help", "help", "Help"),
        bind("quit", "app.quit", "Quit"),
    ]

    def __init__(self, engine: Garden, keys: Keymap) -> None:
        super().__init__()
        self.engine, self.keys = engine, keys
        self.present = self.snapshot = self._taken = engine.snapshot
        """The garden today, and on the day that the clock shows."""
        self.activity = Activity("Opening")
        self.days_ahead = 0
        self.row = most_resonant(engine.snapshot)
        """The selected memory, which follows the person from tab to tab."""
        self.arrived: dict[str, None] = {}
        """The ids of what was written while the app was open, in order."""
        self.selection_lost = False
        """The selected memory has gone, and a neighbour stands in."""
        self._chosen_by_person = False
        self._live = Live(engine, self._report)
        self._masthead = Drawn(id="masthead")
        self._tabs = Tabs(*(Tab(self._tab_label(tab), id=tab.lower()) for tab in TABS))
        self._tabs.can_focus = False
        self._views = {"garden": _new_view("garden")}
        self._switcher = ContentSwitcher(self._views["garden"], initial="garden")
        self._nearby: dict[int, Snapshot] = {}
        """The garden on days that the clock has shown, or may show next."""

    @property
    def view(self) -> View:
        return self._views[self._switcher.current or "garden"]

    @property
    def spacious(self) -> bool:
        return self.app.size.width >= WIDE and self.app.size.height >= TALL

    def compose(self) -> ComposeResult:
        yield self._masthead
        yield self._tabs
        yield self._switcher
        yield KeyBar()

    def on_mount(self) -> None:
        self._set_clock(0)
        self.view.enter()
        self.call_after_refresh(self._live.start)
        self.set_interval(_TICK_SECONDS, self._tick)
        self.set_timer(_QUIET_SECONDS, self._add_another_view)
        self.app.theme_changed_signal.subscribe(self, lambda _: self.view.redraw())

    def on_unmount(self) -> None:
        self._live.stop()

    def _report(self, snapshot: Snapshot, activity: Activity) -> None:
        prepare(snapshot)
        self.post_message(Reported(activity))

    def on_reported(self, reported: Reported) -> None:
        if not self.view.is_attached:  # the app is closing
            return
        was, self.activity = self.activity, reported.activity
        if not self.catch_up() and was.failure != self.activity.failure:
            self.view.redraw()
        if self.activity.failure not in ("", was.failure):
            self.complain(GardenError(self.activity.failure))
        self._draw_masthead()

    def catch_up(self, added: Iterable[str] | None = None) -> bool:
        """Show the engine's latest snapshot, with the cursor on the same memory. False if nothing is new.

        After a change of the app's own, `added` has the ids that count as arrivals.
        """
        before, after = self._taken, self.engine.snapshot
        if after is before:
            return False
        if after.memories is not before.memories:
            if before.memories or self.engine.is_folder:  # a server's first answer is no news
                self.arrived |= dict.fromkeys(arrivals(before, after) if added is None else added)
            row = None if self.row is None else row_now(before.memories[self.row], before, after)
            nearby = min(self.row or 0, len(after.memories) - 1) if after.memories else None
            self.row = nearby if row is None else row
            self.selection_lost = row is None and self.row is not None
        if not self._chosen_by_person and after.web and not before.web:
            self.row = most_resonant(after)
        asked = {item.id for item in before.queue} if self.arrived else set()
        if any(
            item.kind == "contradiction" and item.id not in asked and self.is_news(item)
            for item in after.queue
        ):
            self.tell("What was just written contradicts an older memory. It is first in Review.")
        self.present = self._taken = after
        self._nearby = {}
        self._set_clock(self.days_ahead)
        return True

    def is_news(self, item: Item) -> bool:
        """Whether something written while the app was open raised this question."""
        return item.kind != "stale" and any(memory.id in self.arrived for memory in item.memories)

    def select(self, row: int) -> None:
        self.row, self.selection_lost, self._chosen_by_person = row, False, True
        self.view.follow_selection()

    def commit(self, plan: Plan) -> None:
        """Apply a plan and say so. Raises GardenError."""
        change = self.engine.apply(plan)
        self._show_change(change, f"{plan.summary}. {self.keys['undo']} undoes it.")

    def _show_change(self, change: Change, news: str) -> None:
        self.catch_up(change.added)
        if instructions := [handover(patch) for patch in change.patches if patch.handed_over]:
            dialog = Copyable(
                "Give this to the agent, or it would stop trusting the file",
                look.words("\n\n".join(instructions)),
            )
            self.call_after_refresh(self.app.push_screen, dialog)
        else:
            self.tell(news)

    def propose(self, plan: Plan, title: str, why: str = "", then: Callable[[], None] = lambda: None) -> None:
        """Show a plan's exact change, and apply it if the person agrees."""

        def apply(agreed: bool | None) -> None:
            if agreed:
                with self.complaining():
                    self.commit(plan)
                    then()

        with self.complaining():
            reasons = [look.words(f"{why}\n")] if why else []
            self.app.push_screen(
                Confirm(title, look.lines([*reasons, look.diff(self.engine.preview(plan))])), apply
            )

    def tell(self, news: str) -> None:
        self.app.clear_notifications()
        self.app.notify(shown(news), markup=False, timeout=4)

    def complain(self, error: GardenError) -> None:
        self.app.notify(shown(str(error)), markup=False, severity="error", timeout=10)

    @contextmanager
    def complaining(self) -> Iterator[None]:
        try:
            yield
        except GardenError as error:
            self.complain(error)

    def show_tab(self, name: str) -> None:
        self.call_next(self.action_show_tab, name)

    async def action_show_tab(self, name: str) -> None:
        await self._add_view(name)
        with self._tabs.prevent(Tabs.TabActivated):
            self._tabs.active = name
        if name != self._switcher.current:
            self.app.clear_notifications()
            self._switcher.current = name
            self.view.enter()

    def on_tabs_tab_activated(self, activated: Tabs.TabActivated) -> None:
        self.show_tab(self._tabs.active)

    def action_travel(self, weeks: int) -> None:
        days = max(-_FARTHEST_DAYS, min(self.days_ahead + 7 * weeks, _FARTHEST_DAYS)) if weeks else 0
        self._set_clock(days)
        self._nearby = {near: self._on_day(near) for near in (days + 7 * weeks, days, days - 7 * weeks)}
        # A key that is held down finds its next step ready.
        ahead = partial(_prepare_day, self._nearby[days + 7 * weeks])
        self.call_after_refresh(self.run_worker, ahead, thread=True)

    def action_undo(self, entry: int | None = None) -> None:
        with self.complaining():
            change = self.engine.undo(entry)
            self._show_change(change, f"Undid: {change.entry.summary}.")
            self.view.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "undo" or self.engine.is_folder

    def action_read_on(self, direction: int) -> None:
        """Scroll each text that is longer than its panel, while the cursor stays in its list."""
        for panel in self.view.query(Panel):
            panel.scroll_relative(y=direction * max(1, panel.size.height - 1), animate=False)

    def action_copy(self) -> None:
        if text := self.get_selected_text() or self.view.text_to_copy():
            self.app.copy_to_clipboard(text)
            self.clear_selection()
        self.tell(f"Copied {counted(len(text), 'character')}." if text else "There is nothing here to copy.")

    def action_copy_text(self) -> None:
        """Ctrl-C copies what the mouse selected, and otherwise quits."""
        if not self.get_selected_text():
            raise SkipAction
        self.action_copy()

    def action_help(self) -> None:
        offered = [id for id, action in ACTIONS.items() if self.engine.is_folder or not action.changes]
        text = partial(help_text, self.view.TITLE, self.view.hint(self.view.ABOUT), self.keys, offered)
        self.app.push_screen(Notice(self.view.TITLE, text))

    def commands(self) -> Iterator[SystemCommand]:
        """What applies now, in the tab in sight and everywhere."""
        own = declared(self)
        for node, bindings in ((self.view, declared(self.view)), (self, own)):
            for id, binding in bindings.items():
                _, action, parameters = parse(binding.action)
                if node.check_action(action, parameters) and (node is self or id not in own):
                    title = binding.tooltip if node is self else f"{self.view.TITLE}: {binding.tooltip}"
                    key = look.words(f"Key: {self.keys[id]}").markup
                    yield SystemCommand(title, key, partial(self.app.run_action, binding.action, node))

    def _tab_label(self, tab: str) -> Content:
        return look.words(f"{self.keys[f'go_{tab.lower()}']} {tab}")

    def _tick(self) -> None:
        self.present, self._nearby = self.present.at(self.engine.clock()), {}
        self._set_clock(self.days_ahead)

    def _set_clock(self, days_ahead: int) -> None:
        self.days_ahead = days_ahead
        self.snapshot = self._on_day(days_ahead)
        waiting = sum(item.kind != "stale" for item in self.present.queue)
        tab = self._tabs.query_one("#review", Tab)
        label = self._tab_label("Review") + f" ({waiting:,})" * bool(waiting)
        if label.plain != tab.label_text:
            tab.label = label
        self._draw_masthead()
        self.view.redraw()

    def _on_day(self, days_ahead: int) -> Snapshot:
        if not days_ahead:
            return self.present
        return self._nearby.get(days_ahead) or self.present.at(self.present.now + days_ahead * DAY)

    async def _add_view(self, name: str) -> None:
        if name not in self._views:
            self._views[name] = _new_view(name)
            await self._switcher.add_content(self._views[name])

    async def _add_another_view(self) -> None:
        """One at a time while the person reads, so that no tab is slow to appear."""
        if missing := [tab.lower() for tab in TABS if tab.lower() not in self._views]:
            await self._add_view(missing[0])
            self.set_timer(0.2, self._add_another_view)

    def _draw_masthead(self) -> None:
        self._masthead.show(
            partial(
                masthead, self.snapshot, server_of(self.engine), self.keys, self.activity, self.days_ahead
            )
        )


def _new_view(name: str) -> View:
    """Each tab has its module in `views`, which is imported when the tab is first needed."""
    view: View = getattr(import_module(f"garden_app.tui.views.{name}"), f"{name.title()}View")(id=name)
    return view


def _prepare_day(snapshot: Snapshot) -> None:
    _ = snapshot.health, snapshot.decay.state, snapshot.classes
