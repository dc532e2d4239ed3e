import random
import re
import shutil

import numpy as np
import pytest

from garden_core.clock import DAY, day_of
from garden_core.meaning.vectors import reading
from garden_core.places import garden_cache
from garden_core.records import explained_record, memory_record
from support import NOW, contents, opened, row_of, write_files

PUMP = [
    "The irrigation pump choked on silt from the borehole and ran dry all night.",
    "Silt from the borehole blocked the irrigation pump filter again.",
    "We rinsed the silt out of the irrigation pump filter.",
    "A finer filter should keep borehole silt out of the irrigation pump.",
    "The irrigation pump lost pressure, and the filter was full of silt.",
    "The borehole has settled: hardly any silt in the irrigation pump.",
    "The irrigation pump needs a new impeller after all that silt.",
]


def scores(snapshot):
    return {m.id: (snapshot.resonance[row], snapshot.weight[row]) for row, m in enumerate(snapshot.memories)}


def logs(texts, days_apart):
    days = (day_of(NOW - (len(texts) - n) * days_apart * DAY) for n in range(len(texts)))
    return {f"{day}-{n}.md": f"- {text}\n" for n, (day, text) in enumerate(zip(days, texts, strict=True))}


def test_the_demo_is_mostly_quiet_and_its_seeds_resonate(demo):
    garden = opened(demo).settle()
    silent, humming, resonant, harmonic = np.bincount(garden.classes) / len(garden.memories)
    assert silent + humming > 0.88
    assert 0.02 < resonant < 0.1
    assert 0 < harmonic < 0.03
    assert garden.classes[row_of(garden, "ran dry all night")] >= 2
    assert garden.classes[row_of(garden, "The nursery cat is called Radish")] == 0


def test_scores_are_the_same_after_a_restart_without_the_cache(folder, private_home):
    root = folder(logs(PUMP, 9))
    before = contents(root)
    first = opened(root).settle()
    shutil.rmtree(garden_cache(root))
    for cached in private_home.glob("*/cache.db*"):
        cached.rename(cached.with_name(f"kept-{cached.name}"))
    try:
        again = opened(root).settle()
    finally:
        for cached in private_home.glob("*/cache.db*"):
            cached.unlink()
        for kept in private_home.glob("*/kept-*"):
            kept.rename(kept.with_name(kept.name.removeprefix("kept-")))
    assert first.resonance.max() > 0
    assert again.resonance == pytest.approx(first.resonance, abs=1e-4)
    assert contents(root) == before
    assert not (root / ".garden").exists()


def test_a_heap_of_unrelated_sentences_is_silent(demo, folder):
    vocabulary = sorted({*re.findall(r"[a-z]{5,}", " ".join(p.read_text() for p in demo.rglob("*.md")))})
    chance = random.Random(1)
    sentences = [" ".join(chance.sample(vocabulary, 6)) for _ in range(400)]
    garden = opened(folder(logs(sentences, 0.5))).settle()
    assert (garden.classes == 0).mean() >= 0.98


def test_numbered_copies_score_as_one_and_move_nothing_else(demo):
    log = demo / "memory" / f"{day_of(NOW - 100 * DAY)}-heartbeat.md"
    log.write_text("- Heartbeat 1: irrigation pump OK.\n")
    one = opened(demo).settle()
    log.write_text(
        "".join(
            f"- {'Heartbeat' if n % 2 else 'HEARTBEAT'} {n}: irrigation pump OK.\n" for n in range(1, 601)
        )
    )
    many = opened(demo).settle()
    assert len(many.memories) == len(one.memories) + 599
    assert scores(one).items() <= scores(many).items()
    copies = {
        score for row, score in enumerate(scores(many).values()) if "pump OK" in many.memories[row].text
    }
    assert len(copies) == 1


def test_undated_notes_can_resonate(demo, folder):
    texts = [" ".join(reading(memory).split()) for memory in opened(demo).snapshot.memories]
    garden = opened(folder({"notes.md": "".join(f"- {text}\n" for text in texts)})).settle()
    assert all(memory.dated == "file" for memory in garden.memories)
    assert (garden.classes >= 2).any()


def test_a_small_garden_has_something_to_show(demo, folder):
    first_weeks = {path.name: path.read_text() for path in sorted((demo / "memory").iterdir())[:16]}
    garden = opened(folder(first_weeks)).settle()
    assert 25 <= len(garden.memories) <= 35
    assert (garden.classes >= 1).sum() >= 3
    assert len(garden.patterns.constellations) >= 3


def test_spaced_returns_beat_a_burst(tmp_path):
    spaced, burst = (opened(write_files(tmp_path / str(gap), logs(PUMP, gap))).settle() for gap in (9, 1))
    recall = [explained_record(g, row_of(g, "choked"))["signals"]["recall"] for g in (spaced, burst)]
    assert recall[0] > recall[1] > 0


def test_a_memory_resonates_only_once_its_followers_exist(demo):
    garden = opened(demo).settle()
    seed = row_of(garden, "ran dry all night")
    assert garden.at(garden.memories[seed].created + 1).classes[seed] == 0


def test_a_young_memory_shows_how_it_resonated_on_arrival(demo):
    garden = opened(demo).settle()
    arrival = [
        explained_record(garden, row_of(garden, words))["signals"]["arrival"]
        for words in ("hedgehog house", "plum jam")
    ]
    assert arrival[0] > 0.4 > arrival[1]


@pytest.mark.parametrize("texts", [[], ["One memory."], ["42", "17"], ["温室", "A gate."], PUMP[:2]])
def test_tiny_gardens_score_without_fault(folder, texts):
    garden = opened(folder(logs(texts, 3))).review()
    for row in range(len(texts)):
        assert 0 <= explained_record(garden, row)["weight"] <= 1
    assert sum(len(bed.rows) for bed in garden.patterns.beds) == len(texts)
    assert 0 <= garden.health.freshness <= 1


def test_a_new_memory_is_listed_at_once_and_others_keep_their_scores(demo):
    garden = opened(demo)
    before = garden.settle()
    (demo / "memory" / "2026-09-01-late.md").write_text("- A walrus lay on the path.\n")
    after = garden.refresh(["memory/2026-09-01-late.md"])
    assert memory_record(after, row_of(after, "walrus"))["class"] is None
    assert scores(before).items() <= scores(after).items()
    assert garden.settle().scored.all()
