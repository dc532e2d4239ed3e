import pytest

from garden_core.curation import actions
from support import contents, opened, saying

BODY = "The Fenwick demo is in room 4. Bring the long cable."
INDEX = "- [Demo](demo.md) — Fenwick demo in room 4; bring the cable · [Bees](bees.md) — demo in room 4\r\n"


def edited(folder, description, text):
    note = f"---\r\nname: demo\r\ndescription: {description}\r\ntype: project\r\n---\r\n\r\n{BODY}\r\n"
    garden = opened(folder({"MEMORY.md": INDEX, "demo.md": note, "bees.md": "Bees."}))
    before = contents(garden.root)
    garden.apply(actions.edit(saying(garden, "Fenwick"), text))
    after, title = contents(garden.root), garden.snapshot.memories[-1].title
    garden.undo()
    assert contents(garden.root) == before
    assert after["demo.md"].count(b"\n") == after["demo.md"].count(b"\r\n")
    assert b"\r\ntype: project\r\n" in after["demo.md"]
    return title, after["MEMORY.md"].decode()


@pytest.mark.parametrize("description", ["Fenwick demo in room 4", ">\r\n  Fenwick demo\r\n  in room 4"])
def test_a_changed_claim_changes_its_description_and_its_pointer(folder, description):
    title, index = edited(folder, description, BODY.replace("4", "12"))
    assert title == "The Fenwick demo is in room 12"
    assert index == INDEX.replace("Fenwick demo in room 4", title)


def test_a_claim_that_is_cut_leaves_them_too(folder):
    title, index = edited(folder, "Fenwick demo in room 4", "Bring the long cable.")
    assert title == "Bring the long cable."
    assert index == INDEX.replace("Fenwick demo in room 4; ", "")


def test_another_change_leaves_them_alone(folder):
    assert edited(folder, "Where the demo is", BODY.replace("long", "short")) == ("Where the demo is", INDEX)
