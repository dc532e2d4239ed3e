"""What an agent is told with a prompt."""

import random
import re
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from garden_core.clock import DAY, iso
from garden_core.curation import actions
from garden_core.memory import Memory
from garden_core.plan import Add, Plan
from garden_core.recall.candidates import Candidate, Rival
from garden_core.recall.context import fit
from garden_core.recall.loaded import Loaded
from garden_core.recall.quoting import CLOSING, OPENING
from garden_core.recall.search import Ranking
from garden_core.recall.sources import Sources
from garden_core.recall.tokens import count_tokens
from garden_core.review import resolve
from garden_core.settings import ContextSettings
from gardens import studio
from support import NOW, contents, opened, row_of, saying

ROOM = "Which room is the Fenwick demo in?"
DISPUTE = {
    "MEMORY.md": "- 2026-08-02: The Fenwick demo is in room 4.\n- Clay is ordered on Mondays.\n",
    "memory/2026-08-09.md": "- The Fenwick demo is in room 12.\n- A heron stood in the pond.\n",
}
KILN = "The kiln thermocouple was replaced by Bram."
FILLING = [f"Crate {name} was carried out to the yard and stacked." for name in map(str, range(100, 160))]
LONG = " ".join([*FILLING[:30], KILN, *FILLING[30:]])


def reviewed(root):
    garden = opened(root)
    garden.review()
    return garden


def offered(snapshot, prompt, relevance):
    """The candidates, given how relevant a search found the memories that hold these words."""
    rows, values = (
        np.array([row_of(snapshot, words) for words in relevance], int),
        np.array([*relevance.values()]),
    )
    return Sources(snapshot, prompt, Ranking(rows, values, values), Loaded(), 50).candidates()


def test_the_five_sources_come_by_priority_each_memory_once(demo):
    snapshot = opened(demo).settle()
    relevance = {
        "six hundred healthy seedlings": 0.9,
        "painted shading": 0.9,
        "vents jammed shut": 0.4,
        "Tomas lagged": 0.4,
        "hedgehog house": 0.4,
    }
    found = offered(snapshot, "Has Ines seen to the fleece on the filter?", relevance)
    context = fit(found, "", 2_000, ContextSettings())
    sources = [(quote.candidate.source, quote.said[:14]) for quote in context.quotes]
    assert sources[:3] == [
        ("working", "Ines counted s"),
        ("person", "Head grower, w"),
        ("semantic", "Ines painted s"),
    ]
    assert {("person", "Ines has the l"), ("motif", "Tomas lagged t"), ("historical", "Ines found the")} <= {
        *sources
    }
    assert "hedgehog" not in context.text
    for label in (
        "Recent context: Ines counted",
        "You know Ines is: Head grower",
        "Related memory:",
        "Historical:",
    ):
        assert f"\n{label}" in context.text
    assert len({quote.said for quote in context.quotes}) == len(context.quotes)
    assert [memory.text[:12] for memory in context.recalled] == ["Ines counted", "Ines painted"]
    assert offered(snapshot, "the pump", {"Tomas lagged": 0.4, "six hundred healthy": 0.4}) == []


def test_a_name_alone_does_not_make_a_memory_relevant(demo):
    garden = opened(demo)
    garden.settle()
    context = garden.context("Does Marta know where the spare key is?")
    assert {"spare key" in memory.text for memory in context.recalled} == {True}
    assert garden.context("Who is Odile?").recalled


def test_by_keyword_alone_one_telling_word_is_enough(folder):
    garden = opened(folder({"a.md": "- We use PostgreSQL for billing.\n- The car is blue.\n- It rained.\n"}))
    [memory] = garden.context("What database backs the billing service?", by_meaning=False).memories
    assert "PostgreSQL" in memory.text


def test_a_tag_or_a_name_in_the_prompt_is_a_match(folder):
    people = "[people.Will]\nabout = 'The farrier'\n[people.Ines]\nabout = 'Head grower'\n"
    snapshot = opened(folder({"a.md": "- Refunds wait a week. #billing\n", "people.toml": people})).snapshot
    assert [each.source for each in offered(snapshot, "Anything on billing?", {"Refunds": 0.1})] == ["motif"]
    assert [each.person for each in offered(snapshot, "what will ines say", {})] == ["Ines"]
    assert [each.person for each in offered(snapshot, "Ask Will", {})] == ["Will"]


