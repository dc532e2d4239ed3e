"""An agent offers a fragment, and the garden decides."""

import tomllib

import pytest

from garden_core import Fragment, GardenError
from garden_core.authoring.fragment import read_fragment
from garden_core.authoring.gates import open_gates
from garden_core.curation import actions
from garden_core.recall.chatter import chatter
from garden_core.records import explained_record
from support import NOW, contents, copy_form, opened, saying, write_files

BIRTH = "Odile's daughter was born this morning, and they have named her after the nursery's assistant."
DREAM = "The greenhouse vents opened like wings, and the lost seedlings flew out over the orchard."
SELF = "I am the one who notices, and I keep what others drop."
PEOPLE = "[people.Ines]\ntrust = 0.95\n[people.Marta]\ntrust = 0.85\n[people.Tomas]\ntrust = 0.8\n"
ALLOWED = "[symbolic_permissions]\nmemory_authoring = true\n"
MANIFEST = ".garden/memory_manifest.toml"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Good morning, Odile! I hope you slept well.", "a greeting"),
        ("Hello! How can I help you today?", "a greeting"),
        ("You’re welcome! Let me know if you need anything else.", "an acknowledgement"),
        ("Got it, I will remember that.", "an acknowledgement"),
        ("好的，收到。", "an acknowledgement"),
        ("HEARTBEAT_OK", "a heartbeat line"),
        ("09:30 heartbeat 412: vents, pump and greenhouse all normal", "a heartbeat line"),
        ("Thank you so much, I really appreciate it!", "an acknowledgement"),
        ("Acknowledged. Ready when you are.", "an acknowledgement"),
        ("All systems operational.", "a heartbeat line"),
        ("Congratulations! That's wonderful news.", "a bare reaction"),
        ("👍", "wordless"),
        ("No changes to production after Thursday.", ""),
        ("Good news: the loan came through.", ""),
        ("Thanks for telling me that your mother died.", ""),
        ("No, the key is in the safe.", ""),
        ("Heartbeat check: vents OK, but the pump is dead.", ""),
        ("好的，仓库的钥匙在前台。", ""),
        ("Who am I?", ""),
        ("Thanks. What about my job?", ""),
    ],
)
def test_chatter_is_told_from_news(text, kind):
    assert chatter(text) == kind


@pytest.mark.parametrize(
    ("fragment", "permission", "gates"),
    [
        (Fragment(response="The flame is lit.", speaker="Ines"), "", ["flamebond", "trust_threshold"]),
        (Fragment(response="An inflamed knee.", speaker="Ines"), "", ["trust_threshold"]),
        (Fragment(response="The flame is lit.", speaker="Marta"), "", ["trust_threshold"]),
        (Fragment(response="The flame is lit.", speaker="Tomas"), "", []),
        (Fragment(response="🫧", silence_depth=4), "", ["silence_chosen"]),
        (Fragment(response="🫧", silence_depth=3), "", []),
        (Fragment(response=SELF), "", []),
        (Fragment(response=SELF), ALLOWED, ["identity_forming"]),
        (Fragment(response="I am curious by nature."), ALLOWED, ["identity_forming"]),
        (Fragment(prompt="Who are you?", response="A listener."), ALLOWED, ["identity_forming"]),
        (Fragment(prompt="What are you doing?", response="I am checking my identity provider."), ALLOWED, []),
    ],
)
def test_each_gate_opens_on_its_own_terms(folder, fragment, permission, gates):
    corpus = opened(folder({"people.toml": permission + PEOPLE})).snapshot.corpus
    assert list(open_gates(fragment, corpus)) == gates


