"""Keys that arrive together, over ssh or from tmux, act as if they had been pressed one by one."""

import asyncio
from typing import TypeVar

from textual import events
from textual.app import App
from textual.dom import DOMNode

T = TypeVar("T")
_PATIENCE_SECONDS = 2
_ROUNDS = 3
"""A key runs an action, which moves the focus or opens a dialog, which focuses its own field."""


class KeysInTurn(App[T]):
    """Textual routes a key at once, to whatever has the focus before earlier keys have moved it.

    Typing `/pond` would then pin a memory with its `p`. Here each key waits for the one before.
    """

    def __init__(self) -> None:
        super().__init__()
        self.waiting_keys: asyncio.Queue[events.Event] = asyncio.Queue()
        self.ready = asyncio.Event()
        """Keys wait while this is clear."""
        self.ready.set()

    def on_mount(self) -> None:
        self._usher = asyncio.create_task(self._let_keys_in())

    def on_unmount(self) -> None:
        self._usher.cancel()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.waiting_keys.put_nowait(event)
        else:
            await super().on_event(event)

    async def _let_keys_in(self) -> None:
        await self.ready.wait()
        while True:
            self.call_later(super().on_event, await self.waiting_keys.get())
            await _catch_up(self)
            for _ in range(_ROUNDS):
                for node in (self.focused or self.screen).ancestors_with_self if self.screen_stack else ():
                    await _catch_up(node)
            self.waiting_keys.task_done()


async def _catch_up(node: DOMNode) -> None:
    """Wait until a node has handled the messages that it has now, or has closed."""
    done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    if node.call_later(done.set_result, None):
        ends = [done] if isinstance(node, App) or not node.is_running else [done, node.task]
        await asyncio.wait(ends, timeout=_PATIENCE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
