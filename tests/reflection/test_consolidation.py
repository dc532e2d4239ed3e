"""Promotions, insights, distillations and merges."""

import numpy as np
import pytest

from garden_core.clock import DAY
from garden_core.meaning.models import Models
from garden_core.reflection import gate
from garden_core.settings import ModelSettings, ReflectionSettings
from gardens import ALLERGY, KILN, RULE, held_back, log, logs, of_kind, studio
from support import NOW, opened, saying, texts, write_files


def promoted(root):
    return [proposal.text for proposal in of_kind(opened(root).reflect(), "promote")]


def test_the_gate_is_precise_on_lines_that_it_was_not_fitted_on():
    lines, kinds = zip(*held_back(), strict=True)
    passed = gate.weigh(lines, Models(ModelSettings()))[:, gate.LASTING] >= ReflectionSettings().gate
    lasting = np.array(kinds) == gate.LASTING
    assert (passed & lasting).sum() >= 0.85 * passed.sum()
    assert (passed & lasting).sum() >= 0.5 * lasting.sum()


def test_an_encoder_without_a_head_leaves_the_gate_its_grammar():
    lines = ["Bram must never eat eggs, because he is allergic.", "Bram ate two eggs this morning."]
    lasting = gate.weigh(lines, Models(ModelSettings(encoder="some/other")))[:, gate.LASTING]
    assert lasting[0] > gate.MAYBE > lasting[1]


def test_a_figure_that_belongs_to_the_fact_is_kept(folder):
    rule = "Never accept a supplier with a hygiene score = 3 (source: the council)."
    assert promoted(folder(log(1, rule))) == [rule]


def test_of_junk_and_an_allergy_only_the_allergy_is_promoted_and_without_markers(folder):
    junk = "`make clean && make`\n\n###\n\nand then we should\n\n[score=0.82]\n\n"
    marked = (
        "09:30 - Tamsin is allergic to walnuts [score=0.91]",
        "Tamsin is allergic to walnuts <!-- x -->",
    )
    files = {f"memory/2026-08-2{day}.md": f"{junk}- {marked[day % 2]}\n" for day in range(3)}
    assert promoted(folder(files)) == ["Tamsin is allergic to walnuts"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "The Quillon build always uses the mirror cache.",
            "The Quillon build no longer uses the mirror cache.",
        ),
        ("Bram prefers night shifts.", "Bram does not prefer night shifts."),
    ],
)
def test_repetition_does_not_promote_an_outdated_claim(folder, old, new):
    root = folder(logs({40: old, 38: old, 35: old}))
    assert promoted(root) == [old]
    cycle = opened(write_files(root, log(3, new))).reflect()
    assert not of_kind(cycle, "promote")
    assert "1 contradiction" in cycle.notes[-1]


def test_what_core_says_in_other_words_or_a_log_has_struck_out_is_not_promoted(folder):
    struck = "~~Odile is allergic to eggs.~~ (superseded 2026-08-30: it was a virus.)"
    files = {"MEMORY.md": "- Tamsin has a walnut allergy.\n"} | log(1, ALLERGY, struck, RULE)
    assert promoted(folder(files)) == [RULE]


def test_promotions_stop_at_what_the_agent_loads(folder):
    full = f"<!-- {'x' * 19_920} -->\n"
    garden = opened(folder({"MEMORY.md": full} | log(1, ALLERGY, RULE)))
    cycle = garden.reflect()
    garden.apply(cycle.plan(cycle.proposals))
    assert len(cycle.proposals) == 1
    assert "Core memory is full" in cycle.notes[0]
    assert garden.snapshot.corpus.unloaded == ()


def test_an_insight_names_its_theme_and_quotes_what_carries_it(folder):
    garden = opened(folder(studio()))
    [insight] = of_kind(garden.reflect(), "insight")
    heading, *quotes = insight.text.split("\n")
    assert "kiln" in heading.lower()
    assert [memory.text for memory in insight.memories] == [quote.split("“")[1][:-1] for quote in quotes]
    assert KILN[21] not in insight.text
    garden.apply(insight.plan)
    assert saying(garden, heading).sources == tuple(memory.id for memory in insight.memories)
    assert sum(memory.formative for memory in garden.snapshot.memories) == 3
    assert not of_kind(garden.reflect(), "insight")


def test_an_insight_never_quotes_a_superseded_claim(folder):
    root = folder(studio())
    fallen = of_kind(opened(root).reflect(), "insight")[0].memories[0]
    write_files(root, {fallen.file: f"- ~~{fallen.text}~~ (superseded 2026-08-30: it was the fuse.)\n"})
    [insight] = of_kind(opened(root).reflect(), "insight")
    assert fallen.text not in insight.text
    assert "fuse" not in insight.text


