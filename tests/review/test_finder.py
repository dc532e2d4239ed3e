"""The finder, on the real models."""

import pytest

from finding import bullets, findings, said
from garden_core.errors import ModelsUnavailable
from garden_core.meaning import models as client
from garden_core.meaning.models import Models
from garden_core.progress import Cancelled, quiet
from garden_core.review.finder import find
from garden_core.review.statements import statements_of
from garden_core.settings import ModelSettings
from garden_core.store.source import Source
from support import NOW

NO_MODELS = ModelSettings(encoder="/no/such/model")
NAMES = ("Odile", "Bram", "Tamsin", "Kenji", "Priya", "Ines")


def copies(root):
    """The first answer, which needs no model."""
    return next(find(Source(root, None).read(NOW), Models(NO_MODELS), quiet))


@pytest.mark.parametrize(
    "pair",
    [
        ["Bram dislikes night shifts", "Bram likes night shifts"],
        ["The Fenwick demo is in room 12", "The Fenwick demo is in room 4"],
        ["Odile has moved to Ghent.", "Odile lives in Lyon."],
        ["仓库的钥匙在前台", "仓库的钥匙在经理办公室"],
    ],
)
def test_a_contradiction_is_found(folder, pair):
    root = folder({"a.md": pair[0], "b.md": pair[1]})
    assert said(root, "contradiction") == [pair]
    assert said(root, "duplicate") == []


@pytest.mark.parametrize(
    "pair",
    [
        ("On 3 June the tank read 410 litres", "On 10 June the tank read 385 litres"),
        ("Bram lives in Lyon.", "Odile lives in Ghent."),
        ("Bram speaks Dutch.", "Bram speaks Italian."),
        ("Bram waters Odile's seedlings.", "Odile waters Bram's seedlings."),
        ("Bram has a van.", "Bram has a blue van with a broken tail lift."),
        ("12 tests pass", "15 tests pass"),
        ("The cellar is kept at -5 degrees.", "The loft is kept at 5 degrees."),
    ],
)
def test_look_alikes_are_left_alone(folder, pair):
    root = folder({"memory/2026-06-03.md": bullets(pair[0]), "memory/2026-06-10.md": bullets(pair[1])})
    assert said(root, "contradiction") == said(root, "duplicate") == []


def test_every_copy_of_an_outdated_claim_is_disputed(folder):
    old, new = "The Quillon build uses the mirror cache", "The Quillon build no longer uses the mirror cache"
    files = {f"memory/2026-03-0{day}.md": bullets(old) for day in (1, 2, 3)}
    found = findings(folder(files | {"memory/2026-04-01.md": bullets(new)}), "contradiction")
    assert len(found) == 3
    assert {claim.memory.file for finding in found for claim in finding.claims} > files.keys()


def test_three_values_all_contradict_each_other(folder):
    root = folder({"MEMORY.md": bullets(*(f"The Fenwick demo is in room {room}" for room in (4, 12, 31)))})
    assert len(findings(root, "contradiction")) == 3


def test_a_numbered_series_is_no_dispute(folder):
    root = folder({"MEMORY.md": bullets(*(f"The heartbeat counter is {beat}" for beat in range(600)))})
    assert findings(root, "contradiction") == []


def test_a_sentence_inside_a_long_note_is_disputed_alone(folder):
    note = (
        "---\nname: uploads\ndescription: How uploads work\ntype: project\n---\n"
        "Uploads stalled on slow links. The cause was a missing timeout.\n\n"
        "- Chunks are retried with backoff. **The upload worker listens on port 7100.** Logs go to Loki.\n"
        "- Verified on two phones.\n"
    )
    root = folder({"uploads.md": note, "MEMORY.md": bullets("The upload worker listens on port 7200.")})
    [finding] = findings(root, "contradiction")
    assert {(claim.text, claim.whole) for claim in finding.claims} == {
        ("**The upload worker listens on port 7100.**", False),
        ("The upload worker listens on port 7200.", True),
    }


def test_a_terse_line_belongs_to_its_heading(folder):
    root = folder(
        {
            "MEMORY.md": "## Priya\n- Timezone: UTC\n## Kenji\n- Timezone: UTC\n## Odile\n- Timezone: CET\n"
            "## Staging\n- The database runs on port 5432\n## Production\n- The database runs on port 6432\n",
            "memory/2026-06-03.md": bullets("Odile's timezone is PST."),
        }
    )
    assert said(root, "contradiction") == [["Odile's timezone is PST.", "Timezone: CET"]]
    assert said(root, "duplicate") == []


