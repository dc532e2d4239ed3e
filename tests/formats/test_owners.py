"""After a change, the program that owns the folder still works."""

import fcntl
import json
import subprocess
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from meaningful_memory import MemoryStore

from garden_core.curation import actions
from garden_core.errors import GardenError
from garden_core.plan import Add, Plan, Shelve
from support import NOW, contents, copy_form, opened, saying, texts


def test_meaningful_memory_finds_every_id_after_each_change(tmp_path):
    root = copy_form("meaningful-memory", tmp_path)
    garden = opened(root)
    fields = {"entity": "ilse: a --- b", "topic": "pears", "sector": "emotional", "valence": -0.4}
    plans = [
        lambda: actions.add("The wasps --- all of them --- left.", NOW, tags=["wasps"], **fields),
        lambda: actions.edit(saying(garden, "late frost"), "A frost took the blossom."),
        lambda: actions.retire([saying(garden, "invoices")]),
        lambda: Plan("Fade", (Shelve(saying(garden, "green button")), Add("Weather rules.", NOW, "insight"))),
        lambda: actions.restore(garden.snapshot, garden.snapshot.corpus.retired),
    ]

    def assert_owner_agrees():
        store = MemoryStore(str(root))
        assert {m.id: store.get(m.id).content for m in garden.snapshot.memories} == {
            m.id: m.text for m in garden.snapshot.memories
        }
        assert not any(store.get(memory.id) for memory in garden.snapshot.corpus.retired)

    for plan in plans:
        garden.apply(plan())
        assert_owner_agrees()
    added = MemoryStore(str(root)).get(saying(garden, "wasps").id)
    assert (added.topic, added.sector, added.valence, added.tags) == ("pears", "emotional", -0.4, ["wasps"])
    assert added.created_at == NOW

    theirs = MemoryStore(str(root)).add("The owner wrote this meanwhile.")
    for entry in (1, 5, 2, 4, 3):
        garden.undo(entry)
        assert_owner_agrees()
    assert theirs.id in garden.snapshot.corpus.rows


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("- [A](a.md) — why", None),
        ("- [A](a.md) — why,\n  at length", None),
        ("- [A](a.md) one · [B](b.md) two", "- [B](b.md) two"),
        ("- [B](b.md) two · [A](./a.md) one; really", "- [B](b.md) two"),
        ("- Sync: [A](a.md) · [B](b.md)", "- Sync: [B](b.md)"),
        ("- [B](b.md) x; [A](a.md) y; [C](c.md) z", "- [B](b.md) x; [C](c.md) z"),
        ("- [B](b.md) (unlike [A](a.md)) holds", "- [B](b.md) (unlike) holds"),
        ("- [A](a.md) one · `style.ts` hub · [B](b.md)", "- `style.ts` hub · [B](b.md)"),
    ],
)
def test_a_claude_note_leaves_with_its_pointer_and_no_other(folder, line, left):
    index = "# Index\n\n{}- [D](d.md)\n"
    root = folder({"MEMORY.md": index.format(f"{line}\n")} | {f"{n}.md": f"Note {n}" for n in "abcd"})
    garden = opened(root)

    garden.apply(actions.retire([saying(garden, "Note a")]))

    assert (root / "MEMORY.md").read_text() == index.format(f"{left}\n" if left else "")


def test_a_claude_note_comes_back_listed_when_its_index_line_has_changed(tmp_path):
    root = copy_form("claude-code", tmp_path)
    garden, note = opened(root), (root / "user_role.md").read_bytes()
    garden.apply(actions.retire([saying(garden, "hydrographer")]))
    garden.apply(actions.retire([saying(garden, "Only bug fixes")]))

    garden.apply(actions.restore(garden.snapshot, [saying(garden, "hydrographer", retired=True)]))

    assert (root / "user_role.md").read_bytes() == note
    assert garden.snapshot.corpus.index_faults == ()


def test_a_claude_folder_is_still_one_without_its_last_note(folder):
    garden = opened(folder({"MEMORY.md": "- [A](a.md)\n", "a.md": "Note a"}))
    garden.apply(actions.retire(garden.snapshot.memories))
    assert garden.snapshot.corpus.format.name == "claude-code"


