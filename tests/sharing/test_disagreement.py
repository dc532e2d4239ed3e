import pytest

from garden_core.memory import Memory
from garden_core.recall.candidates import Candidate
from garden_core.sharing.disagreement import against


def memory(id, text):
    return Memory(id=id, file="notes.md", line=1, text=text)


def offered(garden, text):
    return Candidate(memory(f"{garden}/{len(text)}", text), text, "semantic", 1)


@pytest.mark.parametrize(
    ("own", "theirs", "disputed"),
    [
        ("The API listens on port 8080.", "The API listens on port 9090.", True),
        ("The freezer is kept at -5 degrees.", "The freezer is kept at 5 degrees.", True),
        ("Ines eats fish.", "Ines does not eat fish.", True),
        ("渡轮每天九点出发。", "渡轮每天十点出发。", True),
        ("Sold 4 loaves at the market.", "Sold 9 loaves at the market.", False),
        ("The API listens on port 8080.", "The proxy listens on port 9090.", False),
        ("Gauge 7 reports in feet.", "Gauge 9 drifts after storms.", False),
        ("Gauge 7 reports in feet.", "Gauge 9 reports in feet.", False),
    ],
)
def test_only_a_plain_clash_is_a_dispute(own, theirs, disputed):
    [kept] = against([offered("desk", theirs)], [memory("own", own)])
    assert bool(kept.rivals) == disputed


def test_a_repeat_is_left_out_and_one_garden_does_not_dispute_itself():
    nine, ten = "The ferry leaves at nine.", "The ferry leaves at ten."
    assert not against(
        [offered("desk", "the ferry leaves at **nine**")], [memory("own", f"Bees swarm. {nine}")]
    )
    assert [each.rivals for each in against([offered("desk", nine), offered("desk", ten)])] == [(), ()]
