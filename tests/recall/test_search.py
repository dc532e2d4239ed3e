import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from garden_core.errors import GardenError
from garden_core.meaning.keywords import FILE
from garden_core.places import garden_cache
from garden_core.recall.filters import FACETS, matching, parse_query
from support import opened, write_files

NOTES = {
    "2020-01-05.md": "- Yusuf owns the blue wheelbarrow.\n- Ines commutes by bicycle.\n",
    "2026-08-30.md": "- Don't call foo-bar from C++ in a.py.\n"
    "- ~~The pond is full.~~ (superseded 2026-08-31: It is dry.)\n",
}
FIVE = """- Dana is allergic to peanuts.
- The staging database runs Postgres 15 on port 5433.
- Deploys go out on Thursdays, never on Fridays.
- Looks good to Sam, so keep going with the blue logo.
- Mum likes orchids.
"""
CHAT = "Morning! I slept badly and my train was cancelled. {} Anyway, I need a coffee first. Thanks a lot!"


def found(garden, query, **options):
    return [garden.snapshot.memories[hit.row].text for hit in garden.search(query, **options)]


@pytest.fixture
def garden(folder):
    garden = opened(folder(NOTES))
    garden.settle()
    return garden


def test_meaning_finds_what_keywords_miss(garden):
    assert found(garden, "cycling", by_meaning=False) == []
    assert found(garden, "cycling") == ["Ines commutes by bicycle."]


def test_a_trace_is_found_by_a_half_typed_word(garden):
    assert garden.snapshot.decay.state[0] == 2
    assert found(garden, "wheelb", by_meaning=False) == ["Yusuf owns the blue wheelbarrow."]


def test_a_superseded_claim_is_never_served(garden):
    assert "pond" not in " ".join(found(garden, "the pond is full"))


def test_no_query_is_syntax(garden):
    for query in ("don't", "foo-bar", "C++", "a.py"):
        assert found(garden, query, by_meaning=False)[0].startswith("Don't")
    chance = random.Random(0)
    for _ in range(300):
        query = "".join(chance.choices([*"\"'*^:(){}-+\0\x1b\ud800 ", "AND", "NEAR", "温", "zq"], k=5))
        assert found(garden, query, by_meaning=False) == []


def test_the_index_follows_the_files(garden):
    assert found(garden, "Yusuf", by_meaning=False)
    (garden.root / "2020-01-05.md").write_text("- Odile owns the wheelbarrow now.\n")
    garden.refresh()
    assert found(garden, "Yusuf", by_meaning=False) == []
    assert found(garden, "wheelbarrow", by_meaning=False) == ["Odile owns the wheelbarrow now."]


def test_filters_combine(garden):
    words, filters = parse_query('blue state:trace state:fading before:2021-01-01 file:"2020-01-05.md"')
    assert words == "blue"
    assert matching(garden.snapshot, filters).tolist() == [True, True, False, False]
    with pytest.raises(GardenError, match="silent, humming"):
        matching(garden.snapshot, [("class", "loud")])


def test_each_filter_agrees_with_what_the_rows_show(demo):
    snapshot = opened(demo).settle()
    rows = range(len(snapshot.memories))
    for facet, values in FACETS.items():
        offered = sorted({value for row in rows for value in values(snapshot, row) if value})
        assert offered
        for value in offered[:12]:
            expected = [value in values(snapshot, row) for row in rows]
            assert matching(snapshot, [(facet, value.upper())]).tolist() == expected, (facet, value)


def settled(root):
    garden = opened(root)
    garden.settle()
    return garden


def served(garden, prompt, by_meaning):
    ranking = garden.search(prompt, by_meaning=by_meaning)
    return [garden.snapshot.memories[row].text for row in ranking.rows[ranking.relevance >= 0.5]]


