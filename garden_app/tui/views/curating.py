"""The keys that change memories by hand."""

from collections.abc import Callable
from typing import ClassVar

import click
from textual.app import SuspendNotSupported
from textual.binding import BindingType
from textual.content import Content

from garden_app.text import editable, edited, shown
from garden_app.tui import look
from garden_app.tui.dialogs import Choose, Confirm, Write
from garden_app.tui.keymap import bind
from garden_app.tui.views.view import View
from garden_core.curation import actions
from garden_core.errors import GardenError
from garden_core.memory import Memory
from garden_core.plan import Plan

_FOR_RETIRED = ("restore", "purge")
_FOR_ONE = ("edit", "edit_outside", "link")
_FOR_LIVING = (*_FOR_ONE, "pin", "verify", "retire")
_LONGEST_INLINE = 100_000


class Curating(View):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("memories_add", "add", "New"),
        bind("memories_edit", "edit", "Edit"),
        bind("memories_editor", "edit_outside"),
        bind("memories_pin", "pin", "Pin"),
        bind("memories_verify", "verify"),
        bind("memories_link", "link"),
        bind("memories_retire", "retire", "Retire"),
        bind("memories_restore", "restore", "Restore"),
        bind("memories_purge", "purge", "Purge"),
    ]

    @property
    def chosen(self) -> list[Memory]:
        """The selected memories, or else the one under the cursor."""
        raise NotImplementedError

    def done_with_chosen(self) -> None:
        raise NotImplementedError

    def applies(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action not in (*_FOR_RETIRED, *_FOR_LIVING):
            return True
        chosen = self.chosen
        if len(chosen) > 1 and action in _FOR_ONE:
            return False
        return bool(chosen) and chosen[0].retired == (action in _FOR_RETIRED)

    def text_to_copy(self) -> str:
        return "\n\n".join(shown(memory.text) for memory in self.chosen)

    def action_add(self) -> None:
        clock = self.grounds.engine.clock
        self.app.push_screen(
            Write("A new memory", "", lambda text: self.grounds.commit(actions.add(text, clock())))
        )

    def action_edit(self, draft: str | None = None, memory: Memory | None = None) -> None:
        target = memory or self.chosen[0]
        if draft is None and len(target.text) > _LONGEST_INLINE:
            self.grounds.tell(
                self.hint("This memory is too long to edit here. {memories_editor} opens your editor.")
            )
            return
        dialog = Write(
            target.place,
            target.text,
            lambda text: self.grounds.commit(actions.edit(target, text)),
            draft=draft,
        )
        self.app.push_screen(dialog)

    def action_edit_outside(self) -> None:
        memory = self.chosen[0]
        try:
            with self.app.suspend():
                typed = click.edit(editable(memory.text), extension=".md")
        except (click.ClickException, SuspendNotSupported) as error:
            self.grounds.complain(
                GardenError(
                    f"The editor could not be run: {str(error).rstrip('.')}. "
                    + self.hint("Set $EDITOR, or press {memories_edit}.")
                )
            )
            return
        try:
            if typed is not None:
                self.grounds.commit(actions.edit(memory, edited(typed, memory.text)))
        except GardenError as error:
            self.grounds.complain(error)
            self.action_edit(typed, memory)

    def action_pin(self) -> None:
        self._act(lambda chosen: actions.pin(chosen, not all(memory.pinned for memory in chosen)))

    def action_verify(self) -> None:
        self._act(actions.verify)

    def action_restore(self) -> None:
        self._act(lambda chosen: actions.restore(self.grounds.present, chosen))

    def action_retire(self) -> None:
        plan = actions.retire(self.chosen)
        self.grounds.propose(
            plan, plan.summary, "It can be restored at any time.", then=self.done_with_chosen
        )

    def action_link(self) -> None:
        garden, memory = self.garden, self.chosen[0]

        def options(typed: str) -> list[int]:
            hits = self.grounds.engine.search(typed or memory.text[:200], by_meaning=False, within=garden)
            return [hit.row for hit in hits if garden.memories[hit.row].id != memory.id]

        def draw(row: int, width: int) -> Content:
            return look.headline(garden, row, dated=True)

        def link(row: int | None) -> None:
            if row is not None:
                self._act(lambda _: actions.link(memory, garden.memories[row]))

        self.app.push_screen(Choose("Link it to", options, draw), link)

    def action_purge(self) -> None:
        chosen = self.chosen

        def purge(sure: bool | None) -> None:
            with self.grounds.complaining():
                for memory in chosen if sure else ():
                    self.grounds.engine.purge(memory.id)
            self.grounds.catch_up(added=())

        warning = look.words(
            "This cannot be undone. The text leaves the ledger, the journal and the cache.\n", look.BAD
        )
        self.app.push_screen(
            Confirm("Purge for good", look.lines([warning, *map(look.memory_text, chosen)])), purge
        )

    def _act(self, plan: Callable[[list[Memory]], Plan]) -> None:
        with self.grounds.complaining():
            self.grounds.commit(plan(self.chosen))
            self.done_with_chosen()
