"""What the agent never sees is reported, and each repair loses nothing."""

import pytest

from garden_core.curation import actions
from garden_core.curation.repairs import repairs
from garden_core.plan import Plan, Retire, Rewrite
from support import contents, copy_form, opened, saying, texts

PAD = "and so on " * 12


def month(number):
    items = "".join(f"- Item {number}.{n} {PAD}\n  - with a detail\n" for n in range(20))
    rows = "".join(f"| Row {number}.{n} | {PAD} |\n" for n in range(4))
    return f"### 2026-{number:02}-01\n\nDone:\n{items}\n| What | Why |\n|--|--|\n{rows}\n> Quote {number}\n\n"


@pytest.fixture
def overlong(folder):
    facts = "".join(f"- Undated {number} {PAD}\n" for number in range(20))
    text = f"---\nauthor: Crumb\n---\n# Memory\n\n## Facts\n\n{facts}\n## Diary\n\n" + "".join(
        map(month, range(1, 9))
    )
    return opened(folder({"MEMORY.md": text, "SOUL.md": "Be kind.\n"}))


def described(garden):
    return sorted((m.text, m.context, m.created, m.speaker, m.pinned) for m in garden.snapshot.memories)


def test_an_overlong_file_is_brought_within_its_cap_and_each_entry_keeps_its_setting(overlong):
    garden = overlong
    garden.apply(actions.pin([saying(garden, "Item 1.3 ")]))
    before, files = described(garden), contents(garden.root)
    [repair] = repairs(garden.snapshot)

    garden.apply(repair.plan)

    core = (garden.root / "MEMORY.md").read_text()
    assert (
        18_000 < len(core) <= 20_000 and not garden.snapshot.corpus.unloaded and not repairs(garden.snapshot)
    )
    assert described(garden) == before
    assert "Item 1.3 " in core and core.count("Undated") == 20 and "2026-02-01" not in core
    assert saying(garden, "Row 2.1").file == "memory/topics/memory-diary.md"
    garden.undo()
    assert contents(garden.root) == files


def test_a_move_combines_with_other_steps_on_the_same_memories(overlong):
    [repair] = repairs(overlong.snapshot)
    gone, reworded, *_ = repair.memories
    count = len(texts(overlong))

    overlong.apply(Plan("All", (*repair.plan.steps, Retire(gone), Rewrite(reworded, "Reworded"))))

    assert len(texts(overlong)) == count - 1 and gone.text not in texts(overlong)
    assert saying(overlong, "Reworded").file.startswith("memory/")


def test_other_files_use_up_the_overall_cap(folder):
    others = dict.fromkeys(("AGENTS.md", "TOOLS.md"), "x" * 25_000) | {"SOUL.md": "y" * 19_000}
    corpus = opened(folder(others | {"MEMORY.md": f"- {PAD}\n" * 20})).snapshot.corpus
    assert [(gap.file, gap.first_line, gap.last_line) for gap in corpus.unloaded] == [("MEMORY.md", 7, 18)]


def test_an_overlong_index_moves_pointers_to_a_note_that_it_points_to(folder):
    notes = {f"n{number}.md": f"Note {number}." for number in range(230)}
    garden = opened(folder(notes | {"MEMORY.md": "## All\n" + "".join(f"- [N]({note})\n" for note in notes)}))
    garden.apply(actions.pin([saying(garden, "Note 0.")]))
    [repair] = repairs(garden.snapshot)

    garden.apply(repair.plan)

    assert not garden.snapshot.corpus.unloaded and not repairs(garden.snapshot)
    assert "(n0.md)" in (garden.root / "MEMORY.md").read_text()
    garden.apply(actions.retire(repair.memories[:1]))
    assert repair.memories[0].file not in saying(garden, "- [N]").links


def test_a_dead_pointer_and_an_unlisted_note_are_reported_and_wait_for_approval(folder):
    index = "- [Bees](bees.md) · [Compost](compost.md) — turn it\n- [Guide](../guide.md)\n"
    notes = {"bees.md": "Bees, and [wax](wax.md).", "wax.md": "Wax melts.", "frost.md": "Frost kills."}
    garden = opened(root := folder(notes | {"MEMORY.md": index}))
    found = repairs(garden.snapshot)
    assert [(r.kind, r.file) for r in found] == [("dead_pointer", "MEMORY.md"), ("unlisted", "frost.md")]
    assert "Frost kills." in texts(garden) and (root / "MEMORY.md").read_text() == index

    garden.apply(Plan.joined("Both", (repair.plan for repair in found)))

    mended = "- [Bees](bees.md)\n- [Guide](../guide.md)\n\n## Notes\n\n- [Frost kills.](frost.md)\n"
    assert (root / "MEMORY.md").read_text() == mended


def test_a_native_index_that_has_drifted_is_repaired(tmp_path):
    root = copy_form("meaningful-memory", tmp_path)
    (root / "active/d05c6f13-9e8.md").rename(root / "active/tomas/press.md")
    garden = opened(root)
    assert [repair.kind for repair in repairs(garden.snapshot)] == ["dead_pointer", "unlisted"]
    garden.apply(Plan.joined("Both", (repair.plan for repair in repairs(garden.snapshot))))
    assert not repairs(garden.snapshot)
