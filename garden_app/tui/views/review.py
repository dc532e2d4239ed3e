"""The Review tab: the garden finds, and a person decides with one key."""

import re
from collections.abc import Callable
from typing import ClassVar

from rapidfuzz.distance import Indel
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content

from garden_app.text import date, one_line, shown
from garden_app.tui import look
from garden_app.tui.dialogs import Write
from garden_app.tui.keymap import bind
from garden_app.tui.look import ACCENT, BAD, GOOD, MUTED, WARN, lines, words
from garden_app.tui.views.view import View
from garden_app.tui.widgets.panel import Drawn, Panel
from garden_app.tui.widgets.row_list import RowList
from garden_core.curation import actions
from garden_core.errors import GardenError
from garden_core.plan import Plan
from garden_core.prose import UNSPACED, counted, plain, undated
from garden_core.review import resolve
from garden_core.review.queue import Item

_KINDS = {"contradiction": ("≠", BAD), "duplicate": ("=", WARN), "stale": ("?", MUTED)}
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_LETTERS = "ABC"
_LONGEST_CLAIM = 3_000


class ReviewView(View):
    TITLE = "Review"
    ABOUT = (
        "Contradictions (≠) come first, then duplicates (=), then stale core memories (?). The change that "
        "{review_accept} would make is always shown first. A log keeps its text and gains a note. "
        "{undo} undoes any answer."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("review_accept", "keep", "Accept"),
        bind("review_keep_a", "keep(0)", "Keep A"),
        bind("review_keep_b", "keep(1)", "Keep B"),
        bind("review_keep_c", "keep(2)", "Keep C"),
        bind("review_keep_both", "keep_all", "Both"),
        bind("review_rewrite", "rewrite", "Rewrite"),
        bind("review_retire", "retire", "Retire"),
        bind("review_later", "later", "Later"),
        bind("review_open", "open"),
        bind("review_verify_all", "verify_all", "Verify all"),
        bind("review_merge", "merge_exact"),
        bind("review_left", "lean(-1)", priority=True),
        bind("review_right", "lean(1)", priority=True),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._queue = RowList(self._draw_item, id="queue").add_class("first")
        self._cards = [Panel(id=f"side-{letter}") for letter in _LETTERS]
        self._leaning: dict[str, int] = {}
        self._just_answered: list[str] = []

    def compose(self) -> ComposeResult:
        yield self._queue
        with Vertical(id="question"):
            yield Horizontal(*self._cards, id="sides")
            yield Drawn(id="suggestion")
            yield Panel(id="change", can_focus=True)

    def applies(self, action: str, parameters: tuple[object, ...]) -> bool:
        item = self._queue.current
        if item is None:
            return False
        if action == "keep" and parameters:
            return item.kind != "stale" and parameters[0] in range(len(item.sides))
        stale = item.kind == "stale"
        return {"keep_all": not stale, "retire": stale, "verify_all": stale}.get(action, True)

    def enter(self) -> None:
        """Start at what has just arrived, else at the selected memory's question, else at the most urgent."""
        items, row = self._items(), self.grounds.row
        selected = None if row is None else self.garden.memories[row]
        starts = (
            index
            for index, item in enumerate(items)
            if self.grounds.is_news(item) or (item.kind != "stale" and selected in item.memories)
        )
        self._queue.show(items, next(starts, 0))
        super().enter()

    def redraw(self) -> None:
        garden, was, items = self.grounds.present, self._queue.current, self._items()
        ids = [item.id for item in items]
        # An answer that was undone comes back under the cursor.
        undone = [id for id in self._just_answered if id in ids]
        self._just_answered = [id for id in self._just_answered if id not in undone]
        # A stale item that is merely on top gives way to a conflict that has just been found.
        staying = [was.id] if was and was.id in ids and (self._queue.cursor or was.kind != "stale") else []
        wanted = undone or staying
        self._queue.show(items, ids.index(wanted[0]) if wanted else None)
        unfinished = "incomplete: no models" if self.grounds.activity.failure else "still looking…"
        self._queue.border_subtitle = words("" if garden.reviewed else unfinished, WARN)
        self._queue.empty = self.waiting(
            "Nothing to review. The garden agrees with itself." if garden.reviewed else "Still looking…"
        )
        self.set_class(not ids, "nothing")
        self.show_item()

    def follow_selection(self) -> None:
        """The queue leads the selection here."""

    @on(RowList.Moved)
    def pick(self) -> None:
        self.show_item()
        if item := self._queue.current:
            self.grounds.select(self.garden.corpus.rows[item.keeper.id])

    def show_item(self) -> None:
        self.refresh_bindings()
        item, items = self._queue.current, self._queue.items
        if item is None:
            self._queue.border_title = "Review"
            return
        same = [other for other in items if other.kind == item.kind]
        self._queue.border_title = f"{item.kind.capitalize()} {same.index(item) + 1:,} of {len(same):,}"
        self.set_class(item.kind == "stale", "stale")
        side = self._side(item)
        first = max(0, side - len(self._cards) + 1)
        for index, card in enumerate(self._cards, first):
            card.display = index < len(item.sides)
            if card.display:
                self._show_side(card, item, index, kept=index == side)
        verb = "Verify it" if item.kind == "stale" else f"Keep {_name(item.suggested)}"
        self.query_one("#suggestion", Drawn).show(words(f"{verb}. ", f"bold {GOOD}") + words(item.reason))
        change = self.query_one("#change", Panel)
        does = "verifies it" if item.kind == "stale" else f"keeps {_name(side)}"
        change.label(words(self.hint(f"{{review_accept}} {does}") * self.grounds.engine.is_folder))
        try:
            patches = self.grounds.engine.preview(resolve.keep(item, side, self.grounds.engine.clock()))
            change.show(look.diff(patches, context=2 * self.grounds.spacious), (item.id, side))
        except GardenError as error:
            change.show(words(str(error), BAD))

    def text_to_copy(self) -> str:
        item = self._queue.current
        return shown(item.sides[self._side(item)][0].text) if item else ""

    def action_lean(self, step: int) -> None:
        if item := self._queue.current:
            self._leaning[item.id] = (self._side(item) + step) % len(item.sides)
            self.show_item()

    def action_keep(self, side: int | None = None) -> None:
        self._answer(lambda item, now: resolve.keep(item, self._side(item) if side is None else side, now))

    def action_keep_all(self) -> None:
        self._answer(lambda item, _: resolve.keep_all(item))

    def action_retire(self) -> None:
        if item := self._queue.current:
            plan = resolve.retire(item)
            self.grounds.propose(plan, plan.summary)

    def action_later(self) -> None:
        self._queue.action_move(1 if self._queue.cursor + 1 < len(self._queue.items) else -self._queue.cursor)

    def action_rewrite(self) -> None:
        if item := self._queue.current:
            text, clock = item.sides[self._side(item)][0].text, self.grounds.engine.clock
            dialog = Write(
                "Say it once", text, lambda text: self.grounds.commit(resolve.rewrite(item, text, clock()))
            )
            self.app.push_screen(dialog)

    def action_open(self) -> None:
        if item := self._queue.current:
            self.grounds.select(self.garden.corpus.rows[item.sides[self._side(item)][0].memory.id])
            self.grounds.show_tab("memories")

    def action_verify_all(self) -> None:
        items = self._queue.items
        disputed = {memory.id for item in items if item.kind == "contradiction" for memory in item.memories}
        stale = [item.keeper for item in items if item.kind == "stale" and item.keeper.id not in disputed]
        if not stale:
            self.grounds.tell("Each stale memory is disputed. Settle the contradictions first.")
            return
        why = f"Say that {counted(len(stale), 'stale memory')} can still be trusted, without reading each."
        self.grounds.propose(actions.verify(stale), "Verify all that are stale and undisputed", why)

    def action_merge_exact(self) -> None:
        with self.grounds.complaining():
            plan = resolve.merge_exact(self._queue.items, self.grounds.engine.clock())
            self.grounds.propose(plan, plan.summary)

    def _answer(self, plan: Callable[[Item, float], Plan]) -> None:
        if item := self._queue.current:
            with self.grounds.complaining():
                self.grounds.commit(plan(item, self.grounds.engine.clock()))
                self._just_answered.append(item.id)

    def _items(self) -> list[Item]:
        return sorted(self.grounds.present.queue, key=lambda item: not self.grounds.is_news(item))

    def _draw_item(self, item: Item, width: int) -> Content:
        (sign, style), stale = _KINDS[item.kind], item.kind == "stale"
        text = one_line(plain(shown(undated(item.sides[item.suggested][0].text))[:400]))
        badge = words("new " * self.grounds.is_news(item), ACCENT) + words(
            "" if stale else f"{item.confidence:.0%}", MUTED
        )
        return look.ends(words(f"{sign} ", f"bold {style}") + words(text, MUTED * stale), badge, width)

    def _side(self, item: Item) -> int:
        return min(self._leaning.get(item.id, item.suggested), len(item.sides) - 1)

    def _show_side(self, card: Panel, item: Item, index: int, *, kept: bool) -> None:
        garden, side = self.grounds.present, item.sides[index]
        claim, other = side[0], item.sides[index - 1][0]
        memory, row = claim.memory, garden.corpus.rows[claim.memory.id]
        facts = [
            garden.layer(row),
            "pinned" * memory.pinned,
            f"also in {counted(len(side) - 1, 'other place')}" * (len(side) > 1),
        ]
        if speaker := garden.speakers[row]:
            facts.insert(0, f"{speaker}, trust {garden.decay.trust[row]:.2f}")
        heading = plain(memory.text).split("\n")[0] if claim.line > memory.line else ""
        about = memory.title or heading or " › ".join(memory.context[1:])
        text = look.prose(claim.text) if item.kind == "stale" else _marked(claim.text, other.text)
        footer = [words(one_line(fact), MUTED) for fact in (" · ".join(filter(None, facts)), about) if fact]
        card.set_class(kept, "kept")
        name = "" if item.kind == "stale" else f"{_name(index)} · "
        card.label(
            words(name + date(memory) + " ✓" * kept),
            words(one_line(look.short_place(f"{memory.file}:{claim.line}"))),
        )
        card.show(
            lambda width: lines([text, *(look.fitted(fact, width) for fact in footer)]), (item.id, index)
        )


def _name(side: int) -> str:
    return _LETTERS[side] if side < len(_LETTERS) else f"copy {side + 1:,}"


def _marked(text: str, other: str) -> Content:
    """A claim, with the words that the other lacks marked."""
    text, other = (plain(shown(undated(each)))[:_LONGEST_CLAIM] for each in (text, other))
    own, content = list(_WORD.finditer(text)), Content(text)
    for step in Indel.opcodes([word[0].casefold() for word in own], _WORD.findall(other.casefold())):
        if step.tag != "equal" and step.src_end > step.src_start:
            content = content.stylize(
                f"bold underline {WARN}", own[step.src_start].start(), own[step.src_end - 1].end()
            )
    return content
