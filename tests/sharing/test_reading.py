import asyncio
import os
import signal
import threading
from collections import Counter
from contextlib import ExitStack

import pytest

from garden_app.tui.app import GardenApp
from garden_core.curation import actions
from garden_core.errors import GardenError
from garden_core.meaning.models import Models
from garden_core.memory import Memory
from garden_core.places import garden_cache
from garden_core.settings import ContextSettings, ModelSettings
from garden_core.sharing import consulting, reading
from garden_core.sharing.address import Address
from garden_core.sharing.consulting import Consultation
from garden_core.sharing.garden import SharedGarden
from garden_core.sharing.parcel import Entry, Parcel, Scores
from garden_core.sharing.server import Unreachable, connect
from sharing.cluster import silent_server
from sharing.conftest import Meeting
from support import NOW

NOTES = {
    "ash": [
        "Bram likes night shifts.",
        "The greenhouse heater failed during the frost.",
        "The greenhouse needs a new heater before winter.",
        "Renée keeps the keys to the café.",
    ],
    "birch": [
        "Bram dislikes night shifts.",
        "The greenhouse heater was replaced on Monday.",
        "Ines adopted a puppy from the shelter.",
        "The deploy script lives in tools/release.sh.",
        *(f"Bought {thing} at the market." for thing in ("pears", "twine", "soap", "nails", "honey", "wool")),
        "小林对花生过敏。",
    ],
    "cedar": ["The ferry leaves at nine."],
}


@pytest.fixture(scope="module")
def grove(cluster, tmp_path_factory):
    """Three gardens, which no test changes."""
    meeting = Meeting(cluster, tmp_path_factory.mktemp("grove")).prepared()
    for day, (name, notes) in enumerate(NOTES.items(), 20):
        meeting.publish(name, {f"memory/2026-08-{day}.md": "".join(f"- {note}\n" for note in notes)})
    return meeting


def shared(meeting, **options):
    return SharedGarden(meeting.url(), clock=lambda: NOW, **options)


def said(hits):
    return [hit.shared.memory.text for hit in hits]


@pytest.mark.parametrize(
    ("query", "words"),
    [("花生", "花生"), ("小林对什么过敏", "花生"), ("RENEE cafe", "Renée"), ("release.sh", "deploy")],
)
def test_keywords_are_found_in_any_script(grove, query, words):
    assert words in said(shared(grove).find(query, by_meaning=False))[0]


def test_unspaced_scripts_are_found_by_a_word_within(meeting):
    notes = {
        "ラーメン": "田中さんはラーメンが好きです。",
        "กาแฟ": "สมชายชอบดื่มกาแฟทุกเช้า",
        "猫": "我家的猫很胖。",
    }
    entries = {
        word: Entry(Memory(id=word, file="a.md", line=1, text=text), Scores(0, 0, 0))
        for word, text in notes.items()
    }
    models = Models(ModelSettings())
    meeting.publisher("ash").publish(Parcel(models.names.encoder, False, entries, Counter()), models)
    for word, text in notes.items():
        assert said(shared(meeting).find(word)) == [text]


def test_meaning_finds_what_words_do_not_and_relevance_is_absolute(grove):
    garden = shared(grove)
    assert not garden.find("who got a dog", by_meaning=False)
    assert "puppy" in said(garden.find("who got a dog"))[0]
    for by_meaning in (True, False):
        assert garden.find("When does the ferry leave?", by_meaning=by_meaning)[0].relevance > 0.5
        [idle] = garden.find("Explain script tags in HTML pages", 1, by_meaning=by_meaning)
        assert idle.relevance < 0.5


def test_search_is_filtered_by_garden(grove):
    garden = shared(grove)
    assert {hit.shared.garden for hit in garden.find("greenhouse heater")} == {"ash", "birch"}
    assert said(garden.find("greenhouse heater", gardens=["birch"])) == [NOTES["birch"][1]]
    with pytest.raises(GardenError, match="Choose among ash, birch, cedar"):
        garden.find("heater", gardens=["elm"])
    assert not garden.snapshot.memories


