"""Keys of one's own, themes, copying, and what is remembered."""

import re
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from garden_app.tui.app import GardenApp
from garden_app.tui.facets import counted_filters
from garden_app.tui.gate import Gate
from garden_app.tui.habits import habit, remember
from garden_app.tui.keymap import ACTIONS, Keymap
from garden_core.errors import GardenError
from garden_core.recall.filters import FACETS, write_filter
from garden_core.sharing.garden import SharedGarden
from garden_core.store.discovery import Found
from sharing.cluster import silent_server
from support import copy_form, opened, write_files

PAGE = (Path(__file__).parents[3] / "docs" / "keys.md").read_text("utf-8")
SECRET = "sk-test-" + "0" * 32
NOTES = {"memory/2026-06-01.md": f"- Tomas oiled the gate.\n- The till takes {SECRET} now.\n"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GARDEN_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("GARDEN_CONFIG_DIR", str(tmp_path / "config"))
    return tmp_path


def test_the_page_lists_every_key_and_its_example_works():
    rows = re.findall(r"(?m)^\| `(\w+)` \| `(.+)` \| (.+) \|$", PAGE)
    assert rows == [(id, action.keys, action.does) for id, action in ACTIONS.items()]
    assert Keymap(tomllib.loads(re.search("```toml(.*?)```", PAGE, re.S)[1])["keys"])["dialog_save"] == "F2"


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"memories_edt": "i"}, "Did you mean memories_edit?"),
        ({"undo": "control-z"}, "which is no key"),
        ({"undo": "z,"}, "which is no key"),
        ({"undo": "ctrl+c"}, "cannot be changed"),
        ({"up": "k"}, "up and review_keep_both would both be k"),
        ({"dialog_save": "s"}, "typed into the text"),
    ],
)
def test_a_wrong_key_is_explained(chosen, message):
    with pytest.raises(GardenError, match=re.escape(message)):
        Keymap(chosen)


async def test_a_wrong_key_stops_the_app(home, folder):
    write_files(home, {"config/config.toml": "[keys]\nundoo = 'z'"})
    app = GardenApp(lambda: opened(folder(NOTES)))
    await app.run_async(headless=True)
    assert "Did you mean undo?" in str(app.return_value)


async def test_changed_keys_work_and_show_everywhere(home, running, folder):
    keys = "[keys]\nundo = 'z'\ndown = 'j'\ngo_memories = 'M'\nmemories_pin = 'e'\nmemories_edit = 'p'"
    write_files(home, {"config/config.toml": keys})
    async with running(folder(NOTES)) as person:
        await person.press("M", "home", "j", "e", "u")
        assert "till" in person.selected.text
        assert person.selected.pinned
        assert all(shown in person.screen for shown in ("M Memories", "e Pin", "p Edit", "z undoes it"))
        await person.press("?")
        assert re.search("z +Undo the latest", person.screen)
        await person.press("escape", "ctrl+p", *"undo the")
        await person.until("Key: z")
        await person.press("escape")
        await person.pilot.click("KeyBar", offset=(person.screen.split("\n")[-1].index("z Undo"), 0))
        await person.until(lambda: not person.selected.pinned)


async def test_copying_gives_what_is_shown(running, folder):
    async with running(folder(NOTES)) as person:
        await person.press("2", "end", "y")
        assert person.app.clipboard.startswith("The till takes")
        assert SECRET not in person.app.clipboard
        await person.pilot.mouse_down("#memory Drawn", offset=(4, 0))
        await person.pilot.hover("#memory Drawn", offset=(7, 0))
        await person.pilot.mouse_up("#memory Drawn", offset=(7, 0))
        await person.press("ctrl+c")
        assert person.app.clipboard == "till"
        assert person.app.is_running


async def test_every_theme_draws_the_plots_and_the_last_is_remembered(running, folder):
    async with running(folder(NOTES), (80, 24)) as person:
        await person.press("4")
        for theme in ("ansi-dark", "ansi-light", "textual-light", "garden-light"):
            person.app.theme = theme
            await person.until(lambda theme=theme: habit("theme") == theme)
            await person.pilot.pause()
            assert "today" in person.screen.split("\n", 1)[1]
    assert Gate([]).theme == "garden-light"


@pytest.mark.parametrize(
    "damage", [b"\xff{", b"[1]", b'{"theme": "gone", "folder": "\\u0000"}', b'{"folder": 3}']
)
def test_damaged_habits_are_ignored(home, damage):
    write_files(home, {"data/app.json": damage})
    assert Gate([]).theme == "garden"
    remember("folder", "/notes")
    assert habit("folder") == "/notes"


async def test_the_gate_offers_the_last_folder_first(home, folder):
    remember("folder", str(root := folder(NOTES)))
    gate = Gate([Found(home, "Hermes"), Found(root, "OpenClaw")])
    async with gate.run_test() as pilot:
        assert len(gate.query_one("#folders").items) == 3
        await pilot.press("enter")
        await gate.waiting_keys.join()
    assert gate.return_value == root


async def test_stale_memories_are_read_in_full_and_verified_at_once(running, folder):
    long = "- 2026-01-01: The gate sticks.\n" + "".join(
        f"  Step {number} of oiling it.\n" for number in range(30)
    )
    async with running(folder({"MEMORY.md": long + "- 2026-01-02: Lotte keeps bees.\n"}), (80, 24)) as person:
        await person.press(
            "5", *([] if "gate sticks" in person.app.grounds.present.queue[0].keeper.text else ["l"])
        )
        await person.press("o", "shift+down")
        assert "Step 12" in person.screen
        await person.press("5", "V", "enter")
        assert "Nothing to review" in person.screen


async def test_verifying_all_leaves_out_what_is_disputed(running, folder):
    claims = "- 2026-01-01: Bram likes night shifts.\n- 2026-02-01: Bram dislikes night shifts.\n"
    async with running(folder({"MEMORY.md": claims + "- 2026-01-02: Lotte keeps bees.\n"})) as person:
        await person.press("5", "end", "V", "enter")
        [verified] = [memory for memory in person.app.grounds.present.memories if memory.verified]
        assert "Lotte" in verified.text


@pytest.mark.parametrize("form", ["demo", "meaningful-memory"])
def test_the_chooser_counts_what_each_memory_says(demo, tmp_path, form):
    garden = opened(demo if form == "demo" else copy_form(form, tmp_path))
    for snapshot in (garden.snapshot, garden.settle()):
        rows = range(len(snapshot.memories))
        said = ((facet, value) for facet, of in FACETS.items() for row in rows for value in of(snapshot, row))
        assert dict(counted_filters(snapshot)) == Counter(write_filter(*each) for each in said if each[1])


def test_the_first_frame_needs_nothing_heavy():
    check = (
        "import sys, garden_app.cli.commands, garden_app.tui.app as shell; shell.GardenApp(print);"
        "print(*{'numpy', 'tomlkit', 'garden_core.garden'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == ""


async def test_shared_gardens_show_their_server_and_offer_no_change():
    with silent_server() as url:
        garden = SharedGarden(url)
        async with GardenApp(lambda: garden).run_test(size=(160, 45)) as pilot:
            await pilot.app.ready.wait()
            await pilot.press("2", "n")
            await pilot.app.waiting_keys.join()
            await pilot.pause()
            top, *_, bottom = (strip.text for strip in pilot.app.screen._compositor.render_strips())
            assert garden.address.label in top
            assert "Search" in bottom
            assert not re.search("New|Undo", bottom)
            assert not [
                each for each in pilot.app.grounds.commands() if re.search("Add a mem|Undo", each.title)
            ]
