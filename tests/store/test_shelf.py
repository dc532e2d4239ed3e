"""What is kept between runs must never change an answer."""

import os
import random
import shutil
import subprocess
import sys
import time

import pytest

from garden_core.clock import DAY, day_of
from garden_core.curation import actions
from garden_core.formats import FORMATS
from garden_core.places import garden_cache
from garden_core.store import reader
from support import FORMS, NOW, copy_form, opened, saying, texts, write_files


def afresh(root, now=NOW):
    shutil.rmtree(garden_cache(root))
    return opened(root, now)


def what_is_read(garden):
    corpus = garden.snapshot.corpus
    return corpus.memories, corpus.retired, corpus.columns.tobytes(), corpus.problems, corpus.format.name


def let_stamps_settle():
    time.sleep(0.03)


@pytest.mark.parametrize("name", sorted(path.name for path in FORMS.iterdir() if path.is_dir()))
def test_a_second_run_reads_the_same_and_parses_nothing(name, tmp_path, monkeypatch):
    root = copy_form(name, tmp_path)
    let_stamps_settle()
    first = opened(root)
    monkeypatch.delattr(reader, "parse")
    assert what_is_read(opened(root)) == what_is_read(first)


@pytest.mark.parametrize("seed", range(6))
def test_any_run_of_changes_ends_as_a_fresh_reading_would(seed, folder):
    chance, root = random.Random(seed), folder({"a.md": "- Ines waters the beans.\n"})
    lines = ["Ines waters the beans.", "Tomas said the pump leaks.", "Seen on 2026-08-03.", "Rain #identity"]
    garden = opened(root)
    for _ in range(25):
        file, memories = chance.choice(["a.md", "b/c.md", "2026-08-01.md", "z.md"]), garden.snapshot.memories
        match chance.randrange(7):
            case 0:
                (root / file).unlink(missing_ok=True)
            case 1 if memories:
                garden.apply(chance.choice([actions.retire, actions.pin])([chance.choice(memories)]))
            case 2:
                garden.apply(garden.snapshot.corpus.people.plan_trust(chance.choice(["Ines", "Tomas"]), 0.8))
            case _:
                write_files(root, {file: "".join(f"- {line}\n" for line in chance.choices(lines, k=3))})
        garden.refresh([file])
        assert what_is_read(opened(root)) == what_is_read(garden)
    assert what_is_read(afresh(root)) == what_is_read(garden)


def test_a_rewrite_of_the_same_size_and_time_is_seen(folder):
    root = folder({"a.md": "The gate is red."})
    before = (root / "a.md").stat()
    opened(root)
    (root / "a.md").write_text("The gate is tan.")
    os.utime(root / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert texts(opened(root)) == ["The gate is tan."]


def test_a_format_that_is_named_leaves_no_trace_on_the_next_run(tmp_path):
    root = copy_form("claude-code", tmp_path)
    usual = what_is_read(opened(root))
    assert what_is_read(opened(root, format=FORMATS[-1].name)) != usual
    assert what_is_read(opened(root)) == usual


def test_a_guessed_date_follows_the_clock_of_each_run(folder):
    root = folder({"a.md": "Sown on 2026-03-01, and picked on 2026-07-01."})
    guesses = [opened(root, now).snapshot.memories[0].created for now in (NOW, NOW - 100 * DAY, NOW)]
    assert list(map(day_of, guesses)) == ["2026-07-01", "2026-03-01", "2026-07-01"]


def test_scores_and_findings_are_there_at_once_and_outlast_a_pin_but_not_an_edit(demo):
    first = opened(demo)
    reviewed = first.review()
    first.apply(actions.pin([saying(first, "called Radish")]))
    again = opened(demo).snapshot
    assert again.reviewed
    assert again.resonance.tolist() == reviewed.resonance.tolist()
    assert [item.id for item in again.queue] == [item.id for item in reviewed.queue]

    write_files(demo, {"memory/2026-09-01-late.md": "- A walrus lay on the path.\n"})
    stale = opened(demo).snapshot
    assert not stale.settled
    assert stale.scored.sum() == len(stale.memories) - 1


def test_scores_do_not_depend_on_what_was_scored_before(demo):
    garden = opened(demo)
    for log in sorted((demo / "memory").iterdir())[40::45]:
        garden.settle()
        text = log.read_text()
        log.write_text("- The irrigation pump was full of silt again.\n" if "pump" in text else "")
        garden.refresh()
    assert garden.settle().resonance.tolist() == afresh(demo).settle().resonance.tolist()


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:40] + data[41:]]
)
def test_a_damaged_shelf_is_rebuilt_unasked(damage, folder):
    root = folder({"MEMORY.md": "- The gate is green.\n- The pond has newts.\n"})
    weights = opened(root).settle().weight.tolist()
    for path in (*garden_cache(root).glob("reading"), *garden_cache(root).glob("web-*")):
        damaged = damage(path.read_bytes())
        path.unlink()
        path.write_bytes(damaged)
    assert not opened(root).snapshot.settled
    assert opened(root).settle().weight.tolist() == weights


