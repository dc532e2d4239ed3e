import random

import pytest

from garden_core.errors import GardenError
from garden_core.recall.filters import matching, parse_query
from support import opened

NOTES = {
    "2020-01-05.md": "- Yusuf owns the blue wheelbarrow.\n- Ines commutes by bicycle.\n",
    "2026-08-30.md": "- Don't call foo-bar from C++ in a.py.\n"
    "- ~~The pond is full.~~ (superseded 2026-08-31: It is dry.)\n",
}


def found(garden, query, **options):
    return [garden.snapshot.memories[hit.row].text for hit in garden.search(query, **options)]


@pytest.fixture
def garden(folder):
    garden = opened(folder(NOTES))
    garden.settle()
    return garden


def test_meaning_finds_what_keywords_miss(garden):
    assert found(garden, "cycling", by_meaning=False) == []
    assert found(garden, "cycling") == ["Ines commutes by bicycle."]


def test_a_trace_is_found_by_a_half_typed_word(garden):
    assert garden.snapshot.decay.state[0] == 2
    assert found(garden, "wheelb", by_meaning=False) == ["Yusuf owns the blue wheelbarrow."]


def test_a_superseded_claim_is_never_served(garden):
    assert "pond" not in " ".join(found(garden, "the pond is full"))


def test_no_query_is_syntax(garden):
    for query in ("don't", "foo-bar", "C++", "a.py"):
        assert found(garden, query, by_meaning=False)[0].startswith("Don't")
    chance = random.Random(0)
    for _ in range(300):
        query = "".join(chance.choices([*"\"'*^:(){}-+\0\x1b\ud800 ", "AND", "NEAR", "温", "zq"], k=5))
        assert found(garden, query, by_meaning=False) == []


def test_the_index_follows_the_files(garden):
    assert found(garden, "Yusuf", by_meaning=False)
    (garden.root / "2020-01-05.md").write_text("- Odile owns the wheelbarrow now.\n")
    garden.refresh()
    assert found(garden, "Yusuf", by_meaning=False) == []
    assert found(garden, "wheelbarrow", by_meaning=False) == ["Odile owns the wheelbarrow now."]


def test_filters_combine(garden):
    words, filters = parse_query('blue state:trace state:fading before:2021-01-01 file:"2020-01-05.md"')
    assert words == "blue"
    assert matching(garden.snapshot, filters).tolist() == [True, True, False, False]
    with pytest.raises(GardenError, match="silent, humming"):
        matching(garden.snapshot, [("class", "loud")])
