"""Small gardens for the tests of reflection."""

import runpy
from pathlib import Path

from garden_core.clock import DAY, day_of
from support import NOW

ALLERGY = "Tamsin is allergic to walnuts."
RULE = "Never deploy Larkspur on a Friday."
KILN = {
    40: "The kiln overheated in the night and cracked twelve glazed bowls on the top shelf.",
    38: "Bram traced the kiln overheating to a corroded thermocouple, which had read forty degrees low.",
    30: "A second kiln load of mugs was ruined because the spare thermocouple had been wired backwards.",
    21: "Bram checked the kiln thermocouple before the glaze firing.",
    4: "Replacing the thermocouple fixed the kiln at last, after five weeks of lost work.",
}


def log(days_ago, *lines):
    return {f"memory/{day_of(NOW - days_ago * DAY)}.md": "".join(f"- {line}\n" for line in lines)}


def logs(lines):
    return {file: text for days_ago, line in lines.items() for file, text in log(days_ago, line).items()}


def studio():
    """A workspace that calls for a promotion, an insight, a merge and a distillation."""
    core = [
        "The studio opens at nine on weekdays.",
        "The first aid kit hangs behind the glaze room door.",
        "Odile teaches the evening class.",
        "Odile teaches the evening class. She keeps the register in the blue drawer.",
        "Clay is ordered from Fenwick on the first of the month.",
    ]
    return {
        "MEMORY.md": "# Memory\n\n" + "".join(f"- {line}\n" for line in core),
        **logs(KILN),
        **log(2, ALLERGY, "Had soup for lunch and swept the yard."),
        **log(1, core[1]),
    }


def note(id, text, days_ago, **fields):
    """One memory of the native layout."""
    header = {"id": id, "sector": "episodic", "created_at": NOW - days_ago * DAY, **fields}
    lines = "".join(f"{key}: {value}\n" for key, value in header.items())
    return {f"active/{id}.md": f"---\n{lines}---\n\n{text}\n"}


def of_kind(cycle, kind):
    return [proposal for proposal in cycle.proposals if proposal.kind == kind]


def held_back():
    """The labelled lines that the gate was not fitted on, each with its kind."""
    return runpy.run_path(str(Path(__file__).parents[1] / "training" / "gate_lines.py"))["halves"]()[1]
