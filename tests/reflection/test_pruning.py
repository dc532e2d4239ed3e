"""Fading, the size limit, an overlong core file, and what is applied with nobody watching."""

import os
import random

import pytest

from garden_core.clock import DAY
from garden_core.reflection import gate, upkeep
from garden_core.reflection.history import past_cycles
from gardens import ALLERGY, KILN, RULE, held_back, log, note, of_kind, studio
from support import NOW, contents, opened, saying, write_files

EVENTS = [
    "Had soup for lunch and swept the yard.",
    "A man came in to ask the way to the station.",
    "Watched a film about whales.",
    "The train home was twenty minutes late.",
]


def native(lines, days_ago, **fields):
    notes = [note(f"n{days_ago}-{number}", line, days_ago, **fields) for number, line in enumerate(lines)]
    return {"index.json": "{}\n"} | {file: text for each in notes for file, text in each.items()}


def test_a_year_untouched_fades_events_but_no_rule_or_allergy(folder):
    garden = opened(folder(native([*EVENTS, RULE, ALLERGY], 365)))
    before, cycle = contents(garden.root), garden.reflect()
    [fade] = of_kind(cycle, "fade")
    garden.apply(cycle.plan([fade], of_kind(cycle, "promote")))
    assert sorted(m.text for m in garden.snapshot.memories if m.shelved) == sorted(EVENTS)
    assert opened(garden.root, NOW + DAY).reflect().proposals == ()
    garden.undo()
    assert contents(garden.root) == before


def test_a_fact_about_health_does_not_fade_however_it_is_worded(folder):
    facts = [
        "Learned today that Eve reacts badly to latex.",
        "Found out that Owen is vegetarian.",
        "Rushed Milo to hospital last night after the satay gave him anaphylaxis.",
    ]
    [fade] = of_kind(opened(folder(native([*EVENTS, *facts], 365))).reflect(), "fade")
    assert sorted(memory.text for memory in fade.memories) == sorted(EVENTS)


def test_a_guessed_date_or_a_rejection_keeps_a_memory_active(folder):
    undated = {"active/loose.md": "Walked to the harbour on 2020-01-05 and saw a seal.\n"}
    garden = opened(folder(native(EVENTS[:2], 365) | undated))
    cycle = garden.reflect()
    garden.apply(cycle.plan([], cycle.proposals))
    [fade] = opened(write_files(garden.root, native(EVENTS[2:3], 300)), NOW + DAY).reflect().proposals
    assert [memory.text for memory in fade.memories] == EVENTS[2:3]


def test_the_size_limit_moves_the_older_and_spares_this_week(folder):
    limit = {".garden/config.toml": "[reflection]\nactive_limit = 4\n"}
    garden = opened(folder(native(EVENTS[:1], 20) | native(EVENTS[1:], 1) | limit))
    [move] = garden.reflect().proposals
    assert (move.kind, [memory.text for memory in move.memories]) == ("limit", EVENTS[:1])


def test_the_first_of_a_returning_theme_is_flagged_formative(demo):
    garden = opened(demo)
    flags = list(upkeep.formative(garden.settle(), garden.snapshot.memories))
    garden.apply(flags[0].plan)
    row = garden.snapshot.row(flags[0].memories[0].id)
    assert garden.snapshot.memories[row].formative
    assert garden.settle().patterns.echoes(row) == []
    assert len(garden.snapshot.patterns.echoes(row, forwards=True)) >= 3


@pytest.mark.parametrize(("padding", "unattended"), [(2_600, True), (5_000, False)])
def test_an_overlong_file_is_trimmed_unattended_only_by_a_quarter(folder, padding, unattended):
    lines = [*EVENTS, *list(KILN.values())[:4]]
    core = "".join(f"- {line} <!-- {'x' * padding} -->\n" for line in lines)
    garden = opened(folder({"MEMORY.md": core} | log(1, ALLERGY)))
    [trim] = (cycle := garden.reflect()).proposals
    assert (cycle.unattended == [trim]) is unattended
    garden.apply(cycle.plan([trim]))
    assert garden.snapshot.corpus.unloaded == ()
    assert garden.reflect().proposals == ()
    for moved in trim.memories:
        best = garden.search(moved.text[:60])[0]
        assert garden.snapshot.memories[best.row].text == moved.text
    assert [p.text for p in of_kind(opened(garden.root, NOW + DAY).reflect(), "promote")] == [ALLERGY]