def test_a_reply_is_found_by_its_question_but_a_bullet_is_not_found_by_its_neighbour(folder):
    lines = ["Hello there.", "Hello.", "Which instrument did you learn?", "The oboe, from the age of nine."]
    talk = "".join(f"- {name}: {line}\n" for name, line in zip(["Ann", "Bo"] * 2, lines, strict=True))
    bullets = "- Which instrument reads the humidity?\n- The gate is painted green.\n"
    garden = settled(folder({"2026-08-01.md": talk, "2026-08-02.md": bullets}))
    hits = found(garden, "instrument")
    assert "Bo: The oboe, from the age of nine." in hits
    assert "The gate is painted green." not in hits


def test_the_speaker_named_comes_first(folder):
    garden = settled(
        folder({"2026-08-01.md": "- Ann: Bo, I adopted a kitten.\n- Bo: Ann, I adopted a parrot.\n"})
    )
    assert "kitten" in found(garden, "What did Ann adopt?", rerank=False)[0]
    assert "parrot" in found(garden, "What did Bo adopt?", rerank=False)[0]


@pytest.mark.parametrize(
    ("when", "crop"),
    [
        ("in March", "leeks"),
        ("on 9 June 2026", "beans"),
        ("on June 9th", "beans"),
        ("2026年6月9日", "beans"),
        ("in 2025", "garlic"),
        ("yesterday", "kale"),
        ("last week", "kale"),
    ],
)
def test_the_days_named_come_first(folder, when, crop):
    sown = {"2025-11-02": "garlic", "2026-03-20": "leeks", "2026-06-09": "beans", "2026-08-31": "kale"}
    garden = opened(folder({f"{day}.md": f"- We sowed {what}.\n" for day, what in sown.items()}))
    assert crop in found(garden, f"What was sowed {when}?", by_meaning=False)[0]


def test_a_question_about_a_day_alone_finds_that_day(garden):
    assert served(garden, "What happened on 5 January 2020?", False) == found(garden, "2020-01-05")[:2]
    assert len(served(garden, "What happened on 5 January 2020?", False)) == 2
    for impossible in ("31 February 2020", "0000-00-00", "9999-12-31", "99月99日"):
        assert served(garden, f"What happened on {impossible}?", False) == []


def test_an_exact_phrase_or_a_rare_identifier_comes_first(folder):
    alike = "".join(f"- The upload error on server {n} is a timeout; fix it by a retry.\n" for n in range(9))
    rare = (
        "- Lunch was late, the cat was ill, and E4012 came up twice.\n- Sol shouted retry timeout at lunch.\n"
    )
    garden = settled(folder({"MEMORY.md": alike + rare}))
    assert "E4012" in found(garden, "how do I fix the upload error E4012?")[0]
    assert "Sol" in found(garden, "retry timeout")[0]


def test_an_irregular_verb_is_found_by_any_form(folder):
    garden = opened(folder({"MEMORY.md": "- Ines bought a scythe.\n"}))
    assert found(garden, "who buys?", by_meaning=False) == ["Ines bought a scythe."]


def test_a_word_is_not_stemmed_to_a_word_of_grammar(folder):
    garden = opened(folder({"MEMORY.md": "- Ines ate one in the Andes.\n- Even us, in and at and on it.\n"}))
    for word in ("Ines", "eat", "ones", "andes"):
        assert found(garden, word, by_meaning=False) == ["Ines ate one in the Andes."]
    assert found(garden, "using evenings", by_meaning=False) == []


@pytest.mark.parametrize("by_meaning", [False, True])
def test_only_what_bears_on_a_prompt_is_relevant(folder, by_meaning):
    garden = settled(folder({"MEMORY.md": FIVE}))
    for idle in ("thanks!", "looks good, keep going", "Who built the port of Rotterdam?", CHAT.format("")):
        assert served(garden, idle, by_meaning) == []
    chance = random.Random(0)
    pasted = [f"line {n}: {chance.randbytes(20).hex()} was skipped." for n in range(1_800)]
    mention = "I can't reach the staging database from here."
    for prompt in ("5433", CHAT.format(mention), "\n".join([*pasted[:900], mention, *pasted[900:]])):
        assert served(garden, prompt, by_meaning) == ["The staging database runs Postgres 15 on port 5433."]


