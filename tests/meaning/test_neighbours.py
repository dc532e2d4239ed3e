import numpy as np
import pytest

from garden_core.arrays import NOBODY, unit
from garden_core.meaning import neighbours
from garden_core.meaning.neighbours import TIMELESS, near_and_earlier


def crowd(seed, size):
    chance = np.random.default_rng(seed)
    themes = chance.normal(size=(30, 24))
    vectors = unit((themes[chance.integers(30, size=size)] + chance.normal(size=(size, 24))).astype("f4"))
    vectors[::50] = 0
    return neighbours.to_grid(vectors), np.where(
        chance.random(size) < 0.1, TIMELESS, chance.integers(40, size=size)
    )


def test_earlier_neighbours_are_the_nearest_from_earlier_days():
    vectors, days = crowd(0, 300)
    earlier = near_and_earlier(vectors, 10, days)[1]
    for row, cosines in enumerate(vectors @ vectors.T):
        allowed = ((days < days[row]) | (days[row] == TIMELESS)) & (np.arange(300) != row)
        assert earlier.cosine[row] == pytest.approx(np.sort((cosines * allowed).clip(0))[::-1][:10], abs=2e-3)


@pytest.mark.parametrize("size", [9, 600])
@pytest.mark.parametrize("seed", range(5))
def test_an_update_gives_exactly_what_a_fresh_search_does(seed, size):
    vectors, days = crowd(seed, size)
    vectors = abs(vectors) if size < 10 else vectors  # so that all of a few are neighbours
    then, now = np.random.default_rng(seed).random((2, size)) > 0.02
    now[1:5] = False
    before = near_and_earlier(vectors[then], 10, days[then])
    moved_to = np.where(now, now.cumsum() - 1, NOBODY)[then]
    updated = near_and_earlier(vectors[now], 10, days[now], (before, moved_to))
    for one, other in zip(updated, near_and_earlier(vectors[now], 10, days[now]), strict=True):
        assert (one.index == other.index).all()
        assert (one.cosine == other.cosine).all()


def test_the_graph_finds_nearly_all_that_the_exact_search_does(monkeypatch):
    vectors, days = crowd(1, 2_000)
    exact = near_and_earlier(vectors, 10, days)
    monkeypatch.setattr(neighbours, "LARGEST_EXACT", 100)
    monkeypatch.delattr(neighbours, "_scan")
    for rough, true in zip(near_and_earlier(vectors, 10, days), exact, strict=True):
        assert (rough.index == true.index).mean() > 0.98
