import asyncio
import json
import subprocess
from functools import partial

import pytest

from garden_app.tui.app import GardenApp
from garden_core.errors import GardenError
from garden_core.sharing import consulting
from garden_core.sharing.opening import open_garden
from support import GARDEN, NOW, write_files

FERRY = {"notes.md": "The ferry leaves at nine.\n"}


def test_the_commands_take_a_url(meeting):
    def ask(command, *args):
        done = subprocess.run(
            [GARDEN, command, meeting.url(), *args, "--json"], capture_output=True, text=True
        )
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr

    meeting.publish("ash", FERRY)
    meeting.publish("birch", {"notes.md": "The ferry leaves at ten.\n"})
    assert [found["garden"] for found in ask("list")] == ["ash", "birch"]
    assert [found["garden"] for found in ask("search", "ferry", "--person", "birch")] == ["birch"]
    assert "shared by ash" in json.dumps(ask("context", "When does the ferry leave?"))
    assert ask("review")[0]["kind"] == "contradiction"
    assert "read-only" in ask("add", "Hello there.")


def test_a_folder_draws_on_the_others(meeting, tmp_path, monkeypatch):
    def context(url):
        settings = f"[sharing.'{tmp_path / 'ash'}']\nurl = '{url}'\nname = 'ash'\ntrust = {{ cedar = 0 }}\n"
        monkeypatch.setenv(
            "GARDEN_CONFIG_DIR", str(write_files(tmp_path / "config", {"config.toml": settings}))
        )
        return open_garden(tmp_path / "ash", clock=lambda: 2 * NOW).context("When does the ferry leave?")

    monkeypatch.setattr(consulting, "Consultation", partial(consulting.Consultation, seconds=60))
    for name in ("ash", "birch", "cedar"):
        meeting.publish(name, {"notes.md": f"The ferry leaves from the {name} quay.\n"})
    text = context(meeting.url()).text
    assert ("shared by birch" in text, text.count("shared by"), "ash quay" in text) == (True, 1, True)
    alone = context(meeting.cluster.url("ash", "nowhere"))
    assert "ash quay" in alone.text
    assert "left out" in alone.notes[0]
    with pytest.raises(GardenError, match="pgpass") as refusal:
        context("postgresql://ash:hush@localhost/gardens")
    assert "hush" not in str(refusal.value)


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