def test_a_purged_text_leaves_the_whole_cache(folder, private_home):
    garden = opened(
        folder({"MEMORY.md": "- The quillwort key is lost.\n- The quillwort key was found.\n- Newts.\n"})
    )
    garden.review()
    garden.search("quillwort")
    doomed = [memory for memory in garden.snapshot.memories if "quillwort" in memory.text]
    garden.apply(actions.retire(doomed))
    for memory in doomed:
        garden.purge(memory.id)
    opened(garden.root).review()
    assert not [p for p in private_home.rglob("*") if p.is_file() and b"quillwort" in p.read_bytes()]


def test_the_shelf_of_a_folder_that_is_gone_goes_too(tmp_path):
    gone = opened(write_files(tmp_path / "gone", {"a.md": "Old."})).root
    shelf = garden_cache(gone)
    shutil.rmtree(gone)
    opened(write_files(tmp_path / "new", {"a.md": "New."}))
    assert not shelf.exists()


def test_reopening_loads_no_heavy_library(demo):
    let_stamps_settle()
    opened(demo).review()
    code = (
        "import sys; from garden_core.keeper import Keeper; s = Keeper(sys.argv[1]).snapshot;"
        " print(s.reviewed, s.decay.state.any(), *sys.modules)"
    )
    said = subprocess.run([sys.executable, "-c", code, demo], capture_output=True, text=True).stdout.split()
    assert said[0] == "True"
    assert not {"scipy", "networkx", "markdown_it", "chardet", "faiss", "py3langid", "numpy.ma"} & set(said)


@pytest.mark.parametrize(
    "tail",
    [
        '\n[[memories]]\ntimestamp = "2026-08-01"\ncontent = "New."\n[memories.metadata]\nspeaker = "Ines"\n',
        'speaker = "Tomas"\n',
        '[[memories]]\ntimestamp = "03/06/2025"\ncontent = "Unclear."\n',
        '[[memories]]\ncontent = "Half writ',
        '[[memories]]\ntimestamp = "2026-08-01"\ncontent = "New."\n[metadata]\nversion = 3\n',
    ],
)
def test_what_is_appended_to_a_large_log_reads_as_the_whole_would(tail, folder):
    entries = (f'[[memories]]\ntimestamp = "2026-07-01"\ncontent = "Entry {n}."\n' for n in range(2_000))
    log = "[metadata]\nversion = 2\n" + "".join(entries)
    garden = opened(folder({"memory_log_v2.toml": log}))
    before = what_is_read(garden)
    write_files(garden.root, {"memory_log_v2.toml": log + tail})
    garden.refresh()
    assert before != what_is_read(garden) == what_is_read(afresh(garden.root))