@pytest.mark.parametrize("query", ["", "the", "' & | ! ( :* \\ %s {x}", "\0\ud800", "ferry's " * 5_000])
def test_any_query_is_only_text(grove, query):
    assert set(said(shared(grove).find(query, by_meaning=False))) <= set(NOTES["cedar"] + NOTES["birch"][3:4])


def test_a_garden_of_another_model_is_searched_by_keyword_alone(meeting):
    for name in ("ash", "birch"):
        meeting.publish(name, {"notes.md": "Ines adopted a puppy from the shelter.\n"})
    meeting.sql("UPDATE memory_garden.gardens SET model = 'some/stranger' WHERE name = 'birch'")
    garden = shared(meeting)
    assert [hit.shared.garden for hit in garden.find("who got a dog")] == ["ash"]
    assert len(garden.find("puppy")) == 2


def test_a_row_that_is_no_memory_spoils_nothing(meeting):
    meeting.publish("ash", {"notes.md": "- A puppy barks.\n- A puppy sleeps.\n- A puppy eats.\n"})
    for word, json in (("bark", '{"text": 3}'), ("sleep", '{"created": 1e99}')):
        spoil = "UPDATE memory_garden.memories SET memory = memory || %s::jsonb WHERE words @@ %s::tsquery"
        assert meeting.sql(spoil, [json, word], role="ash") == 1
    garden = shared(meeting)
    assert said(garden.find("puppy")) == [m.text for m in garden.refresh().memories] == ["A puppy eats."]


def test_the_list_comes_whole_in_pages(grove, monkeypatch):
    monkeypatch.setattr(reading, "_PAGE", 2)
    listed = [(each.garden, each.memory.text) for each in shared(grove).stream()]
    assert sorted(listed) == sorted((name, note) for name, notes in NOTES.items() for note in notes)


def test_review_finds_a_conflict_between_two_gardens_and_a_tunnel_joins_them(grove):
    snapshot = shared(grove).review()
    [conflict] = [
        item for item in snapshot.queue if item.kind == "contradiction" and "Bram" in item.keeper.text
    ]
    assert [memory.file for memory in conflict.memories] == [
        "ash/memory/2026-08-20.md",
        "birch/memory/2026-08-21.md",
    ]
    assert ("ash", "birch") in [tunnel.about for tunnel in snapshot.patterns.tunnels]


def test_a_snapshot_that_holds_a_part_has_every_garden_and_says_so(grove):
    garden = shared(grove, most=6)
    assert {memory.speaker for memory in garden.refresh().memories} == set(NOTES)
    assert "10 of 16" in garden.snapshot.corpus.problems[0].file
    assert "16" in garden.snapshot.corpus.format.title


def test_refreshing_follows_the_server(meeting):
    garden = shared(meeting)
    assert not garden.refresh().memories
    meeting.publish("ash", {"notes.md": "The ferry leaves at nine.\n"})
    first = garden.refresh()
    assert len(first.memories) == 1
    assert garden.refresh() is first
    meeting.publisher("ash").withdraw()
    assert not garden.refresh().memories


def test_what_is_withdrawn_leaves_a_reader_s_cache(meeting):
    def cached():
        return b"".join(file.read_bytes() for file in garden_cache(root).rglob("*") if file.is_file())

    meeting.publish("ash", {"notes.md": "The ferry leaves at nine.\n"})
    meeting.publish("birch", {"notes.md": "- The ferry leaves at eleven.\n"})
    root = shared(meeting).root
    shared(meeting).review()
    assert shared(meeting).refresh().reviewed
    assert b"eleven" in cached()
    meeting.publisher("birch").withdraw()
    assert not shared(meeting).refresh().findings
    assert b"eleven" not in cached()


def test_words_met_by_chance_in_a_long_note_give_no_context(meeting):
    filler = " ".join(f"Bed {n} was weeded and watered before noon." for n in range(80))
    meeting.publish("ash", {"notes.md": f"Sort the seeds. {filler} An array of jars, in descending rows.\n"})
    garden = shared(meeting)
    assert garden.find("Sort this array in descending order", by_meaning=False)
    assert garden.context("Sort this array in descending order", by_meaning=False).text == ""


