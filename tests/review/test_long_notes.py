"""Conflicts inside long notes and logs, on the real models."""

import pytest

from finding import bullets, said
from garden_core.memory import Memory
from garden_core.review.statements import statements_of
from garden_core.review.surroundings import surroundings_of

LONG_NOTE = (
    "---\nname: {name}\ndescription: Notes on {name}\ntype: project\n---\n"
    "Reported on 3 June by two growers (both on the east bench).\n\n"
    "- Root cause: stale sensor offsets → wrong readings after a restart.\n"
    "- {line}\n"
    "- Verified on the bench rig + one field unit.\n"
    "- Follow-up: recalibrate before the autumn.\n"
    "- {later}\n"
)


def long_note(name, line, later="Branch deleted after the merge."):
    return LONG_NOTE.format(name=name, line=line, later=later)


@pytest.mark.parametrize(
    "pair",
    [
        ["The mist pump runs on its own circuit.", "The mist pump does not run on its own circuit."],
        ["The vent controller polls every 30 seconds.", "The vent controller polls every 5 seconds."],
        ["通风控制器支持远程重启", "通风控制器不支持远程重启"],
    ],
)
@pytest.mark.parametrize("one_note", [False, True])
def test_two_sentences_deep_in_long_notes_are_disputed(folder, pair, one_note):
    notes = {"vents.md": long_note("vents", *pair)}
    if not one_note:
        notes = {"vents.md": long_note("vents", pair[0]), "pumps.md": long_note("pumps", pair[1])}
    core = bullets("温室每天早上七点浇水", "仓库的钥匙在前台") if not pair[0].isascii() else "# Memory\n"
    assert said(folder(notes | {"MEMORY.md": core}), "contradiction") == [sorted(pair)]


@pytest.mark.parametrize(
    "pair",
    [
        ("The mist pump runs on its own circuit.", "The mist pump does not run at night."),
        ("The vent controller polls every 30 seconds.", "The vent controller logs to the serial port."),
    ],
)
def test_sentences_of_one_long_note_that_agree_are_left_alone(folder, pair):
    root = folder({"vents.md": long_note("vents", *pair), "MEMORY.md": "# Memory\n"})
    assert said(root, "contradiction") == []


@pytest.mark.parametrize("change", [("keep", "remove"), ("guarded on", "not guarded on")])
def test_a_dense_line_that_was_copied_and_changed_is_disputed(folder, change):
    line = (
        "Fix: `openVents()` guarded on `wind.gust` (bench rig → field unit); keep the manual override switch."
    )
    pair = [line, line.replace(*change)]
    notes = {"vents.md": long_note("vents", pair[0]), "pumps.md": long_note("pumps", pair[1])}
    assert said(folder(notes | {"MEMORY.md": "# Memory\n"}), "contradiction") == [sorted(pair)]


def test_a_reading_that_each_daily_report_repeats_is_history(folder):
    def report(litres):
        steps = bullets("Bench rig → ok", "East vents → greased", "Spare fuses → ordered", "Gutters → clear")
        tank = f"Rain tank behind the packing shed (dipstick): {litres} litres in store"
        return f"## Morning round\n{steps}{bullets(tank)}"

    root = folder({"memory/2026-06-03.md": report(410), "memory/2026-06-10.md": report(385)})
    assert said(root, "contradiction") == []


@pytest.mark.parametrize(
    "pair",
    [
        [
            "Transport: `ventBus.ts` polls the controller over Modbus (serial, 9600 baud, 3 retries).",
            "`ventBus` talks to the controller at 19200 baud.",
        ],
        [
            "Frost alerts are pushed to every grower at once, in parallel.",
            "`sendFrostAlerts()` pushes to each grower one at a time (sequential, under a lock).",
        ],
    ],
)
def test_a_detail_of_a_dense_line_is_disputed_in_other_words(folder, pair):
    notes = {"vents.md": long_note("vents", pair[0]), "pumps.md": long_note("pumps", pair[1])}
    assert said(folder(notes | {"MEMORY.md": "# Memory\n"}), "contradiction") == [sorted(pair)]


def test_a_heading_names_the_subject_that_a_line_leaves_out(folder):
    old, new = (
        "Results are capped at 10 rows by default",
        "`findSeedlings` results are capped at 25 rows by default.",
    )
    steps = bullets(
        "Reads the bench index", old, "Skips retired trays", "Sorted by sowing date", "Takes a filter"
    )
    note = f"---\nname: search\ntype: project\n---\n## findSeedlings\n{steps}"
    root = folder({"search.md": note, "pumps.md": long_note("pumps", new), "MEMORY.md": "# Memory\n"})
    assert said(root, "contradiction") == [[old, new]]


@pytest.mark.parametrize(
    "pair",
    [
        (
            "**Problem:** The vent controller has no manual override.",
            "The vent controller has a manual override.",
        ),
        ("The vent controller didn't log its restarts.", "The vent controller logs its restarts."),
        ("closeVent() waits for the wind sensor", "closeAllVents() does not wait for the wind sensor"),
    ],
)
def test_a_solved_problem_and_a_sibling_are_no_dispute(folder, pair):
    root = folder({"vents.md": long_note("vents", *pair), "MEMORY.md": "# Memory\n"})
    assert said(root, "contradiction") == []


@pytest.mark.parametrize("heading", ["Bug tracker", "Baseline config"])
def test_a_heading_that_only_opens_like_a_problem_hides_nothing(folder, heading):
    pair = ["The vent controller polls every 30 seconds.", "The vent controller polls every 5 seconds."]
    note = long_note("vents", *pair).replace("Reported", f"## {heading}\nReported")
    assert said(folder({"vents.md": note, "MEMORY.md": "# Memory\n"}), "contradiction") == [pair]


def test_the_clauses_of_an_endless_sentence_do_not_each_carry_all_of_it():
    words = "; ".join(
        f"{'x' * (row % 9 + 2)}{chr(97 + row % 26)} waters {chr(97 + row // 26) * 4}bed" for row in range(600)
    )
    statements = statements_of([Memory(id="a", file="a.md", line=1, text=words)])
    assert len(statements) > 500
    assert max(len(surroundings_of(own).terms) for own in statements) < 100