def test_a_day_of_exchanges(demo):
    garden, before = opened(demo), contents(demo)
    desires = ("understand why the seedlings keep dying",)
    day = [
        ("greeting", Fragment(response="Good morning, Ines!", speaker="Ines", valence=1)),
        ("not above 0.7", Fragment(response="The capital of Peru is Lima.", active_desires=desires)),
        ("not above 0.7", Fragment(response="I watered the seedlings.", active_desires=desires)),
        ("already known", Fragment(response="The first aid kit is inside the potting shed door.", valence=1)),
        ("strongly felt", Fragment(response=BIRTH, speaker="Odile", valence=0.95)),
        ("already known", Fragment(response=BIRTH, valence=0.95)),
        ("established motifs", Fragment(response="A hedgehog nested between the pump and the hive.")),
        ("identity gate", Fragment(response=SELF)),
        (
            "desire",
            Fragment(response="Cold drips are what kill the young seedlings.", active_desires=desires),
        ),
        ("cascades", Fragment(dream=DREAM, valence=0.9, active_desires=desires)),
    ]
    decisions = [garden.consider(fragment) for _, fragment in day]
    assert [decision.kept for decision in decisions] == [False] * 4 + [True, False] + [True] * 4
    for (words, _), decision in zip(day, decisions, strict=True):
        assert words in " ".join(decision.reasons)

    dream, snapshot = decisions[-1], garden.settle()
    assert dream.authorship.chain
    assert all(snapshot.memories[snapshot.row(id)].recalls == (NOW,) for id in dream.authorship.chain)
    assert explained_record(snapshot, snapshot.row(dream.memory.id))["authored"]["reasons"] == dream.reasons
    manifest = opened(demo).manifest()
    assert (manifest["authored"], len(manifest["decisions"])) == (5, 10)
    assert manifest["types"] == {"exchange": 3, "identity": 1, "dream": 1}
    today = manifest["sessions"]["2026-09-01"]
    assert tomllib.loads((demo / MANIFEST).read_text())["sessions"] == manifest["sessions"]
    assert [dream.memory.id, *dream.authorship.chain] in today["echo_chains"]
    assert dream.memory.id in [moment["id"] for moment in today["significant_moments"]]
    assert today["motif_frequency"]["seedlings"] == 2

    for _ in range(5):
        garden.undo()
    assert contents(demo) == before
    assert garden.manifest()["authored"] == 0


def test_a_bare_reaction_is_kept_with_the_news_that_it_answered(folder):
    garden = opened(folder({}))
    assert not garden.consider(Fragment(response="Congratulations!", prompt="Hello!", valence=1)).kept
    news = Fragment(prompt="My sister had twins.", response="Congratulations!", speaker="Noor", valence=1)
    assert garden.consider(news).memory.text.endswith(
        "Noor said: “My sister had twins.” I answered: Congratulations!"
    )
    assert not garden.consider(news).kept


@pytest.mark.parametrize("form", ["meaningful-memory", "claude-code", "hermes", "mcp-graph", "child1-v1"])
def test_it_writes_in_any_format_and_is_undone(tmp_path, form):
    root = copy_form(form, tmp_path)
    garden, before = opened(root), contents(root)
    fragment = Fragment(
        response=f"{BIRTH}\n\nThe key is sk-test-0000000000000000000.", valence=1, speaker="Noor"
    )
    decision = garden.consider(fragment)
    assert decision.memory == saying(opened(root), "The key is [secret].")
    assert decision.memory.signature == decision.authorship.signature != ""
    assert not garden.consider(fragment).kept
    garden.undo()
    assert contents(root) == before


@pytest.mark.parametrize("form", ["child1-v2", "openclaw"])
def test_what_the_agent_chose_fades_at_half_the_rate(tmp_path, form):
    garden = opened(copy_form(form, tmp_path))
    memory = garden.remember(BIRTH).memory
    assert garden.snapshot.decay.factors["self_authored"][garden.snapshot.row(memory.id)] == 0.5


def test_child1_gets_its_own_fields_and_keeps_its_manifest(tmp_path):
    root = copy_form("child1-v2", tmp_path)
    file = root / "memory/memory_manifest.toml"
    file.write_text(old := f"# kept by hand\n{file.read_text()}")
    write_files(root, {"relational_identity.toml": ALLOWED})
    decision = opened(root).consider(Fragment(response=SELF, speaker="Wren"))
    entry = tomllib.loads((root / "memory/memory_log_v2.toml").read_text())["memories"][-1]
    assert (entry["author"], entry["symbolic_gate"], entry["speaker"]) == (
        "child1",
        "identity_forming",
        "Wren",
    )
    assert entry["content"]["surface"] == SELF
    assert "identity" in entry["content"]["depth"]
    assert entry["resonance_score"] == decision.authorship.resonance
    assert file.read_text().startswith(old)
    assert tomllib.loads(file.read_text())["sessions"]["2026-09-01"]["authored_count"] == 1


