"""Cutting memories into claims, and giving terse ones their subject. No model is needed."""

import pytest

from garden_core.memory import Memory
from garden_core.prose import supersede
from garden_core.review.claims import claims_of
from garden_core.review.statements import statements_of


def memory(text, **fields):
    return Memory(**{"id": text, "file": "MEMORY.md", "line": 1, "text": text, **fields})


def claims(text, **fields):
    return [claim for claim, _ in claims_of(memory(text, **fields))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The gate is green. It sticks in winter.", ["The gate is green.", "It sticks in winter."]),
        ("It broke. auth-api uses port 80.", ["It broke.", "auth-api uses port 80."]),
        ("## Shed\n\n1. The key is brass\n- [x] the door is red", ["The key is brass", "the door is red"]),
        ("2026-03-01: The gate is green.", ["The gate is green."]),
        ("**2026-03-01:** The gate is green.", ["The gate is green."]),
        ("**Lock up. Every night.** Bram has the key.", ["**Lock up. Every night.**", "Bram has the key."]),
        ("Run `a. B` first (it is slow. Very slow).", ["Run `a. B` first (it is slow. Very slow)."]),
        ("Use this:\n```\nThe port is 80.\n```\nIt is fast. <!-- A note. -->", ["Use this:", "It is fast."]),
        ("| Host | Port |\n|---|---|\n| alder | 80 |", ["| alder | 80 |"]),
        ("温室每天浇水。仓库的钥匙在前台。", ["温室每天浇水。", "仓库的钥匙在前台。"]),
        ("---\n|---|\n\n", []),
        ("Ask Mrs. Okoro or Prof. Lund. pnpm is slow.", ["Ask Mrs. Okoro or Prof. Lund.", "pnpm is slow."]),
    ],
)
def test_a_claim_covers_one_sentence_and_no_framing(text, expected):
    assert [claim.text for claim in claims(text)] == expected


def test_a_wrapped_sentence_is_one_claim():
    text = "The spare key to the long greenhouse by the north wall is kept with\nOdile in the office."
    assert [claim.text for claim in claims(text)] == [text]


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("The gate is green.", True),
        ("2026-03-01: The gate is green.", True),
        ("The gate is green. Oil it.", False),
        ("The gate is green.\n```\nopen gate\n```", False),
    ],
)
def test_a_claim_is_whole_only_if_nothing_else_is_said(text, whole):
    assert claims(text)[0].whole is whole


def test_superseded_text_and_its_note_are_no_claims():
    text = f"It rained. {supersede('The gate is green.', 'The gate is red.', 0)} Bram came by."
    assert [claim.text for claim in claims(text)] == ["It rained.", "Bram came by."]


def test_an_insight_has_no_claims_but_a_promoted_fact_has():
    assert claims("The gate is green. The gate sticks.", sources=("a", "b"), context=("Insights",)) == []
    assert len(claims("The gate is green.", sources=("a",), context=("Lasting facts",))) == 1


@pytest.mark.parametrize(
    ("text", "context", "reading"),
    [
        ("**Timezone:** UTC", ("People", "Priya"), "Priya: Timezone: UTC"),
        ("Her desk is upstairs.", ("Priya",), "Priya's desk is upstairs."),
        ("Editor: Helix", ("Preferences",), "Editor: Helix"),
        ("The gate is painted green.", ("Priya",), "The gate is painted green."),
        ("Odile called. She lives in Ghent.", (), "Odile lives in Ghent."),
    ],
)
def test_a_terse_claim_carries_its_subject(text, context, reading):
    assert statements_of([memory(text, context=context)])[-1].text == reading