def test_hermes_is_waited_for_and_what_it_wrote_stays(tmp_path):
    root = copy_form("hermes", tmp_path)
    garden = opened(root)
    with ThreadPoolExecutor() as pool, (root / "MEMORY.md.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        read = (root / "MEMORY.md").read_text()
        change = pool.submit(garden.apply, actions.retire([saying(garden, "Debian")]))
        time.sleep(0.3)
        assert not change.done()
        (root / "MEMORY.md").write_text(f"{read}\n§\nThe cello needs strings.")
    change.result()

    entries = (root / "MEMORY.md").read_text().strip().split("\n§\n")
    assert [entry[:9] for entry in entries] == ["Backups: ", "The lease", "The cello"]


def test_hermes_limits_are_kept_but_an_overfull_file_may_shrink(folder):
    root = folder({"memories/USER.md": f"{'a' * 1400}\n§\nTea.", "memories/MEMORY.md": "b" * 2_190})
    garden = opened(root)

    garden.apply(actions.add("Seven c", NOW))
    for plan in (actions.add("x", NOW), actions.edit(saying(garden, "Tea"), "Green tea.")):
        with pytest.raises(GardenError, match="Hermes allows"):
            garden.apply(plan)
    with pytest.raises(GardenError, match="ends an entry"):
        garden.apply(actions.edit(saying(garden, "aaa"), "a\n§\nb"))
    garden.apply(actions.retire([saying(garden, "Tea")]))


def test_a_hermes_folder_is_still_one_without_its_last_sign(folder):
    garden = opened(folder({"USER.md": "Tea.\n§\nCello."}))
    garden.apply(actions.retire([saying(garden, "Tea")]))
    assert garden.snapshot.corpus.format.name == "hermes"


def git(root, *words):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", "-C", root, *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def letta(tmp_path):
    root = copy_form("letta", tmp_path)
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(root, *words)
    return root


def test_a_letta_edit_and_its_undo_are_committed_and_other_work_is_not(letta):
    (letta / "skills/new.md").write_text("Staged by the agent")
    git(letta, "add", "skills")
    garden = opened(letta)

    garden.apply(actions.edit(saying(garden, "force pushes"), "He likes rebases."))
    garden.apply(actions.add("Kofi is away in May.", NOW))
    assert "He likes rebases." in git(letta, "show", "HEAD:system/human.md")
    assert git(letta, "show", "HEAD:reference/notes.md").startswith("---\ndescription: ")
    garden.undo()
    garden.undo()

    assert git(letta, "status", "--porcelain") == "A  skills/new.md\n"
    assert git(letta, "diff", "HEAD~4", "HEAD") == git(letta, "fsck", "--no-dangling") == ""


def test_committing_runs_nothing_that_the_repository_names(letta, tmp_path):
    script = letta / ".git/hooks/pre-commit"
    for hook in ("pre-commit", "post-commit", "reference-transaction", "post-index-change"):
        script.with_name(hook).write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
        script.with_name(hook).chmod(0o755)
    (letta / ".gitattributes").write_text("*.md filter=own\n")
    for key in ("filter.own.clean", "core.fsmonitor", "gpg.program"):
        git(letta, "config", key, str(script))
    git(letta, "config", "commit.gpgsign", "true")
    garden = opened(letta)

    garden.apply(actions.add("Kofi is away in May.", NOW))

    assert not (tmp_path / "ran").exists()
    assert "away in May" in git(letta, "show", "HEAD:reference/notes.md")


def test_a_letta_edit_that_is_forbidden_or_cannot_be_committed_is_not_made(letta):
    garden, before = opened(letta), contents(letta / "system")
    with pytest.raises(GardenError, match="read_only"):
        garden.apply(actions.retire([saying(garden, "Customer data")]))
    with pytest.raises(GardenError, match="limit of 5000"):
        garden.apply(actions.edit(saying(garden, "Kofi"), "long " * 1_000))
    (letta / ".git/index.lock").touch()
    with pytest.raises(GardenError, match="git is busy"):
        garden.apply(actions.retire([saying(garden, "Kofi")]))
    assert contents(letta / "system") == before
    assert garden.history() == []


def test_undo_keeps_an_observation_that_the_server_added_to_the_same_line(tmp_path):
    root = copy_form("mcp-graph", tmp_path)
    garden, graph = opened(root), root / "memory.jsonl"
    garden.apply(actions.retire([saying(garden, "beehives")]))
    garden.apply(actions.add("Sells honey", NOW, entity="Roof_Garden"))
    records = [json.loads(line) for line in graph.read_text().splitlines()]
    records[0]["observations"].append("Rides a ferry")
    graph.write_text("\n".join(json.dumps(record, separators=(",", ":")) for record in records))

    garden.undo(1)

    first, _, third, _ = (json.loads(line) for line in graph.read_text().splitlines())
    assert [fact.split()[0] for fact in first["observations"]] == ["Speaks", "Keeps", "Calls", "Rides"]
    assert third["observations"] == ["Sells honey"]


def test_a_bad_graph_line_is_reported_and_kept(folder):
    entity = '{"type": "entity", "name": "observations", "observations": [ "One ]", "Two" ]}\n'
    garden = opened(root := folder({"memory.json": entity + '{"type": "enti\n'}))
    assert "line 2" in garden.snapshot.corpus.problems[0].reason

    garden.apply(actions.retire([saying(garden, "One")]))

    assert (root / "memory.json").read_text() == entity.replace('"One ]", ', "") + '{"type": "enti\n'


@pytest.mark.parametrize(
    "log",
    [
        'memories = [\n  { id = "a", content = "Old one" },\n  { id = "b", content = "Other" },\n]\n',
        '[[ memories ]] # first\nid = "a"\ngrid = [\n  ["x"],\n]\n'
        'content = """\nOld one\n[[memories]]\n# in"""\n'
        '\n# About the other\n[["memories"]]\nid = "b"\ncontent = "Other"',
    ],
)
def test_a_child1_log_stays_valid_however_it_is_laid_out(folder, log):
    garden = opened(root := folder({"memory_log_v2.toml": log}))

    garden.apply(actions.add("Third", NOW, speaker="Wren", tags=["tide"]))
    garden.apply(actions.edit(saying(garden, "Old one"), 'New """one"""'))
    assert texts(garden) == ['New """one"""', "Other", "Third"]
    garden.apply(actions.retire([saying(garden, "New")]))

    left = (root / "memory_log_v2.toml").read_text()
    other, third = tomllib.loads(left)["memories"]
    assert (other["id"], third["speaker"], third["motifs"]) == ("b", "Wren", ["tide"])
    assert ("# About" in left) == ("# About" in log)


def test_basic_memory_relations_are_links_and_categories_are_tags(tmp_path):
    memory = saying(opened(copy_form("basic-memory", tmp_path)), "crazes")
    assert "Studio Kiln" in memory.links
    assert "pottery/glaze-tests" in memory.names
    assert memory.text.startswith(f"[{memory.tags[0]}]")
