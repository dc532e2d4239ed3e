"""The MCP server, through the SDK's own client."""

import json
import os
from threading import Event

from mcp import Client, StdioServerParameters

from garden_app.agent import keeping
from garden_app.agent.server import build
from garden_core import Garden
from garden_core.clock import iso
from garden_core.curation import actions
from support import GARDEN, NOW, contents, opened, saying

SECRET = "sk-test-00000000000000000000000000000000"
ROOM = "Which room is the Fenwick demo in?"
NOTES = {
    "MEMORY.md": f"- 2026-08-02: The Fenwick demo is in room 4.\n- 2026-01-02: The feed token is {SECRET}\n",
    "memory/2026-08-09.md": "- The Fenwick demo is in room 12.\n- A heron stood in the pond.\n",
}
TOOLS = """recall context remember consider echoes explain manifest wake_up review_queue pending_edits
reflection_preview"""


async def ask(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def test_an_agent_remembers_recalls_and_is_asked_why_over_stdio(folder, monkeypatch):
    root = folder(NOTES)
    opened(root).review()
    server = StdioServerParameters(
        command=GARDEN, args=["mcp", str(root), "--now", iso(NOW)], env=dict(os.environ)
    )
    async with Client(server) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == TOOLS.split()
        assert all(len(tool.description) > 60 for tool in tools)
        kept = await ask(client, "remember", text="Tamsin is allergic to walnuts.", why="It could harm her")
        assert not (await ask(client, "consider", response="Thanks, will do!"))["kept"]
        found = await ask(client, "recall", query="What is Tamsin allergic to?")
        assert found["memories"][0]["id"] == kept["id"]
        explained = await ask(client, "explain", id=kept["id"])
        assert "It could harm her" in explained["authored"]["reasons"][0]
        assert explained["recalls"] == [iso(NOW)]
        manifest = await ask(client, "manifest")
        assert [each["preview"] for each in manifest["chose"]] == ["Tamsin is allergic to walnuts."]
        assert sorted(each["kept"] for each in manifest["decisions"]) == [False, True]

        (root / "memory/2026-08-30.md").write_text("- The otter is called Ripple.\n")
        assert "Ripple" in (await ask(client, "context", prompt="What is the otter called?"))["text"]
        wrong = await client.call_tool("explain", {"id": "nothing"})
        assert wrong.is_error
        assert "No current memory" in wrong.content[0].text


async def test_no_tool_gives_a_secret_or_what_a_person_has_put_aside(folder, track, monkeypatch):
    monkeypatch.setattr(keeping, "PATIENCE_SECONDS", 200)
    root = folder(NOTES)
    track(root, "memory/2026-08-09.md")
    garden, before = opened(root), contents(root)
    heron, token = saying(garden, "heron"), saying(garden, "feed token")
    garden.apply(actions.retire([heron]))
    async with Client(build(str(root), lambda: NOW)) as client:
        calls = [
            ("recall", {"query": "feed token heron pond"}),
            ("context", {"prompt": "What is the feed token?"}),
            ("context", {"prompt": "A heron stood in the pond"}),
            ("explain", {"id": token.id}),
            ("echoes", {"id": token.id}),
            *((tool, {}) for tool in ("manifest", "wake_up", "review_queue", "reflection_preview")),
        ]
        told = json.dumps(
            [await ask(client, tool, **arguments) for tool, arguments in calls], ensure_ascii=False
        )
        assert told.count("The feed token is ••••••") >= 5
        assert SECRET not in told
        assert "A heron" not in told
        assert (await client.call_tool("explain", {"id": heron.id})).is_error
        [edit] = (await ask(client, "pending_edits"))["edits"]
        assert "-- A heron stood" in edit["instruction"]
        first, *_ = (await ask(client, "recall", query=ROOM))["memories"]
        assert {first["created"][:10], first["disputed_by"][0]["created"][:10]} == {
            "2026-08-02",
            "2026-08-09",
        }
    assert contents(root) == before


async def test_a_long_first_reading_holds_up_no_call(folder, monkeypatch):
    monkeypatch.setattr(keeping, "PATIENCE_SECONDS", 1)
    released, review = Event(), Garden.review
    monkeypatch.setattr(Garden, "review", lambda *given: released.wait() and review(*given))
    try:
        async with Client(build(str(folder(NOTES)), lambda: NOW)) as client:
            found = await ask(client, "recall", query="heron")
        assert "heron" in found["memories"][0]["text"]
        assert "still reading" in found["note"]
    finally:
        released.set()


async def test_without_models_it_says_why(folder, no_models):
    async with Client(build(str(folder(NOTES)), lambda: NOW)) as client:
        assert "unavailable" in (await ask(client, "review_queue"))["note"]
        assert (await ask(client, "remember", text="The otter is called Ripple."))["kept"]
        assert (await client.call_tool("consider", {"response": "An otter came."})).is_error
