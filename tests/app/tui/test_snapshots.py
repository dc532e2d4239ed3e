"""Pictures of each tab on the demo. After a deliberate change: `pytest --snapshot-update`."""

from dataclasses import replace
from pathlib import Path

import pytest

from garden_app.tui.app import GardenApp
from screenshots import SCENES
from support import opened


@pytest.mark.parametrize("size", [(80, 24), (160, 45)], ids=["80x24", "160x45"])
@pytest.mark.parametrize("tab", SCENES)
def test_tab(snap_compare, demo, monkeypatch, tab, size):
    garden = opened(demo)
    # Confidences differ a little with the processor, and would reorder the queue.
    findings = tuple(
        found if found.exact else replace(found, confidence=0.9) for found in garden.review().findings
    )
    garden.snapshot = replace(garden.snapshot, findings=findings)
    monkeypatch.setattr(Path, "home", lambda: garden.root.parent)
    monkeypatch.delenv("NO_COLOR", raising=False)

    async def play(pilot):
        await pilot.app.ready.wait()
        while pilot.app.grounds.activity.doing:
            await pilot.pause(0.02)
        await pilot.press(*SCENES[tab])
        await pilot.app.waiting_keys.join()
        await pilot.app.workers.wait_for_complete()
        await pilot.pause(0.15 * (tab == "fade"))  # its second plot waits for a pause in the keys
        await pilot.pause()

    assert snap_compare(GardenApp(lambda: garden), terminal_size=size, run_before=play)