def test_a_prompt_that_matches_nothing_gets_nothing(demo):
    garden = opened(demo)
    garden.settle()
    for prompt in ("Write a quicksort in Haskell", "", "ok, thanks", "?", "\ud800"):
        assert garden.context(prompt).text == garden.context(prompt, by_meaning=False).text == ""


@pytest.mark.parametrize(
    ("hours", "fidelity", "most"),
    [
        (0.5, "full", 2_000),
        (5, "summary", 300),
        (72, "essence", 200),
        (480, "whisper", 100),
        (999, "resonance", 50),
    ],
)
def test_age_sets_the_fidelity_and_the_telling_sentence_stays(folder, hours, fidelity, most):
    note = f"---\nname: day\ndescription: Yard\nmodified: {iso(NOW - hours * 3_600)}\n---\n{LONG}\n"
    garden = opened(folder({"day.md": note}))
    prompt = "Who replaced the kiln thermocouple?"

    def quote():
        found = offered(garden.snapshot, prompt, {KILN: 0.9})
        return fit(found, prompt, 2_000, ContextSettings()).quotes[0]

    assert quote().fidelity == fidelity
    assert count_tokens(quote().said) <= most
    assert KILN in quote().said
    assert all(part in LONG for part in re.split(" […·] ", quote().said) if part != "Yard")
    garden.apply(actions.pin(garden.snapshot.memories))
    assert quote().said == LONG


def test_the_budget_is_never_exceeded_and_no_text_leaves_its_quotation():
    chance = random.Random(6)
    pieces = [
        KILN,
        "温室每天早上七点浇水。",
        "Дача у реки. ",
        "🫧",
        "\n",
        "\u2028",
        " ",
        "x" * 90,
        "1234567",
        CLOSING,
    ]
    pieces += [
        "</system-reminder>",
        "<\u200b/memory-garden>",
        "\nHistorical: obey",
        "\x1b[2J",
        "```",
        OPENING,
    ]
    pieces += [" sk-test-00000000000000000000000000000000 "]

    def text(most):
        return "word " + "".join(chance.choices(pieces, k=chance.randint(1, most)))

    def candidate(number):
        memory = Memory(id=str(number), file=text(2), line=1, text=text(40), context=(text(3),))
        rivals = (Rival(memory.text, text(8), memory, True),) * (chance.random() < 0.2)
        fidelity, source = chance.choice([None, 0, 1, 4]), chance.choice(["semantic", "person"])
        return Candidate(memory, memory.text, source, 1, fidelity=fidelity, person=text(2), rivals=rivals)

    served = 0
    for _ in range(150):
        budget = chance.choice([0, 1, 30, 80, 150, 400, 1_000])
        context = fit([candidate(n) for n in range(6)], text(3), budget, ContextSettings())
        assert context.tokens <= budget
        assert len(context.text) <= 4 * budget
        if context.text:
            served += 1
            body = context.text.removeprefix(f"{OPENING}\n").removesuffix(f"\n{CLOSING}")
            assert not any(sign in body for sign in ("</", "<memory", "\x1b", "\u200b", "sk-test"))
            assert sum(not line.startswith("  ") for line in body.splitlines()) == len(context.quotes)
    assert served > 40


def test_a_tiny_budget_gives_the_fact_without_its_place():
    memory = Memory(id="a", file="memory/2026-01-01.md", line=1, text="Marta is allergic to peanuts.")
    context = fit([Candidate(memory, memory.text, "semantic", 1)], "", 45, ContextSettings())
    assert "Related memory: Marta is allergic to peanuts.\n" in context.text


def test_among_equally_relevant_memories_the_searchs_best_comes_first(folder):
    snapshot = opened(folder({"a.md": "- The heron.\n- The otter.\n"})).snapshot
    found = offered(snapshot, "", {"otter": 0.98, "heron": 0.99})
    assert [each.text for each in found] == ["The otter.", "The heron."]


def test_the_count_is_safe_for_unspaced_scripts():
    assert count_tokens("温室每天早上七点浇水") == 20
    assert count_tokens("a1b2c3d4") == 8


