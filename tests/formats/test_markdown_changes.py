"""Markdown in which taking out or rewording one block could change its neighbours."""

import pytest

from garden_core.curation import actions
from garden_core.errors import GardenError
from support import NOW, contents, opened, saying, texts


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Gifts:\n- Target\n\nTea is at four.\n", ["Tea is at four."]),
        ("Steps:\n1. Target\n2. Second\n", ["Second"]),
        ("Above\n> Target\n- Below\n", ["Above", "Below"]),
        ("a | b\n--|--\nTarget | 1\nOther | 2\n", ["Other | 2"]),
        ("- Above\n- Target\n---\n", ["Above"]),
        ("Above\n- Target\n---\n", ["Above"]),
    ],
)
def test_retiring_one_block_leaves_exactly_the_others(folder, text, left):
    garden = opened(root := folder({"a.md": text}))
    memory = saying(garden, "Target")

    garden.apply(actions.retire([memory]))
    assert texts(garden) == left
    garden.apply(actions.restore(garden.snapshot, [memory]))
    assert (root / "a.md").read_text() == text


@pytest.mark.parametrize("new", ["# A heading", "Only a label:", "Open\n```", "<!-- hidden"])
def test_an_edit_that_would_erase_a_memory_or_swallow_another_is_refused(folder, new):
    root = folder({"a.md": "Target\n\n- Below\n"})
    garden, before = opened(root), contents(root)
    with pytest.raises(GardenError, match=r"not a memory|also change"):
        garden.apply(actions.edit(saying(garden, "Target"), new))
    assert contents(root) == before
    assert not (root / ".garden").exists()


def test_an_edit_may_split_a_memory_and_the_first_part_keeps_its_marks(folder):
    garden = opened(folder({"a.md": "Target\n"}))
    garden.apply(actions.pin([saying(garden, "Target")]))
    garden.apply(actions.edit(saying(garden, "Target"), "First part.\n\n- Second part."))
    assert [(m.text, m.pinned) for m in garden.snapshot.memories] == [
        ("First part.", True),
        ("Second part.", False),
    ]


@pytest.mark.parametrize(
    "header",
    ["# why\nzeta: 1.10\nname: a\ndescription: b\n", "name: a\ndescription: gate: north side\nextra: NO\n"],
)
def test_front_matter_survives_an_edit_byte_for_byte(folder, header):
    garden = opened(root := folder({"a.md": f"---\n{header}---\n\nOld text.\n"}))
    garden.apply(actions.edit(saying(garden, "Old"), "New text."))
    assert (root / "a.md").read_text() == f"---\n{header}---\n\nNew text.\n"


def test_retiring_one_of_three_copies_renames_neither_of_the_others(folder):
    garden = opened(root := folder({"a.md": "# A\n- Same\n# B\n- Same\n# C\n- Same\n"}))
    first, second, third = garden.snapshot.memories
    garden.apply(actions.pin([third]))

    garden.apply(actions.retire([first]))
    assert [(m.id, m.pinned) for m in garden.snapshot.memories] == [(second.id, False), (third.id, True)]
    garden.apply(actions.retire([second]))
    assert {memory.id for memory in garden.snapshot.corpus.retired} == {first.id, second.id}
    garden.apply(actions.restore(garden.snapshot, [first]))

    assert (root / "a.md").read_text() == "# A\n- Same\n# B\n# C\n- Same\n"
    assert [memory.id for memory in garden.snapshot.memories] == [first.id, third.id]
    assert [memory.id for memory in garden.snapshot.corpus.retired] == [second.id]


def test_a_new_memory_does_not_join_the_last_section_of_the_log(folder):
    garden = opened(folder({"memory/2026-09-01.md": "## Morning\n\n```\n# Notes for 2026-09-01\n```"}))
    garden.apply(actions.add("First", NOW))
    garden.apply(actions.add("Second\n\n## with more", NOW))
    assert texts(garden)[1:] == ["First", "Second\n\n## with more"]


def test_a_log_section_keeps_its_heading_if_the_new_text_has_none(folder):
    garden = opened(folder({"2026-09-01.md": "## Morning\n\nRain.\n\n## Evening\n\nHail.\n"}))
    garden.apply(actions.edit(saying(garden, "Hail"), "Sleet."))
    assert texts(garden) == ["## Morning\n\nRain.", "## Evening\n\nSleet."]


def test_an_undo_never_puts_a_memory_back_in_the_middle_of_another(folder):
    garden = opened(root := folder({"a.md": "- One\n\n- Two\n"}))
    garden.apply(actions.retire([saying(garden, "Two")]))
    (root / "a.md").write_text("- One\n\n  and more of it\n")
    with pytest.raises(GardenError, match="changed since"):
        garden.undo()


def test_a_letter_that_the_encoding_lacks_is_refused(folder):
    garden = opened(folder({"a.md": "- Crème brûlée costs €6 at the café.\n".encode("cp1252")}))
    with pytest.raises(GardenError, match="Save it as UTF-8"):
        garden.apply(actions.edit(saying(garden, "costs"), "温室"))
