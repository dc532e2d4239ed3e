"""Marks stay with their memory whatever other programs do to its file."""

import subprocess

import pytest

from garden_core.curation import actions
from support import opened, saying, texts

NOTES = "- Bram likes night shifts at the mill\n- The shed key is with Odile\n- The pond is drained in May\n"


@pytest.fixture
def garden(folder):
    garden = opened(folder({"a.md": NOTES}))
    bram, key, _ = garden.snapshot.memories
    for plan in (actions.pin([bram]), actions.verify([bram]), actions.link(bram, key)):
        garden.apply(plan)
    return garden


def assert_marked(garden):
    garden.refresh()
    bram = saying(garden, "Bram")
    assert bram.pinned and bram.verified and bram.links == (saying(garden, "key").id,)
    assert sum(memory.pinned for memory in garden.snapshot.memories) == 1


@pytest.mark.parametrize("file", ["a.md", "moved/b.md"])
@pytest.mark.parametrize(
    "text", [NOTES, "# Top\n\n" + NOTES.replace("the mill", "the old mill").replace("shed", "big shed")]
)
def test_marks_survive_an_outside_edit_and_a_rename(garden, file, text):
    (garden.root / "a.md").unlink()
    (garden.root / file).parent.mkdir(exist_ok=True)
    (garden.root / file).write_text(text)
    assert_marked(garden)


def test_marks_follow_a_complete_rewording_made_here(garden):
    garden.apply(actions.edit(saying(garden, "Bram"), "Days suit Bram."))
    garden.apply(actions.edit(saying(garden, "key"), "Ask at the desk for a key."))
    assert_marked(garden)


def test_marks_survive_a_git_checkout_which_also_brings_back_what_was_retired(garden):
    def git(*words):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        return subprocess.run(
            ["git", *identity, *words], cwd=garden.root, check=True, capture_output=True
        ).stdout

    git("init")
    git("add", ".")
    git("commit", "-m", "Notes")
    assert git("ls-files") == b"a.md\n"
    garden.apply(actions.retire([saying(garden, "Bram")]))

    git("checkout", "a.md")

    assert_marked(garden)
    assert garden.snapshot.corpus.retired == ()
    garden.undo()
    assert len(texts(garden)) == 3


def test_a_retired_memory_does_not_leave_its_marks_to_a_lookalike(folder):
    garden = opened(folder({"a.md": "- Server 1 is in the attic\n- Server 2 is in the attic\n"}))
    garden.apply(actions.pin([saying(garden, "1")]))
    garden.apply(actions.retire([saying(garden, "1")]))
    assert not saying(garden, "2").pinned
