"""The tour, followed as it is written."""

import re
import shlex
import subprocess
from pathlib import Path

from support import GARDEN, contents

TOUR = (Path(__file__).parents[3] / "docs" / "tour.md").read_text("utf-8")
SIGHTS = [
    "14 days on",
    "Echo chain",
    "Enter saves",
    "disputed",
    "Why it scores so",
    "office safe",
    "u undoes it",
    "As the agent reads it",
    "Proposals: ",
    "Report",
    "Undid",
]


async def test_the_keys_show_what_it_says(running, demo):
    before = contents(demo)
    steps = [re.findall("`(.+?)`", row) for row in re.findall(r"(?m)^\| (`.*?) \|", TOUR)]
    async with running(demo) as person:
        for keys, sight in zip(steps, SIGHTS, strict=True):
            await person.press(*(key for typed in keys for key in (typed if " " in typed else [typed])))
            await person.until(sight)
            if keys == ["7"]:
                await person.until(lambda: "disputed" not in person.screen and "spare key" in person.screen)
    assert contents(demo) == before


def test_the_commands_run(tmp_path):
    said = {}
    for line in re.findall(r"(?m)^garden (.*)", TOUR):
        words = [word.replace("~", str(tmp_path)) for word in shlex.split(line, comments=True)]
        done = subprocess.run([GARDEN, *words], capture_output=True, encoding="utf-8", check=True)
        said[words[0]] = done.stdout
    assert "bees" in said["search"]
    assert "office safe" in said["context"]
    assert "Undid" in said["undo"]
