"""The library as its page shows it."""

import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from garden_core import GardenError, score
from support import NOW, opened

PAGE = (Path(__file__).parents[1] / "docs" / "library.md").read_text("utf-8")


@pytest.mark.parametrize("example", re.findall(r"```python\n(.*?)```", PAGE, re.S), ids=["folder", "texts"])
def test_the_examples_run(example, folder, monkeypatch):
    monkeypatch.chdir(folder({"MEMORY.md": "- Clay is ordered on Mondays.\n"}).parent)
    exec(example, {})


def test_plain_texts_score_as_they_would_in_a_folder(folder):
    texts = ["The kiln overheated.", "The kiln overheated again and cracked a bowl.", "Clay came."]
    days = ["2026-01-05", "2026-03-01", "2026-08-01"]
    garden = opened(
        folder({f"{day}.md": f"- {text}\n" for day, text in zip(days, texts, strict=True)})
    ).settle()
    scores = score(texts, [days[0], datetime.fromisoformat(days[1]), garden.memories[2].created], now=NOW)
    assert [each.weight for each in scores] == pytest.approx(garden.weight)
    assert [each.salience for each in scores] == pytest.approx(garden.decay.salience)
    assert [each.salience for each in score(["", "温室", "\ud800"])] == [1, 1, 1]
    for wrong in ((texts, days[:1]), ("one text", None), (["a"], ["soon"]), (["a"], [NOW * 1_000])):
        with pytest.raises(GardenError):
            score(*wrong)


def test_importing_the_package_loads_no_engine():
    code = "import sys, garden_core; assert 'numpy' not in sys.modules; garden_core.Garden"
    subprocess.run([sys.executable, "-c", code], check=True)
