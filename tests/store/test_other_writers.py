"""The agent writes whenever it likes, and other gardens may be at work."""

import subprocess
import sys
import threading

import pytest

from garden_core.curation import actions
from garden_core.errors import Conflict
from garden_core.store import disk
from support import NOW, opened, saying, texts

# Five lines for each change, spread over the time that one takes.
APPENDER = """
import random, sys, time
chance = random.Random(1)
for number in range(1000):
    if number % 5 == 0:
        sys.stdin.readline()
    time.sleep(chance.random() / 100)
    with open(sys.argv[1], "a") as file:
        if number % 200 == 51:
            time.sleep(0.15)  # longer than any fixed wait of the garden's
        file.write(f"Agent line {number}\\n")
"""
GARDENER = """
import sys
from garden_core.curation import actions
from garden_core.garden import Garden
garden = Garden(sys.argv[1], clock=lambda: 0.0)
print(flush=True), input()
for number in range(8):
    garden.apply(actions.add(f"Gardener {sys.argv[2]} line {number}", 0))
"""


def test_no_line_is_lost_among_200_changes(folder):
    root = folder({"MEMORY.md": "".join(f"- Fact {number}.\n" for number in range(80)) + "\n# Agent\n"})
    garden, command = opened(root), [sys.executable, "-c", APPENDER, root / "MEMORY.md"]

    def during_appends(change, *arguments):
        agent.stdin.write(b"\n")
        change(*arguments)

    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as agent:
        for number, fact in enumerate(garden.snapshot.memories):
            during_appends(garden.apply, actions.edit(fact, f"Edited {number}."))
            during_appends(garden.apply, actions.retire([saying(garden, f"Edited {number}.")]))
            if number % 2:
                during_appends(garden.undo)

    wanted = [f"Agent line {n}" for n in range(1000)] + [f"- Edited {n}." for n in range(1, 80, 2)]
    assert sorted((root / "MEMORY.md").read_text().splitlines()) == sorted(["", "# Agent", *wanted])


def test_two_gardens_take_turns(folder):
    root = folder({"MEMORY.md": "- Start\n"})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    gardeners = [subprocess.Popen([sys.executable, "-c", GARDENER, root, name], **pipes) for name in "AB"]
    for gardener in gardeners:
        gardener.stdout.readline()
    for gardener in gardeners:
        gardener.stdin.write(b"\n")
        gardener.stdin.flush()
    for gardener in gardeners:
        gardener.communicate()

    garden = opened(root)
    assert len(set(texts(garden))) == 17
    assert [entry.state for entry in garden.history()] == ["done"] * 16


def test_lines_appended_before_the_write_and_before_the_undo_both_survive(folder):
    garden = opened(root := folder({"MEMORY.md": "- One\r\n- Two"}))
    plan = actions.retire([saying(garden, "Two")])
    garden.preview(plan)

    def append(line):
        with (root / "MEMORY.md").open("ab") as file:
            file.write(line)

    append(b"\r\n- Odile keeps the shed key\r\n")
    garden.apply(plan)
    append(b"- Later\r\n")
    garden.undo()

    assert (root / "MEMORY.md").read_bytes() == b"- One\r\n- Two\r\n- Odile keeps the shed key\r\n- Later\r\n"


def test_a_memory_that_changed_meanwhile_stops_the_change(folder):
    garden = opened(root := folder({"MEMORY.md": "- Tea at four\n"}))
    plan = actions.retire(garden.snapshot.memories)
    (root / "MEMORY.md").write_text("- Tea at five\n")
    with pytest.raises(Conflict, match=r"MEMORY\.md:1"):
        garden.apply(plan)


@pytest.mark.parametrize("by_rename", [True, False])
def test_a_save_in_the_middle_of_the_write_is_kept(folder, monkeypatch, by_rename):
    garden = opened(root := folder({"MEMORY.md": "- One\n- Two\n"}))
    stage = disk._stage

    def stage_then_save(*arguments):
        stage(*arguments)
        monkeypatch.undo()
        saved = root / ("saved.tmp" if by_rename else "MEMORY.md")
        saved.write_text("- Zero\n- One\n- Two\n")
        saved.replace(root / "MEMORY.md")

    monkeypatch.setattr(disk, "_stage", stage_then_save)
    garden.apply(actions.retire([saying(garden, "Two")]))

    assert texts(garden) == ["Zero", "One"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who is writing")
def test_a_file_that_is_kept_open_for_writing_is_not_replaced(folder, monkeypatch):
    garden = opened(root := folder({"MEMORY.md": "- One\n- Two\n"}))
    plan = actions.retire([saying(garden, "Two")])
    with (root / "MEMORY.md").open("a") as log:
        with monkeypatch.context() as patch, pytest.raises(Conflict, match="open for writing"):
            patch.setattr(disk, "_PATIENCE_SECONDS", 0.05)
            garden.apply(plan)
        log.write("- Three\n")
        threading.Timer(0.2, log.close).start()
        garden.apply(plan)
    assert texts(garden) == ["One", "Three"]


def test_undoing_an_earlier_addition_keeps_later_ones_under_their_heading(folder):
    garden = opened(folder({"memory/2026-09-01.md": "## Morning\n\nRain.\n"}))
    for text in ("First", "Second"):
        garden.apply(actions.add(text, NOW))
    garden.undo(1)
    assert texts(garden) == ["## Morning\n\nRain.", "Second"]