def test_every_write_is_refused(grove):
    garden = shared(grove)
    plan = actions.retire(garden.refresh().memories[:1])
    for write, argument in (
        (garden.apply, plan),
        (garden.undo, 1),
        (garden.purge, "x"),
        (garden.remember, "x"),
    ):
        with pytest.raises(GardenError, match="read-only"):
            write(argument)
    assert garden.history() == []
    assert not list(garden.root.iterdir())


def test_context_names_the_garden_and_weighs_by_trust(grove):
    garden = shared(grove)
    assert "shared by cedar" in garden.context("When does the ferry leave?").text
    assert garden.context("How do I reverse a linked list?").text == ""
    garden.models.warm_up()
    advice = Consultation(grove.url(), "greenhouse heater", garden.models, NOW, seconds=60).advice()
    assert advice.shortfall == ""
    for trust, order in (
        ({"ash": 1, "birch": 0.3}, "aab"),
        ({"ash": 0.3, "birch": 1}, "baa"),
        ({"ash": 0, "birch": 1}, "b"),
    ):
        candidates = advice.candidates(ContextSettings(), NOW, trust.get)
        assert "".join(candidate.memory.id[0] for candidate in candidates) == order


def test_cold_models_leave_the_keywords_and_are_loaded_for_the_next_prompt(grove, monkeypatch):
    models, loaded = Models(ModelSettings()), []
    monkeypatch.setattr(models, "warm", lambda _: False)
    monkeypatch.setattr(models, "warm_up", lambda model, wait: loaded.append(model))
    asked = Consultation(grove.url(), "Bram", models, NOW, without=["ash"], seconds=60)
    assert said(asked.advice().found) == ["Bram dislikes night shifts."]
    assert "keyword only" in asked.advice().shortfall
    assert loaded == [models.names.encoder]


def test_a_slow_model_leaves_the_keywords(grove, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(consulting, "query_vectors", lambda *_: release.wait() and {})
    advice = Consultation(grove.url(), "ferry", Models(ModelSettings()), NOW, seconds=1.5).advice()
    release.set()
    assert said(advice.found) == NOTES["cedar"]
    assert "took too long" in advice.shortfall


def test_a_server_that_is_silent_or_absent_gives_a_sentence(grove):
    with silent_server() as url:
        assert "within 50 ms" in Consultation(url, "ferry", None, NOW, seconds=0.05).advice().shortfall
    absent = Consultation(grove.cluster.url("ash", "nowhere"), "ferry", None, NOW, seconds=60).advice()
    assert "does not exist" in absent.shortfall


def test_a_server_that_freezes_is_cut_off(grove):
    with pytest.raises(Unreachable, match="did not answer"), connect(Address(grove.url()), 0.3) as db:
        backend = db.info.backend_pid
        os.kill(backend, signal.SIGSTOP)
        try:
            db.execute("SELECT 1")
        finally:
            os.kill(backend, signal.SIGCONT)


async def sees(app, words):
    async with asyncio.timeout(120):
        while words not in "\n".join(strip.text for strip in app.screen._compositor.render_strips()):
            await asyncio.sleep(0.03)


async def test_the_app_shows_the_gardens_and_their_conflict(grove, monkeypatch):
    monkeypatch.setattr("garden_core.live._LARGEST_TENDED_HERE", -1)
    shared(grove).clear_shelf()
    async with GardenApp(lambda: shared(grove)).run_test(size=(160, 45)) as pilot:
        await sees(pilot.app, "3 shared gardens")
        await pilot.press("5")
        await sees(pilot.app, "birch/memory/2026-08-21.md")
        await sees(pilot.app, "read-only")


async def test_the_app_opens_while_the_server_is_silent():
    with ExitStack() as server:
        garden = SharedGarden(server.enter_context(silent_server()))
        async with GardenApp(lambda: garden).run_test(size=(160, 45)) as pilot:
            await sees(pilot.app, "connecting")
            server.close()
            await sees(pilot.app, "✕")
            assert "cannot be reached" in pilot.app.grounds.activity.failure


def test_a_secret_in_a_query_does_not_reach_the_server(grove):
    garden, typed = shared(grove), "the ferry, with password: {}"
    one, other = ([hit.score for hit in garden.find(typed.format(word))] for word in ("heater", "puppy"))
    assert one == other != []
