import random
import re

import pytest

from garden_app.tui.gate import DEMO, Gate
from garden_app.tui.widgets.bed_layout import BedLayout
from garden_core.live import Live
from garden_core.significance.patterns import Group
from garden_core.store.discovery import Found
from support import contents, opened, row_of

NOTES = {
    "MEMORY.md": "# Memory\r\n\r\n- 2026-08-20: The Fenwick demo is in room 4.\r\n"
    "- 2026-08-21: The spare key is with Lotte.\r\n",
    "memory/2026-06-01.md": "- Tomas oiled the gate.\n- The kettle broke.\n- A heron stood in the pond.\n",
}
HOSTILE = "- [/x] [b]bold [[wiki]] <item> \x1b[2J\x1b]0;pwned\x07 sk-test-00000000000000000000000000000000\n"


def height_of_today(screen):
    return -next(number for number, line in enumerate(screen.split("\n")[1:]) if "●" in line)


async def test_walking_the_garden_and_moving_the_clock(running, demo):
    async with running(demo) as person:
        assert "tomato · blight" in person.screen
        start = person.selected
        await person.press("right")
        assert person.selected.created > start.created
        await person.press("left", "down", "up")
        assert person.selected == start
        await person.pilot.click("#beds", offset=(2, 2))
        assert "vents jammed shut" in person.selected.text
        assert "hedgehog house" in person.screen
        traces = (person.app.grounds.snapshot.decay.state == 2).sum()
        await person.press(*"}}}")
        assert "3 months on" in person.screen
        assert (person.app.grounds.snapshot.decay.state == 2).sum() > traces
        await person.press(*"t{{")
        assert "56 days ago" in person.screen
        assert "hedgehog house" not in person.screen
        await person.press("t", "enter")
        assert "Why it scores so" in person.screen
        assert "vents jammed shut" in person.selected.text


async def test_outside_writes_show_and_the_cursor_stays(running, folder):
    root = folder(NOTES)
    log = root / "memory" / "2026-06-01.md"
    async with running(root) as person:
        await person.press("2", "end", "up")
        assert "kettle" in person.selected.text
        (root / "memory" / "2026-08-31.md").write_text("- An otter crossed the yard.\n")
        await person.until("An otter crossed")
        assert "kettle" in person.selected.text
        log.with_suffix(".tmp").write_text(log.read_text().replace("broke", "broke again"))
        log.with_suffix(".tmp").replace(log)
        await person.until("broke again")
        assert "kettle" in person.selected.text
        log = log.rename(log.with_name("2026-06-02.md"))
        await person.until("2026-06-02.md:2")
        assert "kettle" in person.selected.text
        log.unlink()
        await person.until(lambda: "kettle" not in person.screen)
        assert len(person.app.grounds.snapshot.memories) == 3


async def test_search_filter_and_sort(running, demo):
    async with running(demo) as person:
        await person.press("2", "s")
        assert person.app.grounds.row == person.app.grounds.snapshot.resonance.argmax()
        await person.type("/honeybees")
        await person.until("by keyword and meaning")
        assert "bees" in person.selected.text
        await person.press("escape", "f", *"gareth", "enter")
        await person.until("person:Gareth")
        assert person.app.grounds.snapshot.speakers[person.app.grounds.row] == "Gareth"


async def test_curating_and_undoing_it_all(running, folder):
    root = folder(NOTES)
    before = contents(root)
    async with running(root) as person:
        await person.press("2", "end", "e", *" Twice.", "ctrl+s")
        assert person.selected.text == "A heron stood in the pond. Twice."
        await person.press("p")
        assert person.selected.pinned
        await person.press("n", "ctrl+s")
        assert "The text is empty" in person.screen
        await person.press(*"Frost.", "ctrl+s", "l", *"gate", "enter")
        assert person.selected.links
        await person.press("end", "up", "up", "space", "space", "x")
        assert "−▏- The kettle broke." in person.screen
        assert "kettle" in (root / "memory/2026-06-01.md").read_text()
        await person.press("enter", *"/state:retired", "enter")
        assert "2 retired" in person.screen
        await person.press("r")
        assert "1 retired" in person.screen
        await person.press(*"u" * 6)
        assert contents(root) == before


