import asyncio
import json
import subprocess
import time

import aiohttp
import psutil
import pytest
from yarl import URL

from garden_app.agent.server import build
from garden_app.tui.app import GardenApp
from garden_core.curation import actions
from garden_core.errors import GardenError
from garden_core.sharing.opening import open_garden
from sharing.cluster import PASSWORD, silent_server
from support import GARDEN, NOW, write_files

PROMPT = "When does the ferry leave?"
FERRY = {"notes.md": "The ferry leaves at nine.\n"}


def test_the_commands_take_a_url(meeting, run):
    def ask(command, *args):
        status, out, err = run(command, meeting.url(), *args, "--json")
        return err if status else json.loads(out)

    meeting.publish("ash", FERRY)
    meeting.publish("birch", {"notes.md": "The ferry leaves at ten.\n"})
    assert [found["garden"] for found in ask("search", "ferry", "--person", "birch")] == ["birch"]
    told = ask("context", PROMPT)["text"]
    assert all(words in told for words in ("shared by ash", "shared by birch", "Disputed"))
    assert ask("review")[0]["kind"] == "contradiction"
    assert "read-only" in ask("add", "Hello there.")


@pytest.fixture
def join(tmp_path, monkeypatch):
    """Names a server for the folder `ash` in the user's settings, and gives that folder."""

    def join(url):
        settings = f"[sharing.'{tmp_path / 'ash'}']\nurl = '{url}'\nname = 'ash'\ntrust = {{ cedar = 0 }}\n"
        monkeypatch.setenv(
            "GARDEN_CONFIG_DIR", str(write_files(tmp_path / "config", {"config.toml": settings}))
        )
        return tmp_path / "ash"

    return join


def context(place):
    return open_garden(place, clock=lambda: 2 * NOW).context(PROMPT)


def hook(place):
    event = json.dumps({"prompt": PROMPT})
    return subprocess.run([GARDEN, "hook", place], input=event, capture_output=True, text=True, check=True)


def test_a_folder_draws_on_the_others(meeting, join):
    for name in ("ash", "birch", "cedar"):
        meeting.publish(name, {"notes.md": f"The ferry leaves from the {name} quay.\n"})
    text = context(join(meeting.url())).text
    assert ("shared by birch" in text, text.count("shared by"), "ash quay" in text) == (True, 1, True)
    alone = context(join(meeting.cluster.url("ash", "nowhere")))
    assert "ash quay" in alone.text
    assert "left out" in alone.notes[0]
    with pytest.raises(GardenError, match="pgpass") as refusal:
        context(join("postgresql://ash:hush@localhost/gardens"))
    assert "hush" not in str(refusal.value)


def test_a_shared_memory_is_set_against_the_folder_s_own(meeting, join):
    own = "- The ferry leaves at nine.\n- The ferry leaves from the old quay.\n"
    meeting.publish(
        "birch", {"notes.md": own.replace("nine", "ten") + "- The ferry leaves in any weather.\n"}
    )
    garden = meeting.garden("ash", {"notes.md": own + "- The ferry leaves in any weather.\n"})
    garden.apply(actions.retire(garden.snapshot.memories[-1:]))
    text = context(join(meeting.url())).text
    assert (text.count("old quay"), text.count("Disputed"), "weather" in text) == (1, 1, False)


def test_the_hook_draws_on_a_server_and_goes_on_without_it(meeting, join):
    meeting.publish("birch", {"notes.md": "The ferry leaves from the north quay.\n"})
    meeting.garden("ash", FERRY).review()
    for place in (join(meeting.url()), meeting.url()):
        # A busy machine may miss the deadline, and then says so.
        assert any("shared by birch" in hook(place).stdout for _ in range(20))
    with silent_server() as url:
        done = hook(join(url))
    assert "at nine" in done.stdout
    assert "left out" in done.stderr


async def test_the_mcp_server_of_a_folder_draws_on_the_others(meeting, join):
    meeting.publish("birch", FERRY)
    meeting.garden("ash", {"notes.md": "The bees swarmed.\n"})
    answer = await build(str(join(meeting.url())), time.time).call_tool("context", {"prompt": PROMPT})
    assert "shared by birch" in str(answer)


async def test_the_mcp_server_reads_a_url(meeting):
    meeting.publish("birch", FERRY)
    assert "at nine" in str(await build(meeting.url(), time.time).call_tool("context", {"prompt": PROMPT}))


async def test_a_server_is_shown_in_a_browser_and_its_password_in_no_session(meeting):
    meeting.publish("ash", FERRY)
    command = [GARDEN, "serve", f"{meeting.url('guarded')}?password={PASSWORD}", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url, seen = URL(json.loads(server.stdout.readline())["url"]), b""
            async with aiohttp.ClientSession() as client, asyncio.timeout(60):
                session = await client.ws_connect(url / "ws", origin=str(url.origin()))
                while b"at nine" not in seen:
                    seen += await session.receive_bytes()
                sessions = [child.cmdline() for child in psutil.Process(server.pid).children(True)]
        finally:
            server.terminate()
    assert sessions
    assert PASSWORD not in f"{sessions}{seen}"


async def test_the_app_follows_the_server(meeting, monkeypatch):
    monkeypatch.setattr("garden_core.sharing.garden._POLL_SECONDS", 0.05)
    app = GardenApp(lambda: open_garden(meeting.url()))

    async def until(condition):
        async with asyncio.timeout(60):
            while not condition():
                await asyncio.sleep(0.03)

    meeting.publish("ash", FERRY)
    async with app.run_test():
        await app.ready.wait()
        await until(lambda: app.grounds.present.memories and app.grounds.present.reviewed)
        assert not app.grounds.arrived
        meeting.cluster.crash()
        try:
            await until(lambda: app.grounds.activity.failure)
        finally:
            meeting.cluster.start()
        await until(lambda: not app.grounds.activity.failure)
        meeting.publish("birch", {"notes.md": "The bees swarmed.\n"})
        await until(lambda: len(app.grounds.present.memories) == 2)
