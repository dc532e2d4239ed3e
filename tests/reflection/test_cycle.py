"""What holds for every cycle: preview, any subset, one undo, and nothing new straight after."""

import tomllib
from itertools import combinations

import pytest

from garden_core.clock import DAY
from garden_core.errors import Conflict, GardenError
from garden_core.progress import Cancelled
from garden_core.recall.wake_up import wake_up
from garden_core.reflection.cycle import PHASES
from garden_core.reflection.history import past_cycles
from gardens import ALLERGY, RULE, log, of_kind, studio
from support import NOW, contents, copy_form, opened, saying, texts, write_files


@pytest.fixture
def garden(folder):
    return opened(folder(studio()))


def test_a_preview_runs_every_phase_and_writes_nothing(garden):
    before, seen = contents(garden.root), []
    cycle = garden.reflect(on_phase=seen.append)
    garden.preview(cycle.plan(cycle.proposals))
    assert [phase.name for phase in seen] == list(PHASES)
    assert [proposal.kind for proposal in cycle.proposals] == ["promote", "insight", "distil", "merge"]
    assert all(proposal.reason and garden.preview(proposal.plan) for proposal in cycle.proposals)
    assert contents(garden.root) == before
    assert not (garden.root / ".garden").exists()


def test_a_cycle_can_be_cancelled(garden):
    garden.review()
    seen = []

    def progress(doing, done, total):
        if len(seen) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        garden.reflect(progress, seen.append)
    assert len(seen) == 2


def test_any_subset_applies_as_predicted_and_is_undone_in_one_step(garden):
    before, cycle = contents(garden.root), garden.reflect()
    for chosen in (*combinations(cycle.proposals, 2), cycle.proposals):
        garden.apply(cycle.plan(chosen))
        predicted, actual = cycle.after(chosen), garden.reflect().before
        assert (predicted.memories, predicted.core_size) == (actual.memories, actual.core_size)
        assert contents(garden.root) != before
        garden.undo()
        assert contents(garden.root) == before
    assert past_cycles(garden.snapshot.corpus) == []
    assert not list(garden.root.glob(".garden/**/*.md"))


def test_a_second_cycle_offers_only_what_was_left_and_never_what_was_rejected(garden):
    promote, insight, distil, merge = (cycle := garden.reflect()).proposals
    garden.apply(cycle.plan([merge], rejected=[promote, insight]))
    assert [proposal.id for proposal in garden.reflect().proposals] == [distil.id]
    write_files(garden.root, log(-1, "Tamsin has an allergy to walnuts.", RULE))
    tomorrow = opened(garden.root, NOW + DAY).reflect()
    assert [proposal.text for proposal in tomorrow.proposals if proposal.kind != "merge"] == [
        RULE,
        distil.text,
    ]


def test_a_line_written_after_a_cycle_is_noticed_at_once(garden):
    cycle = garden.reflect()
    garden.apply(cycle.plan(cycle.proposals))
    assert garden.reflect().proposals == ()
    write_files(garden.root, log(0, RULE))
    garden.refresh()
    assert [proposal.text for proposal in garden.reflect().proposals] == [RULE]


def test_what_nightly_runs_leave_still_waits_weeks_later(garden):
    [insight] = of_kind(garden.reflect(), "insight")
    for day in (0, 8, 16):
        later = opened(garden.root, NOW + day * DAY)
        cycle = later.reflect()
        assert insight.id in [proposal.id for proposal in cycle.proposals]
        later.apply(cycle.plan(cycle.unattended))


def test_a_reworded_proposal_is_written_in_the_new_words_and_does_not_return(garden):
    promote, _, distil, _ = (cycle := garden.reflect()).proposals
    garden.apply(cycle.plan([promote.reworded("No nuts near T."), distil.reworded("Odile runs evenings.")]))
    assert saying(garden, "No nuts near T.").core
    assert saying(garden, "Odile").text == "Odile runs evenings."
    assert not of_kind(opened(garden.root, NOW + DAY).reflect(), "promote")
    with pytest.raises(GardenError, match="empty"):
        promote.reworded(" \n")
    with pytest.raises(GardenError, match="Shorten"):
        cycle.plan([promote.reworded("walnuts " * 3_000)])