async def test_keys_that_arrive_together_go_where_they_were_meant(running, folder):
    root = folder(NOTES)
    async with running(root) as person:
        await person.press(*"2/pond", "enter")
        assert "heron" in person.selected.text
        assert person.app.grounds.engine.history() == []
        await person.press("space", "/", "ctrl+u", *"kettle", "enter", "p")
        assert [m.text for m in person.app.grounds.snapshot.memories if m.pinned] == ["The kettle broke."]
        await person.press("4", "n", *"Tomas", "enter", "n", *"tomas.", "enter")
        assert [known.name for known in person.app.grounds.snapshot.corpus.people.everyone] == ["Tomas"]


async def test_following_echoes_both_ways(running, demo):
    async with running(demo) as person:
        await person.press("3")
        seed = person.selected
        assert re.search(r"Echo chain .*blight", person.screen)
        await person.press("right")
        assert person.selected.created > seed.created
        await person.press("home", "enter")
        assert person.selected == seed
        await person.press("tab", "home")
        assert "vents" in person.selected.text


async def test_trust_flattens_the_curve_before_it_is_saved(running, folder):
    root = folder(NOTES)
    async with running(root) as person:
        await person.press("4", "n", *"Tomas", "enter")
        row, people = row_of(person.app.grounds.snapshot, "Tomas"), root / ".garden" / "people.toml"
        rate, plot = person.app.grounds.snapshot.decay.rate[row], height_of_today(person.screen)
        await person.press(*["right"] * 9)
        assert "× 0.10  Tomas, trusted at 0.95" in person.screen
        assert height_of_today(person.screen) > plot + 3
        assert "0.95" not in people.read_text()
        await person.press("enter")
        assert "trust = 0.95" in people.read_text()
        assert person.app.grounds.snapshot.decay.rate[row] == pytest.approx(rate / 10)


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_an_appended_contradiction_is_resolved_with_one_key_and_undone(running, folder, size):
    root = folder(NOTES)
    async with running(root, size) as person:
        await person.press("5")
        assert "Nothing to review" in person.screen
        with (root / "MEMORY.md").open("ab") as memory:
            memory.write(b"- 2026-08-30: The Fenwick demo is in room 12.\n")
        before = contents(root)
        await person.until("Keep B. It is newer")
        assert "Review (1)" in person.screen
        assert "−▏- 2026-08-20: The Fenwick demo is in room 4." in person.screen
        await person.press("enter")
        assert b"room 4" not in (root / "MEMORY.md").read_bytes()
        await person.press("u")
        assert contents(root) == before
        await person.until("Keep B. It is newer")


async def test_a_reflection_is_previewed_partly_accepted_applied_and_undone(running, demo):
    before = contents(demo)
    async with running(demo) as person:
        await person.press("6", "r")
        await person.until("✓ evaluate")
        await person.until("Proposals: ")
        assert contents(demo) == before
        await person.press(*"aa" if "○" in person.screen else "a", "space", "x")
        assert "Proposals: 1 of" in person.screen
        await person.press("enter")
        assert contents(demo) != before
        await person.until("Report")
        assert "Reflect: 1 of" in person.screen
        await person.press("u")
        assert contents(demo) == before


