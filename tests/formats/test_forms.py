import json

import pytest

from garden_core.clock import day_of
from garden_core.formats import FORMATS
from support import FORMS, contents, copy_form, opened

EXPECTED = json.loads((FORMS / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_form_gives_what_is_expected_and_stays_untouched(name, tmp_path):
    root, expected = copy_form(name, tmp_path), EXPECTED[name]
    corpus = opened(root).snapshot.corpus

    assert len(corpus.memories) == len(expected["memories"])
    for wanted in expected["memories"]:
        [memory] = [m for m in corpus.memories if wanted["has"] in m.text]
        found = {"file": memory.file, "created": day_of(memory.created), "speaker": memory.speaker}
        assert wanted.items() <= (found | {"has": wanted["has"]}).items()
    assert not [text for text in expected["absent"] for memory in corpus.memories if text in memory.text]
    assert [problem.file for problem in corpus.problems] == expected["problems"]
    assert contents(root) == contents(FORMS / name)
    assert not (root / ".garden").exists()


def test_every_format_has_a_form():
    assert {opened(FORMS / name).snapshot.corpus.format.name for name in EXPECTED} == {
        f.name for f in FORMATS
    }