def test_what_the_agent_writes_meanwhile_survives(garden):
    cycle, core = garden.reflect(), garden.root / "MEMORY.md"
    original = core.read_text()
    core.write_text(original + "- Ines keeps the shed key\n")
    garden.apply(cycle.plan(cycle.proposals))
    core.write_text(core.read_text() + "- Yusuf owns the barrow\n")
    garden.undo()
    assert core.read_text() == original + "- Ines keeps the shed key\n- Yusuf owns the barrow\n"


def test_a_memory_that_changed_since_the_preview_stops_the_whole_plan(garden):
    cycle, core = garden.reflect(), garden.root / "MEMORY.md"
    core.write_text(core.read_text().replace("evening class.\n", "morning class.\n"))
    before = contents(garden.root)
    with pytest.raises(Conflict, match=r"MEMORY\.md"):
        garden.apply(cycle.plan(cycle.proposals))
    assert contents(garden.root) == before


def test_an_applied_cycle_leaves_a_report_a_wake_up_and_a_map(garden):
    promote, insight, *_ = (cycle := garden.reflect()).proposals
    garden.apply(cycle.plan([promote], [insight]))
    [past] = past_cycles(garden.snapshot.corpus)
    assert (past.at, past.applied, past.before, past.after) == (NOW, 1, cycle.before, cycle.after([promote]))
    applied, _, rest = (garden.root / past.report).read_text().partition("## Rejected")
    assert ALLERGY in applied
    assert "kiln" in rest.partition("## Left for you")[0]
    wake_up = (garden.root / ".garden/wake_up.md").read_text()
    assert wake_up.count("\n- ") == 10
    assert len(wake_up) < 900
    mapped = tomllib.loads((garden.root / ".garden/echo_maps/constellation_patterns.toml").read_text())
    assert any("kiln" in group["motifs"] for group in mapped["constellations"])


def test_the_garden_does_not_feed_on_its_own_output(folder):
    dreams = {f"memory/.dreams/{n}.md": f"- Dreamer {n} is allergic to figs.\n" for n in range(50)}
    garden = opened(folder(log(1, ALLERGY, RULE, "Swept the yard.", "Paid the gas bill.") | dreams))
    cycle = garden.reflect()
    assert cycle.before.memories == 4
    garden.apply(cycle.plan(cycle.proposals))
    assert len(texts(garden)) == 6
    assert garden.reflect().proposals == opened(garden.root, NOW + DAY).reflect().proposals == ()


def test_secrets_reach_nothing_that_is_generated(folder):
    secret = "The staging password is hunter2-x91 and must never be changed."
    garden = opened(
        folder({"MEMORY.md": f"- {secret}\n- {secret}\n"} | log(1, secret.replace("staging", "mail")))
    )
    cycle = garden.reflect()
    garden.apply(cycle.plan(cycle.proposals))
    [merge] = cycle.proposals
    generated = [merge.title, merge.text, *(p.read_text() for p in garden.root.glob(".garden/**/*.md"))]
    assert "staging password" in merge.title
    assert "hunter2" not in "".join(generated)


@pytest.mark.parametrize(
    ("form", "generated"),
    [
        ("meaningful-memory", "wake_up.md"),
        ("child1-v2", "memory/echo_maps/constellation_patterns.toml"),
        *((form, ".garden/wake_up.md") for form in ("claude-code", "hermes", "mcp-graph", "cline")),
    ],
)
def test_other_formats_reflect_and_undo(form, generated, tmp_path):
    garden = opened(copy_form(form, tmp_path))
    before, cycle = contents(garden.root), garden.reflect()
    assert generated in [patch.file for patch in garden.apply(cycle.plan(cycle.proposals)).patches]
    assert garden.reflect().proposals == ()
    garden.undo()
    assert contents(garden.root) == before


def test_a_file_that_its_owner_locked_is_left_out_and_named(folder):
    locked = "---\ndescription: rules\nread_only: true\n---\n\n- Shut the top gate.\n- Shut the top gate.\n"
    cycle = opened(folder({"system/policy.md": locked})).reflect()
    assert cycle.proposals == ()
    assert "policy.md" in cycle.notes[0]


def test_wake_up_opens_with_identity_and_leaves_out_what_is_disputed(folder):
    rivals = log(9, "The Fenwick demo is in room 4.") | log(2, "The Fenwick demo is in room 12.", RULE)
    garden = opened(folder({"IDENTITY.md": "- I am Wren, the studio's assistant.\n"} | rivals))
    said = [line for line in wake_up(garden.review()).split("\n") if line.startswith("- ")]
    assert said == ["- I am Wren, the studio's assistant.", f"- {RULE}"]