@pytest.mark.parametrize(
    "pair",
    [["Ines commutes by bike", "Ines cycles to work"], ["温室每天早上七点浇水", "温室每天早上七点钟浇水"]],
)
def test_a_rewording_is_a_duplicate(folder, pair):
    root = folder({"MEMORY.md": bullets(*pair, "仓库的钥匙在前台")})
    assert said(root, "duplicate") == [pair]
    assert said(root, "contradiction") == []


def test_a_lasting_statement_repeats_but_a_logged_event_recurs(folder):
    log = bullets("Watered the ferns.", "Heartbeat OK", "Backup is done", "Tamsin is allergic to walnuts.")
    [finding] = copies(folder({"memory/2026-06-03.md": log, "memory/2026-06-10.md": log}))
    assert finding.exact
    assert [claim.text for claim in finding.claims] == ["Tamsin is allergic to walnuts."] * 2


@pytest.mark.parametrize(
    "pair",
    [
        ("The freezer is set to -5", "The freezer is set to 5"),
        ("The parser is in C++", "The parser is in C"),
        ("The dose is 1.5 mg", "The dose is 15 mg"),
        ("The flag to use is `-r`", "The flag to use is `-R`"),
        ("Backups are on ✅", "Backups are on ❌"),
        ("Read [the guide](a.md) first", "Read [the guide](b.md) first"),
    ],
)
def test_a_small_sign_keeps_memories_apart(folder, pair):
    assert said(folder({"MEMORY.md": bullets(*pair)}), "duplicate") == []


def test_ten_thousand_copies_are_one_group(folder):
    root = folder({"MEMORY.md": bullets(*["The gate is green."] * 10_000, "The gate is not green.")})
    *_, last = find(Source(root, None).read(NOW), Models(ModelSettings()), quiet)
    assert [len(finding.claims) for finding in last if finding.kind == "duplicate"] == [10_000]
    assert len(last) == 10_001


def test_a_model_without_an_adapter_judges_by_plain_chances(folder, monkeypatch):
    monkeypatch.setattr(client, "adapter_of", lambda model: None)
    pair = ["Bram dislikes night shifts", "Bram likes night shifts"]
    root = folder({"MEMORY.md": bullets(*pair, "Odile keeps bees", "Tamsin keeps hens")})
    assert said(root, "contradiction") == [pair]


def test_the_search_can_be_cancelled_and_reports_missing_models(folder):
    def cancel(doing, done, total):
        raise Cancelled

    corpus = Source(folder({"MEMORY.md": bullets("The gate is green", "The gate is red")}), None).read(NOW)
    with pytest.raises(Cancelled):
        list(find(corpus, Models(ModelSettings()), cancel))
    with pytest.raises(ModelsUnavailable):
        list(find(corpus, Models(NO_MODELS), quiet))


def test_the_same_line_under_two_projects_is_no_duplicate(folder):
    part = "### Changes\n- Add a section of links\n### Hosting\n- The database runs on port 5432\n"
    assert copies(folder({"MEMORY.md": f"## Atlas\n{part}## Borealis\n{part}"})) == []


def test_numbered_siblings_are_about_different_things(folder):
    slots = bullets("Slot 1: the backup runs at 02:00.", "Slot 2: the backup runs at 14:00.")
    assert said(folder({"MEMORY.md": slots}), "contradiction") == []


@pytest.mark.parametrize(
    "pair",
    [
        ("Bram usually locks the shed.", "Bram sometimes locks the shed."),
        ("The fee is at least 20 euros.", "The fee is 20 euros."),
        ("Guests must sign the book.", "Guests should sign the book."),
        ("Bring tea and coffee.", "Bring tea or coffee."),
        ("Odile is the treasurer.", "Odile was the treasurer."),
        ("The parcel is from Bram.", "The parcel is for Bram."),
        ("The job runs on Tuesday.", "The job runs on Tuesdays."),
        ("The bus runs from Ghent to Lyon at night.", "At night the bus goes from Lyon to Ghent."),
        ("Odile teaches French.", "Odile studies French."),
        (
            "Odile finds working at the seed library really fulfilling and impactful.",
            "Odile has been working at a seed library, finding it rewarding.",
        ),
        (
            "The old barn holds the spare wooden hives and a few painted garden benches from the fair.",
            "The painted barn stores the spare garden hives and a few old timber benches from the fair.",
        ),
    ],
)
def test_a_qualifier_or_a_shuffle_keeps_memories_apart(folder, pair):
    assert said(folder({"MEMORY.md": bullets(*pair)}), "duplicate") == []


