import json
import sqlite3
import tomllib
import zlib
from contextlib import closing

import pytest

from garden_core.curation import actions
from garden_core.errors import Conflict, GardenError
from garden_core.meaning.vectors import reading
from garden_core.prose import MASK, mask
from garden_core.store.cache import Cache
from support import NOW, contents, copy_form, opened, saying, texts

KEY = "sk-test-" + "0" * 24
SECRETS = f"The feed key is {KEY} and the wifi has password=not-a-real-one today."


@pytest.mark.parametrize("name", ["meaningful-memory", "openclaw", "child1-v1", "hermes", "mcp-graph"])
def test_what_is_given_with_a_new_memory_is_kept_in_any_format(name, tmp_path):
    garden = opened(root := copy_form(name, tmp_path))
    given = {"entity": "Ines", "topic": "bikes", "sector": "semantic", "valence": 0.5, "speaker": "Bram"}
    garden.apply(actions.add("Ines cycles to work.", NOW, tags=["#travel"], **given))

    memory = saying(opened(root), "Ines cycles")
    assert {name: getattr(memory, name) for name in given} == given
    assert "travel" in memory.tags and memory.dated == "stated"


@pytest.mark.parametrize(
    "bad",
    [
        {"text": " \n- "},
        {"text": "a\0b"},
        {"text": f"key {MASK}"},
        {"valence": float("nan")},
        {"topic": "\x1b"},
    ],
)
def test_a_bad_new_memory_is_refused(bad):
    with pytest.raises(GardenError):
        actions.add(**{"text": "Fine", "now": NOW} | bad)


@pytest.mark.parametrize(
    "text",
    [
        "key {sk-test-00000000000000000000}.",
        "SECRET_KEY={abc123def456}",
        "export OPENAI_API_KEY='{abc123def456}'",
        "**Password:** {hunter}",
        'Use "password": "{swordfish}" there',
        "The wifi password is {tulip-42}.",
        "postgres://app:{p@ss}@db/main",
        "Authorization: Bearer {test-0000-0000}.",
        "bot {123456789:AA000000000000000000000000000000000}",
        "The door PIN is {4821}.",
        "密码是{abc12345}",
        "The password is kept in the safe.",
        "Password: ask Odile for it",
        "max_tokens: 100000, token: $GITHUB_TOKEN2, api_key = os.environ1",
        "The secret is out, and the task-runner-configuration-2 stays.",
    ],
)
def test_secrets_are_masked_and_ordinary_words_are_not(text):
    before, _, rest = text.partition("{")
    secret, _, after = rest.partition("}")
    assert mask(before + secret + after) == before + MASK * bool(secret) + after


@pytest.mark.parametrize(
    ("edited", "saved"),
    [
        (mask(SECRETS).replace("today", "now"), SECRETS.replace("today", "now")),
        (f"Feed {MASK}, wifi {MASK}", f"Feed {KEY}, wifi not-a-real-one"),
        (f"The feed key is {MASK}.", f"The feed key is {KEY}."),
        (f"Wifi password={MASK}", "Wifi password=not-a-real-one"),
        (f"Wifi password={MASK}\nThe feed key is {MASK}", None),
        (f"Only one is left: {MASK}", None),
        (f"The feed key is {MASK[:4]} and no more", None),
    ],
)
def test_editing_a_masked_memory_never_saves_the_mask(folder, edited, saved):
    garden = opened(folder({"a.md": f"- {SECRETS}\n"}))
    if saved:
        change = garden.apply(actions.edit(saying(garden, "feed"), edited))
        assert texts(garden) == [saved] and KEY not in change.entry.summary
    else:
        with pytest.raises(GardenError, match="which secret"):
            actions.edit(saying(garden, "feed"), edited)


@pytest.mark.parametrize("id", ["hedge-north", "hedge", ""])
def test_a_mistyped_id_is_never_taken_for_the_nearest(folder, id):
    notes = {f"hedge-{side}.md": f"---\nname: a\ndescription: b\n---\n{side}" for side in ("east", "west")}
    garden = opened(folder(notes))
    garden.apply(actions.retire([saying(garden, "east")]))
    for act in (garden.snapshot.row, garden.purge):
        with pytest.raises(GardenError, match="has the id"):
            act(id)


def test_any_entry_can_be_undone_unless_a_later_one_stands_on_it(folder):
    garden = opened(root := folder({"a.md": "- One\n- Two\n- Three\n"}))
    garden.apply(actions.edit(saying(garden, "One"), "Uno"))
    garden.apply(actions.retire([saying(garden, "Three")]))
    garden.apply(actions.edit(saying(garden, "Uno"), "Eins"))
    garden.apply(actions.restore(garden.snapshot, garden.snapshot.corpus.retired))

    for entry in (1, 2):
        with pytest.raises(Conflict, match="Undo that first"):
            garden.undo(entry)
    for entry in (3, 1, 4, 2):
        garden.undo(entry)

    assert (root / "a.md").read_text() == "- One\n- Two\n- Three\n"
    for entry, reason in ((1, "undone already"), (9, "no entry 9")):
        with pytest.raises(GardenError, match=reason):
            garden.undo(entry)


