"""Nothing outside the folder is read or written, and nothing in it is too large or too many."""

import json
import os
import stat

import pytest

from garden_core.curation import actions
from garden_core.curation.repairs import repairs
from garden_core.errors import GardenError
from garden_core.store.discovery import discover
from garden_core.store.encoding import LARGEST_FILE
from support import NOW, contents, copy_form, opened, saying, texts, write_files


@pytest.fixture
def outside(tmp_path):
    """A folder beside the garden, which must end as it began."""
    root = write_files(tmp_path / "outside", {"a.md": "Private.\n"})
    yield root
    assert [path.name for path in root.iterdir()] == ["a.md"] and (root / "a.md").read_text() == "Private.\n"


@pytest.mark.parametrize("name", ["../../outside", "{}", "..", ".garden", "a\\..\\b", "node_modules"])
def test_no_entity_or_topic_leads_outside(tmp_path, outside, name):
    garden, name = opened(copy_form("meaningful-memory", tmp_path)), name.format(outside)
    garden.apply(actions.add("Stays inside.", NOW, entity=name, topic=name))
    memory = saying(garden, "Stays inside")
    assert (memory.entity, memory.topic) == (name, name) and memory.file.startswith("active/")


def test_no_id_or_index_entry_leads_outside(folder, outside):
    index = json.dumps({"x": {"file": "../outside/a.md"}})
    note = "---\nid: ../../outside/a\nsector: semantic\n---\nText"
    garden = opened(root := folder({"index.json": index, "active/n.md": note}))
    for repair in repairs(garden.snapshot):
        garden.apply(repair.plan)
    garden.apply(actions.retire(garden.snapshot.memories))
    assert (root / "pruned/n.md").exists() and json.loads((root / "index.json").read_text()) == {}


def test_links_and_symlinks_that_lead_outside_are_not_followed(folder, outside):
    root = folder({"MEMORY.md": "- Inside, see [that](../outside/a.md)\n", "USER.md": "- Me\n"})
    (root / "SOUL.md").symlink_to(outside / "a.md")
    (root / "memory").symlink_to(outside)
    garden = opened(root)

    assert "Private." not in texts(garden)
    assert {problem.file for problem in garden.snapshot.corpus.problems} >= {"SOUL.md", "memory"}
    with pytest.raises(GardenError, match="leads outside"):
        garden.apply(actions.add("Into the log", NOW))


@pytest.mark.parametrize("link", [".garden", ".garden/lock", ".garden/ledger.db", ".garden/.gitignore"])
def test_the_gardens_own_files_cannot_be_led_outside(folder, outside, link):
    root = folder({"a.md": "- One\n"})
    (root / link).parent.mkdir(exist_ok=True)
    (root / link).symlink_to(outside if link == ".garden" else outside / "new")
    with pytest.raises(GardenError, match="leads outside"):
        garden = opened(root)
        garden.apply(actions.pin(garden.snapshot.memories))


def test_a_write_keeps_a_symlink_and_the_mode_of_its_target(folder):
    root = folder({"kept/real.txt": "- One\n- Two\n"})
    (root / "kept/real.txt").chmod(0o640)
    (root / "a.md").symlink_to("kept/real.txt")
    garden = opened(root)

    garden.apply(actions.retire([saying(garden, "One")]))

    assert (root / "a.md").is_symlink() and (root / "kept/real.txt").read_text() == "- Two\n"
    assert stat.S_IMODE((root / "a.md").stat().st_mode) == 0o640
    assert stat.S_IMODE((root / ".garden").stat().st_mode) == 0o700


def test_a_read_only_file_is_not_replaced(folder):
    garden = opened(root := folder({"a.md": "- One\n"}))
    (root / "a.md").chmod(0o444)
    with pytest.raises(GardenError, match="read-only"):
        garden.apply(actions.retire(garden.snapshot.memories))


def test_a_huge_file_and_a_pipe_are_reported_and_never_written(folder):
    root = folder({"a.md": "- One\n", "2026-09-01.md": "- Start\n"})
    os.truncate(root / "2026-09-01.md", LARGEST_FILE + 1)
    os.mkfifo(root / "pipe.md")
    garden = opened(root)

    [problem] = garden.snapshot.corpus.problems
    assert "50 MB" in problem.reason and texts(garden) == ["One"]
    with pytest.raises(GardenError, match="50 MB"):
        garden.apply(actions.add("More", NOW))


def test_no_cap_drops_a_memory(folder):
    notes = "".join(f"- Distinct fact {number}\n" for number in range(10_049))
    garden = opened(root := folder({"a.md": f"{notes}- Yusuf owns the blue wheelbarrow\n"}))
    before = contents(root)

    garden.apply(actions.retire(garden.snapshot.memories[:5_000:2]))
    assert len(texts(garden)) == 7_550
    garden.undo()

    assert contents(root) == before and len(texts(garden)) == 10_050
    assert garden.search("wheelbarrow", by_meaning=False)[0].row == 10_049


def test_each_agents_folder_is_found_in_its_usual_place(tmp_path, monkeypatch):
    places = {
        ".openclaw/workspace": "OpenClaw",
        ".claude/projects/-work-app/memory": "Claude Code",
        ".hermes/memories": "Hermes",
        ".letta/agents/a1/memory": "Letta",
        "basic-memory": "basic-memory",
    }
    write_files(tmp_path, {f"{place}/{file}": "x" for place in places for file in ("a.md", "system/b.md")})
    (tmp_path / ".claude/projects/empty/memory").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path / ".openclaw"))
    for variable in ("CLAUDE_CONFIG_DIR", "HERMES_HOME"):
        monkeypatch.delenv(variable, raising=False)

    assert [(str(found.path.relative_to(tmp_path)), found.agent) for found in discover()] == [*places.items()]