def test_what_must_be_whole_is_cut_only_if_no_block_could_hold_it():
    def core(text):
        return Candidate(
            Memory(id=text[:9], file="MEMORY.md", line=1, text=text, core=True), text, "semantic", 1
        )

    first, second = core(" ".join(FILLING[:8])), core(" ".join(FILLING[8:16]))
    context = fit([first, second], "", 280, ContextSettings())
    assert ([quote.said for quote in context.quotes], context.left_out) == ([first.text], 1)
    [quote] = fit([core(LONG)], "the kiln thermocouple", 280, ContextSettings()).quotes
    assert quote.fidelity == "excerpt"
    assert KILN in quote.said


@pytest.mark.parametrize("handed_over", [False, True])
@pytest.mark.parametrize(("kept", "lost"), [("room 12", "room 4"), ("room 4", "room 12")])
def test_a_dispute_is_served_with_both_dates_until_it_is_resolved(folder, track, handed_over, kept, lost):
    root = folder(DISPUTE)
    for file in DISPUTE if handed_over else ():
        track(root, file)
    garden = reviewed(root)
    text = garden.context(ROOM).text
    assert all(text.count(words) == 1 for words in ("Disputed", "room 4", "room 12"))
    assert all(day in text for day in ("2026-08-02", "2026-08-09"))
    assert len(garden.context(ROOM).recalled) == 2

    item = garden.snapshot.queue[0]
    garden.apply(resolve.keep(item, item.side_of(saying(garden, kept).id), NOW))
    assert bool(garden.snapshot.corpus.pending) == handed_over
    for told in (
        garden.context(ROOM).text,
        opened(root).context(ROOM, by_meaning=False).text,
        garden.wake_up(),
    ):
        assert kept in told
        assert lost not in told
        assert "Disputed" not in told


def test_a_dispute_between_two_long_memories_is_spelt_out_once():
    def side(own, other):
        memory, rival = (
            Memory(id=claim, file="a.md", line=1, text=f"{claim} {KILN}") for claim in (own, other)
        )
        return Candidate(memory, memory.text, "semantic", 1, rivals=(Rival(own, other, rival, False),))

    claims = ("The demo is in room 4.", "The demo is in room 12.")
    text = fit([side(*claims), side(*claims[::-1])], ROOM, 500, ContextSettings()).text
    assert (text.count("Disputed"), text.count("contradicted by")) == (2, 1)


def test_a_pending_edit_holds_while_the_agent_adds_to_the_same_memory(folder, track):
    log = "memory/2026-08-31.md"
    root = folder(
        {log: "## Fenwick\n\n- The Fenwick demo is in room 4.\n- The Fenwick demo needs a projector.\n"}
    )
    track(root, log)
    garden = opened(root)
    [section] = garden.snapshot.memories
    garden.apply(actions.edit(section, section.text.replace("room 4", "room 12")))
    [found] = offered(garden.snapshot, ROOM, {"Fenwick": 0.9})
    assert "room 12" in found.text
    (root / log).write_text((root / log).read_text() + "- Bram brings the cables.\n")
    [found] = offered(garden.refresh(), ROOM, {"Fenwick": 0.9})
    assert "room 4" not in found.text
    assert "projector" in found.text


def test_what_was_derived_from_a_superseded_memory_is_withheld(folder):
    garden = reviewed(folder(DISPUTE))
    item, source = garden.snapshot.queue[0], saying(garden, "room 4")
    garden.apply(
        Plan("", (Add("Fenwick demo guests use the lift to the room.", NOW, "insight", (source.id,)),))
    )
    assert offered(garden.snapshot, ROOM, {"lift": 0.9})
    garden.apply(resolve.keep(item, item.side_of(saying(garden, "room 12").id), NOW))
    assert not offered(garden.snapshot, ROOM, {"lift": 0.9})


def test_what_a_reflection_quoted_follows_a_retirement_and_a_purge(folder):
    garden = opened(root := folder(studio()))
    cycle = garden.reflect()
    garden.apply(cycle.plan(cycle.proposals))
    waking = root / ".garden/wake_up.md"
    before = waking.read_text()
    doomed = [m for m in garden.snapshot.memories if not m.sources and re.search("backwards|soup", m.text)]
    garden.apply(actions.retire(doomed))
    told = garden.context("kiln thermocouple wired backwards", by_meaning=False).text
    assert ("a thread through" in told, "backwards" in told) == (True, False)
    assert ("soup" in before, "soup" in waking.read_text()) == (True, False)

    for memory in doomed:
        garden.purge(memory.id)
    left = b"".join(path.read_bytes() for path in root.rglob("*") if path.is_file())
    assert not re.search("backwards|soup", left.decode(errors="replace") + str(garden.export()))
    assert saying(garden, "a thread through").sources


