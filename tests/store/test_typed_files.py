"""Dates, people and settings, as people type and save them."""

import pytest

from garden_core.clock import day_of
from support import opened


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        ("2025/06/03", "2025-06-03"),
        ("3 June 2025", "2025-06-03"),
        ("June 3, 2025 2:10 pm", "2025-06-03"),
        ("23.06.2025", "2025-06-23"),
        ("06/23/2025", "2025-06-23"),
        ("03/06/2025", None),
        ("June 2025", None),
    ],
)
def test_a_typed_date_is_read_or_else_reported(folder, typed, day):
    log = f'[[dream.entries]]\ntimestamp = "{typed}"\ncontent = "Tides"\n'
    corpus = opened(folder({"memory_log.toml": log})).snapshot.corpus
    [memory] = corpus.memories
    assert (day_of(memory.created) if memory.dated == "stated" else None) == day
    assert [typed in problem.reason for problem in corpus.problems] == [True] * (day is None)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_people_and_settings_are_read_and_changed_as_they_were_saved(folder, codec):
    people = '# Café regulars\r\n[people."Zoé"]\r\ntrust = "0.9"  # très sûre\r\n'
    settings = '[decay]\r\nrate = "0.02"\r\n'
    root = folder({"people.toml": people.encode(codec), ".garden/config.toml": settings.encode(codec)})
    garden = opened(root)
    assert garden.snapshot.corpus.people.trust("ZOE\u0301.", 0) == 0.9
    assert garden.snapshot.corpus.settings.decay.rate == 0.02

    garden.apply(garden.snapshot.corpus.people.plan_trust("zoé", 0.4))

    assert (root / "people.toml").read_bytes() == people.replace('"0.9"', "0.4").encode(codec)


@pytest.mark.parametrize(
    "typed",
    [
        "[people.Ines]\ntrust = 90",
        "[people.Ines]\nTrust = 0.9",
        "[Ines]\ntrust = 0.9",
        "[people]\nInes = 0.9",
    ],
)
def test_a_trust_that_cannot_be_read_is_reported(folder, typed):
    corpus = opened(folder({"people.toml": typed})).snapshot.corpus
    assert [problem.file for problem in corpus.problems] == ["people.toml"]
    assert corpus.people.trust("Ines", 0.5) == 0.5