def test_the_reranker_reads_the_best_passage_of_a_long_note(folder):
    padding = " ".join(f"Invoice {n} was filed with the accountant on time." for n in range(60))
    note = f"---\nname: books\ndescription: Notes\n---\n{padding} The boiler is serviced by Kwame."
    garden = settled(folder({"books.md": note, "2026-08-01.md": "- The boiler is loud.\n"}))
    garden.models.warm_up()
    before, after = (
        {garden.snapshot.memories[hit.row].file: hit.score for hit in garden.search(question, rerank=rerank)}
        for question, rerank in (("Who services the boiler?", False), ("Who services the boiler?", True))
    )
    assert after["books.md"] - before["books.md"] > after["2026-08-01.md"] - before["2026-08-01.md"] > 0


def test_the_english_reranker_leaves_chinese_alone(folder):
    garden = settled(folder({"MEMORY.md": "- 温室每天早上七点浇水\n- 温室的钥匙在前台\n"}))
    reranked, plain = (garden.search("温室几点浇水？", rerank=rerank) for rerank in (True, False))
    assert reranked.rows.tolist() == [0, 1]
    assert reranked.scores.tolist() == plain.scores.tolist()


def test_search_works_without_the_reranker(folder, tmp_path, monkeypatch):
    settings = {"config.toml": f"[models]\nreranker = '{tmp_path / 'missing'}'\n"}
    monkeypatch.setenv("GARDEN_CONFIG_DIR", str(write_files(tmp_path / "config", settings)))
    garden = settled(folder(NOTES))
    assert not garden.models.warm()
    assert len(found(garden, "Does Yusuf or Ines go cycling?")) == 2
    assert garden.models.warm()


def test_snapshots_of_any_age_share_the_index(folder):
    root = folder({"MEMORY.md": "".join(f"- Crate {n} holds quinces.\n" for n in range(1_100))})
    old = opened(root)
    assert len(old.search("quinces", by_meaning=False)) == 1_100
    (root / "MEMORY.md").write_text("- One medlar, and no quinces.\n")
    new = opened(root)
    for later in range(3):  # the stale entries are dropped, then wanted again
        (root / "MEMORY.md").write_text(f"- {later} medlars, and no quinces.\n")
        new.refresh()
        assert found(new, "quinces", by_meaning=False) == [f"{later} medlars, and no quinces."]
        assert found(old, "crate 7", by_meaning=False)[0] == "Crate 7 holds quinces."
        assert found(old, "medlar", by_meaning=False) == []


def test_many_may_build_the_index_at_once(demo):
    gardens = [opened(demo) for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda garden: found(garden, "spare key", by_meaning=False), gardens))
    assert "flowerpot" in answers[0][0]
    assert answers == [answers[0]] * 6


def test_a_lost_or_damaged_index_is_made_again(demo):
    garden = opened(demo)
    expected, index = found(garden, "spare key", by_meaning=False), garden_cache(garden.root) / FILE
    whole = index.read_bytes()
    assert b"under the blue flowerpot" not in whole
    shutil.rmtree(index.parent)
    assert found(garden, "spare key", by_meaning=False) == expected
    chance, page = random.Random(0), 4096
    for start in range(0, len(whole), page):
        for damaged in (whole[:start], whole[:start] + chance.randbytes(page) + whole[start + page :]):
            index.write_bytes(damaged)
            assert found(opened(demo), "spare key", by_meaning=False) == expected


def test_a_rare_name_counts_with_meaning_as_it_does_without(folder):
    garden = settled(folder({"MEMORY.md": f"{FIVE}- Ines is allergic to wasp stings.\n"}))
    prompt = "What do you know about Ines and her work?"
    assert (
        served(garden, prompt, True) == served(garden, prompt, False) == ["Ines is allergic to wasp stings."]
    )
