"""The queue and its answers, given findings: no model is needed to get them right."""

import os
import re
from dataclasses import replace
from itertools import combinations

import pytest

from garden_core.curation import actions
from garden_core.errors import GardenError
from garden_core.prose import MASK, current, mask
from garden_core.review import resolve
from garden_core.review.findings import Claim, Finding
from support import NOW, contents, opened, texts

TWELVE, FOUR, NINE = (f"The demo is in room {room}." for room in (12, 4, 9))


def claims(snapshot, *sentences):
    return [
        Claim(m, start := m.text.index(sentence), start + len(sentence), whole=m.text.count(".") == 1)
        for sentence in sentences
        for m in snapshot.memories
        if sentence in current(m.text)
    ]


def disputes(garden, *groups):
    """The queue's contradictions, if each pair within each group of sentences had been found."""
    snapshot = garden.snapshot
    pairs = (pair for group in groups for pair in combinations(claims(snapshot, *group), 2))
    findings = tuple(Finding("contradiction", pair, 0.9) for pair in pairs)
    return [item for item in replace(snapshot, findings=findings).queue if item.kind == "contradiction"]


def keep(garden, item, sentence):
    side = next(n for n, side in enumerate(item.sides) if side[0].text == sentence)
    garden.apply(resolve.keep(item, side, NOW))


def test_the_stated_date_decides_and_the_file_time_does_not(folder):
    root = folder({"a.md": f"- 2026-05-09: {TWELVE}\n", "b.md": f"- 2026-05-02: {FOUR}\n"})
    os.utime(root / "a.md", (0, 0))
    garden, before = opened(root), contents(root)
    (item,) = disputes(garden, [TWELVE, FOUR])
    assert item.keeper.file == "a.md"
    assert "2026-05-09 against 2026-05-02" in item.reason
    garden.apply(resolve.keep(item, item.suggested, NOW))
    assert [memory.file for memory in garden.snapshot.memories] == ["a.md"]
    assert [memory.file for memory in garden.snapshot.corpus.retired] == ["b.md"]
    garden.undo()
    assert contents(root) == before


def test_a_guessed_date_decides_nothing(folder):
    (item,) = disputes(opened(folder({"a.md": f"- 2026-05-09: {TWELVE}\n", "b.md": FOUR})), [TWELVE, FOUR])
    assert "newer" not in item.reason


def test_a_pin_outranks_a_later_date(folder):
    garden = opened(folder({"a.md": f"- 2026-05-02: {FOUR}\n- 2026-05-09: {TWELVE}\n"}))
    garden.apply(actions.pin(garden.snapshot.memories[:1]))
    (item,) = disputes(garden, [TWELVE, FOUR])
    assert (item.keeper.line, item.reason) == (1, "It is pinned.")


def test_a_log_keeps_its_text_and_gains_a_note(folder):
    root = folder({"2026-05-02.md": f"## Plans\r\n\r\nWe met. {FOUR} Bring tea.\r\n", "MEMORY.md": TWELVE})
    garden = opened(root)
    keep(garden, disputes(garden, [TWELVE, FOUR])[0], TWELVE)
    expected = f"## Plans\r\n\r\nWe met. ~~{FOUR}~~ (superseded 2026-09-01: {TWELVE}) Bring tea.\r\n"
    assert (root / "2026-05-02.md").read_bytes().decode() == expected
    assert disputes(garden, [TWELVE, FOUR]) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"- We met. {FOUR} Bring tea.\n", "- We met. Bring tea.\n"),
        (f"- Plans.\n  - {FOUR}\n  - Bring tea.\n", "- Plans.\n  - Bring tea.\n"),
        (f"- {FOUR}\n  - Bring tea.\n  - Bring cake.\n", "- Bring tea.\n  - Bring cake.\n"),
        (f"> We met.\n> {FOUR}", "> We met."),
    ],
)
def test_only_the_claim_leaves_a_longer_memory(folder, before, after):
    garden = opened(folder({"a.md": before, "b.md": TWELVE}))
    keep(garden, disputes(garden, [TWELVE, FOUR])[0], TWELVE)
    assert (garden.root / "a.md").read_text() == after


