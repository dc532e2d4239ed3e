import math
import os

import numpy as np
import pytest

from garden_core.clock import DAY
from garden_core.curation import actions
from garden_core.records import explained_record
from garden_core.significance.explanation import curve, reaches
from support import NOW, opened, row_of

LOG = {"2026-05-24.md": "- Ines oiled the gate.\n- The kettle broke.\n"}


def native(**fields):
    header = "".join(f"{key}: {value}\n" for key, value in fields.items())
    header += f"id: a\nsector: episodic\ncreated_at: {NOW - 100 * DAY}\n"
    return {"active/a.md": f"---\n{header}---\n\nThe gate.\n"}


def test_salience_is_the_product_of_the_factors_that_it_shows(demo):
    garden = opened(demo).settle()
    for row, memory in enumerate(garden.memories):
        record = explained_record(garden, row)
        rate = 0 if memory.core else 0.01 * math.prod(record["decay"]["factors"].values())
        expected = 0.05 + 0.95 * math.exp(-rate * (NOW - memory.created) / DAY)
        assert record["salience"] == pytest.approx(expected, abs=1e-5)
        assert record["state"] == ("active" if expected >= 0.5 else "fading" if expected >= 0.15 else "trace")
        assert record["decay"]["factors"]["weight"] == pytest.approx(
            4 ** (1 - 2 * record["weight"]), rel=1e-4
        )


@pytest.mark.parametrize(("trust", "factor"), [(0.95, 0.1), (0.9, 0.5), (0.75, 0.5), (0.7, 1), (0, 1)])
def test_trust_slows_only_that_persons_memories(folder, trust, factor):
    garden = opened(folder(LOG))
    before = garden.settle()
    tried = before.with_trust("Ines", trust)
    garden.apply(before.corpus.people.plan_trust("Ines", trust))
    for after in (tried, garden.settle()):
        assert after.decay.rate / before.decay.rate == pytest.approx([factor, 1])


def test_a_pinned_memory_does_not_fade(folder):
    garden = opened(folder(LOG))
    garden.apply(actions.pin(garden.snapshot.memories[:1]))
    assert garden.settle().at(NOW + 9999 * DAY).decay.salience == pytest.approx([1, 0.05])


@pytest.mark.parametrize(
    ("fields", "factor"),
    [
        ({"tags": '["identity"]'}, "significant_motif"),
        ({"valence": -0.8}, "formative"),
        ({"is_formative": True}, "formative"),
    ],
)
def test_what_slows_fading(folder, fields, factor):
    factors = explained_record(opened(folder(native(**fields))).settle(), 0)["decay"]["factors"]
    assert [name for name, value in factors.items() if value < 1] == [factor]


def test_a_recall_restarts_the_clock_but_does_not_verify(folder):
    garden = opened(folder(native(access_history=[NOW - DAY]))).settle()
    before, after = curve(garden, 0, np.array([NOW - 2 * DAY, NOW]))
    assert before < 0.5 < 0.95 < after == pytest.approx(garden.decay.salience[0])
    assert garden.stale[0]


def test_it_fades_on_the_day_that_is_foretold(folder):
    garden = opened(folder(LOG), NOW - 60 * DAY).settle()
    day = reaches(garden, 0, 0.15)
    assert [garden.at(day + margin).decay.state[0] for margin in (-60, 60)] == [1, 2]


def test_an_append_makes_no_memory_younger(folder):
    root = folder({"notes.md": "- The gate sticks.\n"})
    os.utime(root / "notes.md", (NOW - 50 * DAY,) * 2)
    opened(root)
    with (root / "notes.md").open("a") as notes:
        notes.write("- The kettle broke.\n")
    garden = opened(root).snapshot
    assert garden.memories[row_of(garden, "gate")].created == NOW - 50 * DAY
    assert garden.layer(row_of(garden, "kettle")) == "episodic"


def test_a_setting_changes_the_rate(folder):
    usual = opened(folder(LOG)).settle()
    doubled = opened(folder({".garden/config.toml": "[decay]\nrate = 0.02\n"})).settle()
    assert doubled.decay.rate == pytest.approx(2 * usual.decay.rate)
