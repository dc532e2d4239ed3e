import asyncio
import time
from contextlib import asynccontextmanager

import pytest
from textual.events import Key
from textual.keys import _character_to_key

from garden_app.tui.app import GardenApp
from support import opened


class Driver:
    """A person at the running app."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def selected(self):
        return self.app.grounds.snapshot.memories[self.app.grounds.row]

    async def press(self, *keys):
        """All at once, as a terminal may deliver them."""
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(Key(name, " " if key == "space" else key if len(key) == 1 else None))
        await self.pilot.pause()
        await self.app.waiting_keys.join()
        await self.pilot.pause()

    async def type(self, text):
        await self.press(*text)

    async def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (condition() if callable(condition) else condition in self.screen):
            assert time.monotonic() < deadline, f"Never saw {condition} in:\n{self.screen}"
            await asyncio.sleep(0.03)


@pytest.fixture
def running():
    @asynccontextmanager
    async def running(root, size=(160, 45), *, wait=True):
        async with GardenApp(lambda: opened(root)).run_test(size=size, notifications=True) as pilot:
            driver = Driver(pilot)
            await pilot.app.ready.wait()
            if wait:
                await driver.until(
                    lambda: driver.app.grounds.present.reviewed and not driver.app.grounds.activity.doing, 300
                )
            yield driver

    return running