def test_three_values_are_one_item_but_a_chain_is_two(folder):
    garden = opened(folder({"a.md": f"- {TWELVE}\n- {FOUR}\n- {NINE}\n", "b.md": FOUR}))
    assert len(disputes(garden, [TWELVE, FOUR], [FOUR, NINE])) == 2
    (item,) = disputes(garden, [TWELVE, FOUR, NINE])
    keep(garden, item, NINE)
    assert texts(garden) == [NINE]


def test_keeping_both_lasts_until_a_text_changes(folder):
    root = folder({"a.md": f"- {TWELVE}\n- {FOUR}\n"})
    garden = opened(root)
    garden.apply(resolve.keep_all(disputes(garden, [TWELVE, FOUR])[0]))
    assert disputes(opened(root), [TWELVE, FOUR]) == []
    (root / "a.md").write_text(f"- {TWELVE}\n- {NINE}\n")
    assert len(disputes(opened(root), [TWELVE, NINE])) == 1


@pytest.mark.parametrize(
    "files", [("a.md", "b.md"), ("2026-05-02.md", "b.md"), ("2026-05-02.md", "2026-05-03.md")]
)
@pytest.mark.parametrize("text", [NINE, FOUR, TWELVE])
def test_a_rewrite_leaves_exactly_the_new_statement(folder, files, text):
    garden = opened(folder({file: f"- {old}\n" for file, old in zip(files, (FOUR, TWELVE), strict=True)}))
    (item,) = disputes(garden, [TWELVE, FOUR])
    garden.apply(resolve.rewrite(item, text, NOW))
    assert list(filter(None, map(current, texts(garden)))) == [text]


def test_no_answer_leaves_neither(folder):
    (item,) = disputes(opened(folder({"a.md": FOUR, "b.md": TWELVE})), [TWELVE, FOUR])
    with pytest.raises(GardenError, match="empty"):
        resolve.rewrite(item, " ", NOW)
    with pytest.raises(GardenError, match="lose the fact"):
        resolve.retire(item)


def test_the_core_copy_anchors_a_merge_and_inherits_the_pin(folder):
    garden = opened(folder({"MEMORY.md": f"- {FOUR}\n", "a.md": f"---\ntags: demo\n---\n- {FOUR}\n"}))
    garden.apply(actions.pin(garden.snapshot.memories[1:]))
    finding = Finding("duplicate", tuple(claims(garden.snapshot, FOUR)), 1, exact=True)
    garden.apply(resolve.merge_exact(replace(garden.snapshot, findings=(finding,)).queue, NOW))
    (anchor,) = garden.snapshot.memories
    assert (anchor.file, anchor.pinned, anchor.tags) == ("MEMORY.md", True, ("demo",))


def test_verifying_takes_a_core_memory_off_the_stale_list(folder):
    garden = opened(folder({"MEMORY.md": f"- 2026-01-01: {FOUR}\n- 2026-08-30: Bring tea.\n"}))
    (item,) = garden.snapshot.queue
    garden.apply(resolve.keep(item, 0, NOW))
    assert garden.snapshot.queue == []


@pytest.mark.parametrize("form", ["The wifi has password: {}", "The alarm passcode is {}."])
def test_superseding_neither_shows_a_secret_nor_saves_a_mask(folder, form):
    old, new = (
        form.format(secret) for secret in (("4412", "9931") if "alarm" in form else ("sword", "marlin"))
    )
    garden = opened(folder({"2026-05-02.md": f"- {old}\n", "MEMORY.md": new}))
    keep(garden, disputes(garden, [old, new])[0], new)
    logged = (garden.root / "2026-05-02.md").read_text()
    assert old in logged
    assert MASK not in logged
    assert not re.search("4412|9931|sword\\b(?<!password)|marlin", mask(logged))


def test_an_identity_file_wins_a_tie(folder):
    (item,) = disputes(opened(folder({"IDENTITY.md": FOUR, "MEMORY.md": TWELVE})), [TWELVE, FOUR])
    assert item.keeper.file == "IDENTITY.md"