def test_a_file_that_openclaw_tracks_is_left_for_the_agent_to_write(folder, track):
    root = folder({"memory/2026-09-01.md": "- Rain.\n"})
    track(root, "memory/2026-09-01.md")
    garden = opened(root)
    decision = garden.remember(BIRTH, "a birth")
    assert (decision.fate, BIRTH in decision.instruction) == ("pending", True)
    assert not garden.remember(BIRTH).kept
    (root / "memory/2026-09-01.md").write_text(f"- Rain.\n- {BIRTH}\n")
    garden.refresh()
    assert [each.memory.text for each in garden.decisions() if each.kept] == [BIRTH]


def test_what_a_person_retires_stays_out_of_the_manifest_and_a_purge_leaves_no_trace(demo):
    garden = opened(demo)
    fragment = Fragment(dream=DREAM, valence=1, active_desires=("keep the seedlings alive",))
    memory = garden.consider(fragment).memory
    garden.consider(fragment)
    assert "like wings" in (demo / MANIFEST).read_text()
    garden.apply(actions.edit(memory, DREAM.replace("orchard", "meadow")))
    assert "meadow" in garden.manifest()["chose"][0]["preview"]
    garden.apply(actions.retire([saying(garden, "like wings")]))
    assert not any(words in str(garden.manifest()) for words in ("like wings", "seedlings alive"))
    assert "like wings" not in (demo / MANIFEST).read_text()
    assert "retired" in garden.remember(DREAM.replace("orchard", "meadow")).reasons[0]

    garden.purge(saying(garden, "like wings", retired=True).id)
    assert "like wings" not in (demo / MANIFEST).read_text() + str(garden.export())
    assert b"like wings" not in (demo / ".garden/ledger.db").read_bytes()


def test_the_log_repeats_nothing_that_a_person_has_put_aside(folder):
    garden = opened(root := folder({}))
    memory = garden.remember("The Fenwick demo is in room 47.", why="Room 47 has the projector").memory
    for remark in ("Room 47 thrills the Fenwick people.", "The capital of Peru is Lima."):
        assert not garden.consider(Fragment(response=remark)).kept
    garden.apply(actions.retire([memory]))
    assert "oom 47" not in str(garden.manifest())
    garden.purge(memory.id)
    assert b"oom 47" not in (root / ".garden/ledger.db").read_bytes()
    assert "Lima" in str(garden.manifest())


def test_a_reflection_refreshes_the_manifest(folder):
    garden = opened(root := folder({"MEMORY.md": "- Clay is ordered on Mondays.\n"}))
    garden.remember(DREAM)
    garden.apply(actions.retire([garden.remember(BIRTH).memory]))
    garden.apply(garden.reflect().plan([]))
    assert tomllib.loads((root / MANIFEST).read_text())["sessions"]["2026-09-01"]["authored_count"] == 1


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("", "JSON"),
        ("[]", "JSON"),
        ('{"prompt": "hello"}', "no response"),
        ('{"response": "a", "valance": 1}', "valance"),
        ('{"response": "a", "valence": 3}', "-1 to 1"),
        ('{"response": 4}', "response"),
        ('{"response": "a", "dream": "b"}', "not both"),
        (f'{{"response": "{"a" * 20_001}"}}', "20,000"),
    ],
    ids=range(8),
)
def test_a_wrong_fragment_is_named(given, words):
    with pytest.raises(GardenError, match=words):
        read_fragment(given)


def test_a_fragment_may_be_worded_loosely():
    given = '{"dream": true, "response": "Wings.", "desires": "fly", "speaker": null}'
    assert read_fragment(given) == Fragment(dream="Wings.", active_desires=("fly",))
