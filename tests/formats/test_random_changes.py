"""Random changes to every format in every encoding touch nothing else, and can all be undone."""

import json
import random
import re
from collections import Counter
from itertools import cycle

import pytest

from garden_core.curation import actions
from garden_core.errors import GardenError
from garden_core.formats.editing import split_lines
from garden_core.store.encoding import decode
from support import FORMS, NOW, contents, copy_form, opened, texts

NAMES = sorted(path.name for path in FORMS.iterdir() if path.is_dir())
OWNERS = (
    "meaningful-memory child1-v1 child1-v2 openclaw plain-markdown claude-code hermes letta mcp-graph"
    " basic-memory cline"
)
SAVINGS = {
    "utf-8 with a mark and CRLF": ("\ufeff", "utf-8", ["\r\n"]),
    "utf-16-le": ("\ufeff", "utf-16-le", ["\r\n"]),
    "utf-16-be": ("\ufeff", "utf-16-be", ["\n"]),
    "cp1252 with mixed endings": ("", "cp1252", ["\n", "\r\n", "\n"]),
}
WORDS = ["heron", "quince", "lantern", "gravel", "café", '"quoted"', "a\\b", "50%", "x_y", "**bold**", "it's"]


@pytest.fixture(autouse=True)
def nobody_else_writes(monkeypatch):
    monkeypatch.setattr("garden_core.store.disk._OPENING_SECONDS", 0)


def save_as(root, mark, codec, endings):
    for path in root.rglob("*"):
        if path.suffix in (".md", ".toml", ".jsonl"):
            ends = cycle(endings)
            text = re.sub("\n", lambda _, ends=ends: next(ends), path.read_text("utf-8"))
            path.write_bytes((mark + text).encode(codec))


def lines_of(data):
    return split_lines(decode(data).text) if data else []


def own_lines(memory, lines):
    """The lines that a change to a memory may touch, from 0, worked out without the format's help."""
    start, end = memory.line - 1, memory.last_line
    if memory.file.endswith(".toml"):
        return start, next((n for n in range(start + 1, len(lines)) if lines[n].startswith("[[")), len(lines))
    if memory.file.endswith(".jsonl"):
        return start, start + 1
    if lines[end : end + 1] and lines[end].strip() == "§":
        return start, end + 1
    return start - (lines[start - 1].strip() == "§"), end


def assert_only_it_changed(memory, before, after):
    for file in {file for file in before | after if before.get(file) != after.get(file)} - {memory.file}:
        if file == "index.json":
            old, new = (json.loads(side[file]) for side in (before, after))
            assert {id: entry for id, entry in old.items() if id != memory.id} == new
        elif file == "MEMORY.md":
            gone = set(lines_of(before[file])) - set(lines_of(after[file]))
            assert all(memory.file in line for line in gone)
        else:
            assert file.startswith("pruned/") and after[file] == before[memory.file]
    if memory.file in after:
        old, lines = decode(before[memory.file]), lines_of(before[memory.file])
        start, end = own_lines(memory, lines)
        assert after[memory.file].startswith(old.encode("".join(lines[:start])))
        assert after[memory.file].endswith("".join(lines[end:]).encode(old.codec))


def change_once(garden, root, chance):
    corpus, before, said = garden.snapshot.corpus, contents(root), Counter(texts(garden))
    text = " ".join(["Now", *chance.sample(WORDS, 3), str(chance.randrange(10**6))])
    kind = chance.choice(["add", "edit", "edit", "retire", "retire", "restore"])
    memories = corpus.retired if kind == "restore" else [m for m in corpus.memories if "policy" not in m.file]
    if kind == "add" or not memories:
        [id] = garden.apply(actions.add(text, NOW)).added
        assert text in garden.snapshot.memories[garden.snapshot.row(id)].text
        assert len(texts(garden)) == said.total() + 1 and not said - Counter(texts(garden))
        for file, data in before.items():
            if data and file != "index.json" and not file.endswith(".jsonl"):
                kept = iter((root / file).read_bytes())
                assert all(byte in kept for byte in data)
        return
    memory = chance.choice(memories)
    if kind == "restore":
        garden.apply(actions.restore(garden.snapshot, [memory]))
        assert Counter(texts(garden)) == said + Counter([memory.text])
        return
    new = chance.choice([f"{memory.text} {text}", f"{memory.text}\n{text}"])
    if memory.text.startswith(("|", "~~~")) or "```" in memory.text:
        new = re.sub("(?<=[a-z]) ", " and ", memory.text, count=1)
    garden.apply(actions.edit(memory, new) if kind == "edit" else actions.retire([memory]))
    assert Counter(texts(garden)) == said - Counter([memory.text]) + Counter([new] * (kind == "edit"))
    assert_only_it_changed(memory, before, contents(root))


@pytest.mark.parametrize(
    ("name", "saving"), [(name, None) for name in NAMES] + [(n, s) for n in OWNERS.split() for s in SAVINGS]
)
def test_random_changes_touch_only_their_memory_and_undo_to_the_byte(name, saving, tmp_path):
    root = copy_form(name, tmp_path)
    said = texts(opened(root))
    if saving:
        save_as(root, *SAVINGS[saving])
    garden, chance, states = (
        opened(root),
        random.Random(f"{name} {saving}"),
        [],
    )
    assert texts(garden) == said

    for _ in range(4 if saving else 10):
        states.append(contents(root))
        change_once(garden, root, chance)
    for state in reversed(states):
        garden.undo()
        assert contents(root) == state
    with pytest.raises(GardenError, match="nothing to undo"):
        garden.undo()


@pytest.mark.parametrize("name", NAMES)
def test_restoring_everything_brings_back_every_byte(name, tmp_path):
    root = copy_form(name, tmp_path)
    garden, before = opened(root), contents(root)
    chosen = [memory for memory in garden.snapshot.memories if "policy" not in memory.file][::2]
    garden.apply(actions.retire(chosen))
    assert not {memory.text for memory in chosen} & set(texts(garden))

    garden.apply(actions.restore(garden.snapshot, chosen))

    assert contents(root) == before