def test_a_trim_takes_old_records_before_standing_entries_and_never_an_allergy(folder):
    records = [f"2026-08-0{day}: {line} <!-- {'x' * 5_000} -->" for day, line in enumerate(KILN.values(), 1)]
    core = [f"2025-01-01: {ALLERGY}", "Glaze notes are by the sink.", *records]
    [trim] = of_kind(
        opened(folder({"MEMORY.md": "".join(f"- {line}\n" for line in core), "SOUL.md": ""})).reflect(),
        "trim",
    )
    assert {memory.text for memory in trim.memories} < set(records)


@pytest.mark.parametrize(("padding", "moved"), [(4_500, 1), (5_500, 2), (7_000, 3)])
def test_a_trim_takes_open_tasks_last_and_the_older_of_them_first(folder, padding, moved):
    sections = {
        "Focus (2026-08-30)": ["[ ] Rewire the kiln", "The glaze tests are half done"],
        "Actions (updated 2026-07-01)": ["[ ] Paint the shed"],
        "Ideas": ["A stall at the winter fair"],
        "2026-08-20": ["Swept the yard"],
    }
    core = "## Identity\n\n- Name: Wren\n\n" + "".join(
        f"## {heading}\n\n" + "".join(f"- {line} <!-- {'x' * padding} -->\n" for line in lines)
        for heading, lines in sections.items()
    )
    [trim] = of_kind(opened(folder({"MEMORY.md": core, "SOUL.md": ""})).reflect(), "trim")
    order = ["Swept the yard", "A stall at the winter fair", "[ ] Paint the shed"]
    assert [memory.text.partition(" <!--")[0] for memory in trim.memories] == order[:moved]
    assert ("1 open task" in trim.reason) is (moved == 3)


def test_unattended_leaves_a_line_that_another_day_repeats(folder):
    task = "TODO: chase Fenwick about the credit note"
    cycle = opened(folder(log(9, task, *EVENTS) | log(2, task, *KILN.values()))).reflect()
    [merge] = of_kind(cycle, "merge")
    assert merge not in cycle.unattended


def test_unattended_takes_facts_and_exact_copies_and_leaves_the_rest(folder):
    more = log(
        5, "The studio opens at ten on weekdays.", "Fenwick gets the clay order on the first of the month."
    )
    garden = opened(folder(studio() | more))
    cycle = garden.reflect()
    assert [proposal.kind for proposal in cycle.unattended] == ["promote", "merge"]
    garden.apply(cycle.plan(cycle.unattended))
    assert saying(garden, "opens at nine").core
    assert "~~" not in saying(garden, "opens at ten").text
    assert saying(garden, "gets the clay order")


def test_unattended_merges_take_at_most_a_quarter_of_a_core_file(folder):
    cycle = opened(folder({"MEMORY.md": "".join(f"- {line}\n" for line in EVENTS * 2)})).reflect()
    assert (len(cycle.proposals), len(cycle.unattended)) == (4, 2)


def test_ninety_days_keep_core_small_and_every_planted_fact_whole(folder, demo):
    nights_apart = int(os.environ.get("NIGHTS_APART", "15"))  # 1 is the full simulation, and slow
    planted = {3: ALLERGY, 12: RULE, 26: "Odile is the user's sister."}
    noise = [text for text, kind in held_back() if kind != gate.LASTING and text.isascii()]
    random.Random(0).shuffle(noise)
    story = list(KILN.values())
    root = folder({"MEMORY.md": (demo / "MEMORY.md").read_text()})
    for day in range(1, 91):
        lines = [noise.pop(), noise.pop(), planted.get(day, "Heartbeat check: all systems normal.")]
        lines += [story.pop(0)] if day % 16 == 0 else []
        write_files(root, log(-day, *lines))
        if day % nights_apart == 0:
            garden = opened(root, NOW + day * DAY)
            cycle = garden.reflect()
            garden.apply(cycle.plan(cycle.unattended))
    on_day = {round((past.at - NOW) / DAY): past.after for past in past_cycles(garden.snapshot.corpus)}
    print(on_day[30], on_day[90], (root / "MEMORY.md").read_text(), sep="\n")
    assert on_day[90].core_size <= 1.2 * on_day[30].core_size
    assert on_day[90].health.coherence >= on_day[30].health.coherence
    assert all(fact in (root / "MEMORY.md").read_text() for fact in planted.values())