async def test_markup_escape_codes_and_secrets_stay_text_in_every_tab(running, folder):
    files = {
        "MEMORY.md": HOSTILE * 2,
        "[/y]\x1b[1m.md": HOSTILE,
        "people.toml": '[people."[/z]"]\ntrust = 1\n',
    }
    root = folder({name.replace("/", "\\"): text for name, text in files.items()})
    async with running(root) as person:
        for keys in ("1", "3", "4", "5", "2", "p6h", "2x"):
            await person.press(*keys)
            await person.until("[/x] [b]bold [[wiki]] <item> ␛[2J")
            assert not re.search("[\x1b\x07]|sk-test-0", person.screen)
        await person.press("escape", "e", "!", "ctrl+s")
        assert HOSTILE[2:-1] + "!" in [memory.text for memory in person.app.grounds.snapshot.memories]


async def test_without_models_it_browses_and_says_what_is_missing(running, folder, no_models):
    async with running(folder(NOTES), wait=False) as person:
        await person.until("no scores")
        for tab in "35":
            await person.press(tab)
            assert "unavailable" in person.screen
            assert "Nothing to review" not in person.screen
        await person.press("2", *"/heron", "enter", "p")
        assert (person.selected.text, person.selected.pinned) == ("A heron stood in the pond.", True)


async def test_a_read_only_folder_and_a_broken_file_are_explained(running, folder):
    root = folder(NOTES | {"memory/photo.md": b"\x89PNG\0\0\xff"})
    root.chmod(0o555)
    async with running(root) as person:
        assert "1 file skipped" in person.screen
        await person.press("a")
        assert "memory/photo.md" in person.screen
        await person.press("escape", "2", "p")
        await person.until("read-only")


@pytest.mark.parametrize(("files", "size"), [({}, (80, 24)), (NOTES, (80, 24)), (NOTES, (30, 8))])
async def test_no_key_in_any_tab_breaks_the_app(running, folder, files, size):
    keys = [*"abcefhklmnprstuvxUX[]{}/?", "up", "down", "left", "right", "enter", "space", "tab", "ctrl+s"]
    chance = random.Random(len(files) + size[0])
    async with running(folder(files), size) as person:
        assert bool(files) != ("Nothing grows here yet" in person.screen)
        for tab in "1234567":
            await person.press("escape", "escape", "escape", tab, *chance.sample(keys, 14))
        assert person.app.is_running


async def test_help_and_the_palette_offer_the_tabs_actions(running, folder):
    async with running(folder(NOTES)) as person:
        await person.press("2", "?")
        assert "Edit it in $EDITOR" in person.screen
        await person.press("escape", "ctrl+p", *"still true")
        await person.until("Memories: Say that it is still true")
        await person.press("enter")
        await person.until(lambda: person.selected.verified)


@pytest.mark.parametrize(
    ("keys", "chosen"),
    [(["enter"], "found"), (["down", "enter"], DEMO.name), (["tab", "x", "enter", "y", "enter"], "xy")],
)
async def test_the_gate_offers_found_folders_the_demo_and_any_path(tmp_path, monkeypatch, keys, chosen):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "xy").mkdir()
    gate = Gate([Found(tmp_path / "found", "Claude Code")])
    async with gate.run_test() as pilot:
        await pilot.press(*keys)
        await gate.waiting_keys.join()
    assert gate.return_value.name == chosen


def test_quitting_before_the_watcher_has_started(folder):
    reports = []
    Live(opened(folder(NOTES)), lambda *report: reports.append(report)).stop()
    assert reports == []


def test_every_plant_has_a_spot_of_its_own_at_any_size():
    chance = random.Random(0)
    for _ in range(40):
        rows, width = iter(range(10_000)), chance.randint(20, 200)
        sizes = chance.choices([1, 3, 17, 150], k=chance.randint(1, 9))
        beds = [
            Group("温室 · " * chance.randint(1, 9), tuple(next(rows) for _ in range(size))) for size in sizes
        ]
        layout = BedLayout(beds, width, chance.randint(5, 50))
        assert all(sum(plot.width for plot in shelf.plots) == width for shelf in layout.shelves)
        assert all(layout.nearest(*layout.spot(row)) == row for row in range(sum(sizes)))