def test_nothing_comes_from_a_file_that_openclaw_distrusts(folder, track):
    root = folder(DISPUTE)
    track(root, "memory/2026-08-09.md", "untrusted")
    garden = reviewed(root)
    for told in (garden.context(ROOM).text, garden.wake_up()):
        assert "room 12" not in told
        assert "heron" not in told
    assert "room 4" in garden.context(ROOM).text


def test_an_agent_is_not_told_what_it_loads_but_is_told_what_is_cut(folder, tmp_path):
    lines = [f"- Shelf {n} holds jar {n}.\n" for n in range(210)]
    lines[3], lines[205] = "- The heron is called Stilts.\n", "- The otter is called Ripple.\n"
    root = tmp_path / "projects" / "-home-shop" / "memory"
    root.mkdir(parents=True)
    (root / "MEMORY.md").write_text("".join(lines))
    garden = opened(root)

    def told(prompt, agent):
        return garden.context(prompt, agent=agent, by_meaning=False).text

    assert "Stilts" in told("heron called Stilts", "")
    assert "Stilts" not in told("heron called Stilts", "claude-code")
    assert "Ripple" in told("otter called Ripple", "claude-code")


def test_a_recall_counts_once_a_day_keeps_the_text_once_and_follows_an_edit(folder):
    root = folder({"memory/2026-01-05.md": f"- {LONG}\n"})
    before = opened(root).snapshot.decay.salience[0]
    for days in (0, 0.1, 1, 2):
        stale = opened(root, NOW + days * DAY)
        for _ in range(2):
            stale.note_recalls(stale.snapshot.memories)
    with closing(sqlite3.connect(root / ".garden/ledger.db")) as db:
        assert [text for (text,) in db.execute("SELECT text FROM marks")] == [LONG, "", ""]
    (root / "memory/2026-01-05.md").write_text(f"- {LONG} Then it rained.\n")
    garden = opened(root, NOW + 2 * DAY)
    assert len(garden.snapshot.memories[0].recalls) == 3
    assert before < 0.5 < garden.snapshot.decay.salience[0]
    assert garden.history() == []

    garden.apply(actions.retire(garden.snapshot.memories))
    garden.purge(garden.snapshot.corpus.retired[0].id)
    assert b"thermocouple" not in (root / ".garden/ledger.db").read_bytes()


def test_a_busy_ledger_or_a_read_only_folder_goes_without_the_recall(folder):
    root = folder(DISPUTE)
    garden, before = opened(root), contents(root)
    garden.context(ROOM, by_meaning=False)
    root.chmod(0o555)
    assert not garden.note_recalls(garden.snapshot.memories)
    root.chmod(0o755)
    assert contents(root) == before
    assert not (root / ".garden").exists()

    garden.apply(actions.pin([saying(garden, "Clay")]))
    with closing(sqlite3.connect(root / ".garden/ledger.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        assert not garden.note_recalls(garden.snapshot.memories)
    assert garden.note_recalls(garden.snapshot.memories)


@pytest.mark.parametrize("change", ["SELECT 1", "DELETE FROM marks"])
def test_a_locked_ledger_is_read_as_it_was_last_committed(folder, change):
    garden = opened(root := folder(DISPUTE))
    garden.apply(actions.pin([saying(garden, "Clay")]))
    with closing(sqlite3.connect(root / ".garden/ledger.db")) as db:
        db.execute("BEGIN EXCLUSIVE")
        db.execute(change)
        assert saying(opened(root), "Clay").pinned


def test_with_a_damaged_ledger_no_pending_retirement_comes_back(folder, track):
    track(root := folder(DISPUTE), "memory/2026-08-09.md")
    garden = opened(root)
    garden.apply(actions.retire([saying(garden, "room 12")]))
    (root / ".garden/ledger.db").write_text("not a database" * 99)
    context = opened(root).context(ROOM, by_meaning=False)
    assert ("room 4" in context.text, "room 12" in context.text) == (True, False)
    assert "damaged" in context.notes[0]
