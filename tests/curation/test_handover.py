"""A live OpenClaw distrusts a file that anyone else has edited, so its agent is asked to make the edit."""

import pytest

from garden_core.curation import actions
from garden_core.curation.handover import handover
from support import NOW, contents, opened, saying, texts

NOTES = "- Tea is at four\n- The feed key is sk-test-000000000000000000\n- Bram likes night shifts\n"


@pytest.fixture
def garden(folder, track):
    root = folder({"MEMORY.md": NOTES, "USER.md": "- Marit bakes\n", "memory/2026-09-01.md": "- Rain\n"})
    for file in ("MEMORY.md", "memory/2026-09-01.md", ".garden/people.toml"):
        track(root, file)
    return opened(root)


def agent_writes(garden, text, file="MEMORY.md"):
    (garden.root / file).write_text(text)
    return [patch for _, patch in garden.refresh().corpus.pending]


def test_a_tracked_file_is_left_to_the_agent_and_others_are_changed(garden):
    tea = saying(garden, "Tea")
    garden.apply(actions.retire([tea, saying(garden, "Marit")]))
    garden.apply(garden.snapshot.corpus.people.plan_trust("Ines", 0.9))

    [(_, patch)] = garden.snapshot.corpus.pending
    assert (garden.root / "MEMORY.md").read_text() == NOTES and not (garden.root / "USER.md").read_text()
    assert garden.snapshot.corpus.people.get("Ines") and garden.snapshot.corpus.awaiting == {tea.id}
    assert "\n-- Tea is at four" in handover(patch) and "sk-test" not in handover(patch)

    assert agent_writes(garden, NOTES + "- Something else\n")
    assert not agent_writes(garden, NOTES.partition("\n")[2].replace("- ", "* "))
    assert saying(garden, "Tea", retired=True)


def test_this_holds_when_a_subfolder_is_opened(garden):
    part, before = opened(garden.root / "memory"), contents(garden.root)
    assert part.apply(actions.retire(part.snapshot.memories)).patches[0].handed_over
    assert contents(garden.root) == before


def test_the_agent_may_use_its_own_words_and_a_settled_request_stays_settled(garden):
    log = "memory/2026-09-01.md"
    garden.apply(actions.edit(saying(garden, "Bram"), "Bram now dislikes night shifts"))
    garden.apply(actions.add("Odile keeps the shed key", NOW))

    assert len(agent_writes(garden, "- Rain\n- The oven is mended\n", log)) == 2
    assert len(agent_writes(garden, "- Rain\n- The shed key is kept by Odile.\n", log)) == 1
    assert not agent_writes(garden, NOTES.replace("likes night shifts", "works days now"))
    garden.apply(actions.pin([saying(garden, "Tea")]))
    assert not agent_writes(garden, "- Rain\n", log)


def test_undo_withdraws_a_request_or_asks_for_its_reverse(garden):
    garden.apply(actions.retire([saying(garden, "Tea")]))
    assert garden.undo().patches == [] and garden.snapshot.corpus.pending == ()

    garden.apply(actions.retire([saying(garden, "Tea")]))
    agent_writes(garden, NOTES.partition("\n")[2])
    [asked] = garden.undo().patches

    assert "\n+- Tea is at four" in handover(asked) and "Tea is at four" not in texts(garden)
    assert [patch for _, patch in garden.snapshot.corpus.pending] == [asked]
    assert not agent_writes(garden, NOTES)


def test_undo_is_handed_over_if_the_agent_has_written_the_file_since(garden, track):
    garden.apply(actions.edit(saying(garden, "Marit"), "Marit sails"))
    track(garden.root, "USER.md")
    assert garden.undo().patches[0].handed_over and "Marit sails" in texts(garden)
