"""The Context tab, and the app beside an agent."""

import asyncio

import pytest
from mcp import Client

from garden_app.agent.server import build
from garden_core import Fragment
from garden_core.clock import DAY
from support import NOW, hook, opened, saying

ROOM = "Which room is the Fenwick demo in?"
FILLING = "Filling. " * 200
NOTES = {
    "USER.md": "- The kiln is fired on Thursdays.\n" + f"- {FILLING}\n" * 3,
    "memory/2026-08-02.md": "- The Fenwick demo is in room 4.\n",
    "memory/2026-08-09.md": "- The Fenwick demo is in room 12.\n",
}


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_a_prompt_is_tried_and_a_decision_is_explained(running, folder, size):
    root = folder(NOTES)
    async with running(root, size) as person:
        await person.press("7", "slash", *ROOM, "enter")
        await person.until("disputed")
        await person.until("cut")
        assert "tokens" in person.screen
        assert "Disputed, and not yet settled" in person.screen
        assert not (root / ".garden").exists()
        await person.press("escape", "slash", *"When is the kiln fired?", "enter")
        await person.until("already loaded")
        await person.press("enter")
        assert "Thursdays" in person.selected.text

        opened(root).consider(Fragment(response="[/x] Thanks!"))
        await person.press("7", "tab")
        await person.until("Why it was declined")
        assert "[/x] Thanks!" in person.screen


async def test_a_fact_resolved_in_the_app_changes_the_next_hooks_answer(running, folder):
    root = folder({file: text for file, text in NOTES.items() if file != "USER.md"})
    async with running(root) as person:
        assert "room 4" in await asyncio.to_thread(hook, root, ROOM)
        await person.press("5", "enter")
        told = await asyncio.to_thread(hook, root, ROOM)
    assert "room 12" in told
    assert "room 4" not in told


async def test_what_an_agent_remembers_appears_and_its_recall_lifts_its_curve(running, folder):
    root, now = folder({"MEMORY.md": "- The kiln is fired on Thursdays.\n"}), NOW - 300 * DAY
    async with running(root) as person, Client(build(str(root), lambda: now)) as client:

        def salience():
            garden = person.app.grounds.present
            return garden.decay.salience[garden.row(saying(person.app.grounds.engine, "walnuts").id)]

        await person.press("2")
        await client.call_tool("remember", {"text": "Tamsin is allergic to walnuts."})
        await person.until("Tamsin is allergic")
        assert salience() < 0.7
        now = NOW
        await client.call_tool("recall", {"query": "What is Tamsin allergic to?"})
        await person.until(lambda: salience() == 1)