def test_a_memory_whose_file_is_gone_is_still_restored_and_only_once(folder):
    garden = opened(root := folder({"a.md": "## Pond\n\n- One\n- Two\n"}))
    garden.apply(actions.retire([saying(garden, "One")]))
    (root / "a.md").unlink()
    plan = actions.restore(garden.snapshot, garden.snapshot.corpus.retired)

    garden.apply(plan)

    assert (root / "a.md").read_text() == "## Pond\n\n- One\n"
    with pytest.raises(Conflict, match="no longer retired"):
        garden.apply(plan)


def everything_kept(root):
    """The folder's files and the ledger, with its compressed parts unpacked."""
    with closing(sqlite3.connect(root / ".garden/ledger.db")) as db:
        packed = [side for row in db.execute("SELECT before, after FROM patches") for side in row if side]
    files = [path.read_bytes() for path in root.rglob("*") if path.is_file()]
    return b"".join([*files, *map(zlib.decompress, packed)]).lower()


@pytest.mark.parametrize(
    "name", ["meaningful-memory", "openclaw", "claude-code", "child1-v2", "hermes", "mcp-graph"]
)
def test_a_purge_leaves_no_trace_and_other_changes_can_still_be_undone(name, tmp_path):
    garden = opened(root := copy_form(name, tmp_path))
    said = texts(garden)
    garden.apply(actions.add("Zebedee owes money to the miller", NOW))
    garden.apply(actions.add("An innocent neighbour", NOW))
    garden.apply(actions.link(saying(garden, "innocent"), saying(garden, "Zebedee")))
    garden.apply(actions.edit(saying(garden, "Zebedee"), "A debt of Zebedee is unpaid"))
    memory = saying(garden, "Zebedee")
    vectors = Cache(f"encode {garden.models.names.encoder}")
    vectors.put({" ".join(reading(memory).split()): b"vector"})
    with pytest.raises(GardenError, match="Retire it first"):
        garden.purge(memory.id)
    garden.apply(actions.retire([memory]))
    assert b"zebedee" in everything_kept(root)

    garden.purge(memory.id)

    assert b"zebedee" not in everything_kept(root).replace(memory.id.encode(), b"")
    assert not vectors.get([" ".join(reading(memory).split())])
    assert memory.id not in [retired.id for retired in garden.snapshot.corpus.retired]
    for _ in garden.history():
        garden.undo()
    assert texts(garden) == said


def test_purging_a_merged_copy_leaves_the_other_and_its_marks(folder):
    garden = opened(folder({"a.md": "- Same words\n", "b.md": "- Same words\n"}))
    kept, copy = garden.snapshot.memories
    garden.apply(actions.pin([kept]))
    garden.apply(actions.retire([copy]))
    garden.purge(copy.id)
    assert saying(garden, "Same").pinned and not garden.snapshot.corpus.retired


def test_an_export_holds_everything(folder):
    garden = opened(folder({"a.md": "- One\n- Two\n"}))
    garden.apply(actions.pin([saying(garden, "One")]))
    garden.apply(actions.retire([saying(garden, "Two")]))
    garden.apply(garden.snapshot.corpus.people.plan_trust("Ines", 0.9))

    export = json.loads(json.dumps(garden.export()))

    assert [(m["text"], m["pinned"]) for m in export["memories"] + export["retired"]] == [
        ("One", True),
        ("Two", False),
    ]
    assert export["people"][0]["trust"] == 0.9
    assert [mark["kind"] for mark in export["marks"]] == ["pin", "retired"]
    assert "-- Two" in export["history"][1]["files"][0]["diff"]


def test_migration_keeps_every_field_the_old_log_and_the_marks(tmp_path):
    root = copy_form("child1-v1", tmp_path)
    with (root / "memory_log.toml").open("a") as log:
        log.write("\n[[test.entries]]\nodd = { deep = [1, 2] }\n\n[dream.settings]\nlucid = true\n")
        log.writelines(
            f'\n[[dream.entries]]\ncontent = "Moths {verb} the porch."\n' for verb in ("circle", "fill")
        )
    garden, before = opened(root), contents(root)
    garden.apply(actions.pin([saying(garden, "kettle")]))
    said = {memory.id: memory.text for memory in garden.snapshot.memories}

    garden.migrate()

    old, new = (
        tomllib.loads((root / name).read_text()) for name in ("memory_log.toml", "memory_log_v2.toml")
    )
    entries = [entry | {"type": kind} for kind, table in old.items() for entry in table["entries"]]
    assert all(e.items() <= m.items() and m["legacy"] for e, m in zip(entries, new["memories"], strict=True))
    assert new["metadata"]["total_memories"] == 8 and new["dream"] == {"settings": {"lucid": True}}
    assert any("moths" in memory["motifs"] for memory in new["memories"])
    assert all(0 <= memory["resonance_score"] <= 1 for memory in new["memories"])
    assert {m.id: m.text for m in garden.snapshot.memories} == said and saying(garden, "kettle").pinned
    with pytest.raises(GardenError, match="nothing to migrate"):
        garden.migrate()
    garden.undo()
    assert contents(root) == before