def test_chinese_logs_give_a_chinese_insight_and_promotion(folder):
    lines = {
        9: "温室的水泵半夜烧坏了，因为滤网被泥沙堵死，整批番茄苗都旱死了。",
        6: "排查发现水泵反复停转的原因是井里的泥沙太多，滤网三天就会堵住。",
        3: "因为泥沙磨坏了水泵的叶轮，我们花两千元换了叶轮和滤网。",
        1: "阿岚对核桃过敏。",
    }
    promote, insight = opened(folder(logs(lines))).reflect().proposals
    assert promote.text == lines[1]
    assert "反复出现" in insight.text
    assert all(lines[day] in insight.text for day in (9, 6, 3))


def test_a_new_insight_replaces_the_oldest_once_core_holds_its_share(folder):
    garden = opened(folder(studio() | {".garden/config.toml": "[reflection]\nkept_insights = 1\n"}))
    cycle = garden.reflect()
    garden.apply(cycle.plan(cycle.proposals))
    van = {
        -1: "The delivery van broke down on the ring road because its alternator belt had snapped.",
        -2: "The garage found that a bent pulley had shredded the alternator belt of the delivery van.",
        -3: "The delivery van lost a second alternator belt, so we missed the whole Saturday market.",
    }
    garden = opened(write_files(garden.root, logs(van)), NOW + 3 * DAY)
    [insight] = of_kind(garden.reflect(), "insight")
    garden.apply(insight.plan)
    assert "alternator" in saying(garden, "a thread through").text


def test_distilling_keeps_each_sentence_once_and_leaves_look_alikes_alone(folder):
    entries = [
        "Odile teaches the evening class. She keeps the register in the blue drawer.",
        "Odile teaches the evening class. Her fee is 40 pounds.",
        "Ines is allergic to nuts and to shellfish.",
        "Bram is allergic to nuts.",
    ]
    garden = opened(folder({"MEMORY.md": "".join(f"- {entry}\n" for entry in entries)}))
    cycle = garden.reflect()
    garden.apply(cycle.plan(cycle.proposals))
    assert texts(garden) == [f"{entries[0]} Her fee is 40 pounds.", *entries[2:]]
    assert cycle.unattended == []


def test_a_line_that_a_document_repeats_is_left_to_review(folder):
    line = "- Rinse the filter under the cold tap.\n"
    cycle = opened(folder({"guide.md": f"{line}- Dry it well.\n{line}"})).reflect()
    assert cycle.proposals == ()
    assert "1 possible duplicate" in cycle.notes[0]


def test_an_insight_on_described_notes_links_them_and_gets_a_pointer(folder):
    notes = {
        f"kiln-{day}.md": f"---\nname: kiln-{day}\ndescription: {text}\n---\n\n{text}\n"
        for day, text in KILN.items()
    }
    garden = opened(folder(notes | {"MEMORY.md": "".join(f"- [{file}]({file})\n" for file in notes)}))
    [insight] = garden.reflect().proposals
    garden.apply(insight.plan)
    assert all(f"[[{memory.id}]]" in insight.text for memory in insight.memories)
    assert "## Insights" in (garden.root / "MEMORY.md").read_text()


@pytest.mark.parametrize(
    "facts",
    [
        (ALLERGY, "李娜对花生过敏。"),
        (ALLERGY, "李娜对核桃过敏。"),
        ("王芳对花生过敏。", "李娜对花生过敏。"),
        ("李娜对核桃过敏。", "李娜对花生过敏。"),
        (ALLERGY, "Jutta ist allergisch gegen Walnüsse."),
        ("Annabel is allergic to walnuts.", "Anna is allergic to walnuts."),
    ],
)
@pytest.mark.parametrize("in_core", [False, True])
def test_one_fact_does_not_absorb_its_like_about_someone_or_something_else(folder, facts, in_core):
    first = {"MEMORY.md": f"- {facts[0]}\n"} if in_core else log(2, facts[0])
    assert sorted(promoted(folder(first | log(1, facts[1])))) == sorted(facts[in_core:])


def test_how_a_fact_was_learned_does_not_make_it_new(folder):
    assert not promoted(folder({"MEMORY.md": f"- {ALLERGY}\n"} | log(1, f"Found out that {ALLERGY}")))


def test_passing_states_are_not_promoted_and_a_short_health_fact_is(folder):
    passing = (
        "Nadia's train is delayed.",
        "The shop is closed for the bank holiday.",
        "We only have two boxes of cake cases left.",
        "Priya's laptop is broken",
        "Sam never showed up for the late shift",
    )
    assert promoted(folder(log(1, *passing, "Priya is coeliac."))) == ["Priya is coeliac."]


def test_the_copies_of_a_disputed_claim_are_not_merged(folder):
    claim = "The Fenwick demo is in room 4."
    root = folder({"MEMORY.md": f"- {claim}\n"} | logs({9: claim, 2: claim}))
    assert of_kind(opened(root).reflect(), "merge")
    cycle = opened(write_files(root, log(5, "The Fenwick demo is in room 12."))).reflect()
    assert "1 contradiction" in cycle.notes[-1]
    assert not of_kind(cycle, "merge")