@pytest.mark.parametrize(
    "pair",
    [
        ["Odile is the club's treasurer", "The club's treasurer is Odile"],
        ["Bram works late on Fridays.", "On Fridays Bram works late."],
        ["The hens are fed twice a day.", "The hens get fed two times daily."],
    ],
)
def test_a_sentence_turned_round_or_counted_otherwise_is_a_duplicate(folder, pair):
    assert said(folder({"MEMORY.md": bullets(*pair)}), "duplicate") == [pair]


@pytest.mark.parametrize(
    "pair",
    [
        ["The delivery van takes diesel and holds thirty crates.", "The van is electric."],
        ["The delivery van takes diesel and holds thirty crates.", "The van holds fifty crates."],
        ["Bram is in charge of the seed order.", "Odile is in charge of the seed order."],
        ["Post is free for parcels under 2 kilos.", "Post is free for parcels under 5 kilos."],
        ["The spare key is with Odile.", "The spare key to the tool store is kept under the blue flowerpot."],
        ["Delivery is free over 60 pounds.", "Web shop delivery is free for orders over 40 pounds."],
    ],
)
def test_a_correction_in_core_need_not_repeat_the_whole_name(folder, pair):
    assert said(folder({"MEMORY.md": bullets(*pair)}), "contradiction") == [pair]


def test_a_short_name_that_fits_two_things_is_not_guessed(folder):
    lines = bullets(
        "The key to the tool store is kept under the blue flowerpot.",
        "The key to the boat is kept in the office safe.",
        "The key is with Odile.",
    )
    assert said(folder({"MEMORY.md": lines}), "contradiction") == []


def test_the_rule_that_opens_a_long_core_note_is_not_said_in_passing(folder):
    note = (
        "---\nname: branches\ndescription: How to branch\ntype: feedback\n---\n"
        "Start each pull request on a new branch. Never reuse an old feature branch for other work.\n\n"
        "**Why:** A fix once landed in the wrong place. Mixed changes are hard to review.\n\n"
        "**How to apply:** Fetch first. Name it after its topic.\n"
    )
    corpus = Source(folder({"branches.md": note, "MEMORY.md": "# Memory\n"}), None).read(NOW)
    assert [own.text for own in statements_of(corpus.memories) if own.traits.firm] == [
        "Start each pull request on a new branch.",
        "Never reuse an old feature branch for other work.",
    ]


def test_a_search_after_edits_finds_what_a_fresh_one_does(folder):
    lines = [f"{name} keeps {pet}." for name in NAMES for pet in ("bees", "hens", "goats", "a diary")]
    root = folder({"MEMORY.md": bullets(*lines)})
    source, models = Source(root, None), Models(ModelSettings())
    clash = ["Odile lives in Lyon.", "Odile has moved to Ghent."]
    for edited in (lines, [clash[0], *lines], [clash[0], *lines[1:], clash[1]]):
        (root / "MEMORY.md").write_text(bullets(*edited))
        corpus = source.read(NOW)
        *_, again = find(corpus, models, quiet)
    *_, fresh = find(corpus, Models(ModelSettings()), quiet)
    assert again == fresh
    assert set(clash) in [{claim.text for claim in finding.claims} for finding in again]


def test_a_sentence_turned_round_and_spelled_out_is_a_duplicate(folder):
    pair = ["Frost alerts post to #growers", "The #growers channel is where Frost sends its alerts."]
    assert said(folder({"MEMORY.md": bullets(*pair)}), "duplicate") == [pair]


def test_lines_of_small_words_alone_are_searched_like_any_other(folder):
    lines = bullets("He is not here.", "He is not there.", "He is not home.", "It is", "It is so")
    assert copies(root := folder({"MEMORY.md": lines})) == []
    assert ["He is not here.", "He is not home."] not in said(root, "duplicate")
