import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from garden_app.cli import commands
from garden_app.cli.shell import ProgressLine
from garden_core.clock import iso
from support import GARDEN, NOW, contents

LISTED = {
    "id",
    "file",
    "line",
    "text",
    "created",
    "layer",
    "speaker",
    "trust",
    "salience",
    "state",
    "weight",
    "resonance",
    "class",
}
DISPUTE = {"MEMORY.md": "- 2026-08-20: Bram likes night shifts.\n- 2026-08-27: Bram dislikes night shifts.\n"}


@pytest.fixture
def ask(run):
    """Runs a command that must succeed, and gives its JSON."""

    def ask(*args):
        result = run(*args, "--json", "--now", iso(NOW))
        assert result.status == 0, result.err
        return json.loads(result.out)

    return ask


def assert_refused(result, *words):
    assert result.status
    assert result.err.count("\n") == 1
    assert all(word in result.err for word in words), result.err


def test_looking_keeps_the_contract_and_writes_nothing(ask, run, demo):
    before = contents(demo)
    listed = ask("list", demo)
    assert len(listed) == ask("status", demo)["memories"] > 200
    assert all(memory.keys() >= LISTED for memory in listed)
    assert all(
        m["text"].split("\n")[0] in (demo / m["file"]).read_text().split("\n")[m["line"] - 1] for m in listed
    )
    top = max(listed, key=lambda memory: memory["resonance"])
    shown = ask("show", demo, top["id"])
    assert shown.items() >= top.items()
    assert shown["signals"].keys() >= {
        "novelty",
        "recall",
        "connectivity",
        "convergence",
        "cascade",
        "harmony",
        "gravity",
    }
    assert shown["followers"]
    assert "pump" in ask("search", demo, "noisy water pump", "--limit", 1)[0]["text"]
    assert {m["speaker"] for m in ask("list", demo, "--person", "gareth")} == {"Gareth"}
    assert all(item.keys() >= {"kind", "memories", "reason"} for item in ask("reflect", demo)["proposals"])
    for command in (
        ["list"],
        ["status"],
        ["show", top["id"]],
        ["review"],
        ["reflect", "--diff"],
        ["history"],
    ):
        assert run(command[0], demo, *command[1:], "--now", iso(NOW)).out.strip()
    assert contents(demo) == before
    assert not (demo / ".garden").exists()


def test_search_answers_each_line_of_stdin(run, folder):
    out = run("search", folder(DISPUTE), "-", "--json", stdin="Bram\n\nxylophone\n").out
    assert [len(json.loads(line)) for line in out.splitlines()] == [2, 0, 0]


def test_context_consider_and_manifest(ask, run, folder):
    root = folder(DISPUTE)
    found = ask("context", root, "Does Bram like night shifts?", "--budget", 200)
    assert "Disputed" in found["text"]
    assert (0 < found["tokens"] <= 200, len(found["memories"])) == (True, 2)
    assert not (root / ".garden").exists()
    assert_refused(run("context", root, "Bram", "--synthesise"), "language model")

    def consider(**fragment):
        return json.loads(run("consider", root, "--json", "--now", iso(NOW), stdin=json.dumps(fragment)).out)

    assert not consider(response="Thanks!")["kept"]
    kept = consider(response="Odile's daughter was born this morning.", valence=1, desires=[], speaker=None)
    assert (kept["kept"], bool(kept["reasons"])) == (True, True)
    assert_refused(run("consider", root, stdin="{"), "JSON")
    assert ask("manifest", root)["sessions"]["2026-09-01"]["authored_count"] == 1
    assert ask("status", root)["authoring"]["types"] == {"exchange": 1}
    for command in (["status", root], ["manifest", root], ["show", root, kept["id"]]):
        assert "strongly felt" in run(*command).out


def test_review_resolve_and_undo(ask, run, folder):
    root = folder(DISPUTE)
    before = contents(root)
    (item,) = ask("review", root)
    assert item["kind"] == "contradiction"
    assert_refused(run("resolve", root, item["id"], "--keep", "other"), "not in this item")
    assert_refused(run("resolve", root, item["id"]), "--keep")
    assert ask("resolve", root, item["id"], "--keep", item["suggested"])["files"][0]["file"] == "MEMORY.md"
    assert (root / "MEMORY.md").read_text() == "- 2026-08-27: Bram dislikes night shifts.\n"
    assert ask("review", root) == []
    assert "Bram likes" in ask("list", root, "--retired")[0]["text"]
    ask("undo", root)
    assert contents(root) == before
    assert_refused(run("undo", root), "nothing to undo")


def test_a_reflection_is_partly_accepted_and_undone(ask, demo):
    before = contents(demo)
    chosen = next(p for p in ask("reflect", demo)["proposals"] if p["kind"] == "merge")
    applied = ask("reflect", demo, "--accept", chosen["id"])
    assert [p["id"] for p in applied["proposals"] if p["applied"]] == [chosen["id"]]
    assert contents(demo) != before
    ask("undo", demo)
    assert contents(demo) == before


def test_a_new_garden_is_curated(ask, run, tmp_path):
    root = Path(ask("init", tmp_path / "new")["path"])
    assert ask("status", root)["format"] == "native"
    (gate,) = ask("add", root, "Ines oiled the gate.", "--entity", "ines", "--tags", "gate, oil")["memories"]
    (kettle,) = ask("add", root, "The kettle broke.")["memories"]
    for command in (
        ["edit", gate, "Ines painted the gate."],
        ["pin", gate],
        ["verify", gate],
        ["link", gate, kettle],
    ):
        ask(command[0], root, *command[1:])
    ask("trust", root, "Ines", 0.95)
    shown = ask("show", root, gate)
    assert (shown["text"], shown["pinned"], shown["trust"]) == ("Ines painted the gate.", True, 0.95)
    assert [echo["id"] for echo in shown["echoes"]] == [kettle]
    assert [m["id"] for m in ask("search", root, "gate kettle", "--entity", "ines")] == [gate]
    for command, count in (("retire", 1), ("restore", 2), ("retire", 1)):
        ask(command, root, kettle)
        assert ask("status", root)["memories"] == count
    assert run("purge", root, kettle, stdin="n\n").status
    assert "kettle broke" in run("export", root).out
    ask("purge", root, kettle, "--yes")
    assert "kettle broke" not in run("export", root).out
    assert not ask("status", root)["crowded"]
    (root / ".garden" / "config.toml").write_text("[reflection]\nactive_limit = 1\n")
    assert "garden reflect" in run("status", root).out
    assert_refused(run("init", root), "not empty")
    assert_refused(run("demo", root), "not empty")


def test_a_near_miss_changes_nothing(run, folder):
    root = folder(
        {
            f"hedge-{side}.md": f"---\nname: {side}\ndescription: d\n---\nTrim it.\n"
            for side in ("east", "west")
        }
    )
    before = contents(root)
    assert_refused(run("retire", root, "hedge-north"), "No memory")
    assert_refused(run("retire", root, "hedge"), "hedge-east or hedge-west")
    assert contents(root) == before


def test_the_index_is_repaired_only_when_asked(ask, folder):
    root = folder(
        {
            "MEMORY.md": "- [Bees](bees.md)\n- [Compost](compost.md)\n",
            "bees.md": "Bees.",
            "frost.md": "Frost.",
        }
    )
    ask("repair", root)
    status = ask("status", root)
    assert (status["dead_pointers"], status["unlisted"]) == (["compost.md"], ["frost.md"])
    ask("repair", root, "--apply")
    status = ask("status", root)
    assert status["dead_pointers"] == status["unlisted"] == []


def test_each_demo_is_fresh_and_dated_from_today(ask):
    first, second = (Path(ask("demo")["path"]) for _ in range(2))
    assert first != second
    assert max(path.name for path in (first / "memory").iterdir()) == "2026-09-01.md"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("[decay]\nrat = 1\n", ["decay.rat does not exist", "decay.rate"]),
        ("[decay]\nrate = 'fast'\n", ["decay.rate", "float"]),
        ("[decay]\nrate = nan\n", ["decay.rate"]),
        ("[resonance]\nhumming = 0.9\n", ["must rise"]),
        ("[decay\n", ["not valid TOML", "line 1"]),
        ("[models]\nencoder = 'a/b'\n", ["your own config folder"]),
    ],
)
def test_a_wrong_setting_is_named(run, folder, settings, words):
    assert_refused(run("list", folder({".garden/config.toml": settings})), "config.toml", *words)


def test_wrong_arguments_are_named(run, folder, tmp_path):
    root = folder(DISPUTE)
    assert_refused(run("list", tmp_path / "gone"), "does not exist")
    assert_refused(run(tmp_path / "gone"), "does not exist")
    assert_refused(run("list", root / "MEMORY.md"), "is a file")
    assert_refused(run("list", root, "--now", "soon"), "soon")
    assert_refused(run("list", root, "--format", "excel"), "openclaw")
    assert_refused(run("trust", root, "Bram", "1.5"), "0 to 1")
    assert_refused(run("trust", root, "Bram", "nan"), "0 to 1")
    assert_refused(run("lsit", root), "Did you mean list")
    assert_refused(run(root), "needs a terminal")


def test_an_empty_folder_says_what_to_do(ask, run, folder):
    assert (
        ask("list", folder({})) == ask("review", folder({})) == ask("reflect", folder({}))["proposals"] == []
    )
    assert "garden add" in run("status", folder({})).out


def test_a_read_only_folder_opens_but_does_not_change(ask, run, folder):
    root = folder(DISPUTE)
    root.chmod(0o555)
    assert len(ask("list", root)) == 2
    assert_refused(run("trust", root, "Bram", 0.9), "read-only")
    assert [path.name for path in root.iterdir()] == ["MEMORY.md"]


def test_a_broken_file_is_reported_and_the_rest_are_read(ask, run, folder):
    root = folder(DISPUTE | {"photo.md": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe"})
    status = ask("status", root)
    assert (status["memories"], [problem["file"] for problem in status["problems"]]) == (2, ["photo.md"])
    assert "photo.md" in run("list", root).err


def test_without_models_browsing_works_and_review_says_why_it_cannot(ask, run, folder, no_models):
    root = folder(DISPUTE)
    assert [(m["class"], m["partial"]) for m in ask("list", root)] == [(None, True)] * 2
    assert len(ask("search", root, "dislikes")) == 1
    assert "unavailable" in run("status", root).err
    assert_refused(run("review", root), "unavailable")
    assert_refused(run("reflect", root), "unavailable")


def test_escape_codes_and_secrets_never_reach_the_terminal(ask, run, folder):
    root = folder({"a\x1b[2J.md": "- [/x] \x1b]0;title\x07 key sk-test-00000000000000000000000000000000\n"})
    (memory,) = ask("list", root, "--no-wait")
    for command in (
        ["list"],
        ["show", memory["id"]],
        ["search", "key"],
        ["retire", memory["id"]],
        ["history"],
    ):
        out = run(command[0], root, *command[1:]).out
        assert "[/x] ␛]0;title␇" in out
        assert not re.search("[\x1b\x07]|sk-test-0", out)


def test_no_line_of_a_private_key_shows_in_a_diff(ask, run, folder):
    key = "-----BEGIN RSA PRIVATE KEY-----\n  b3BlbnNzaC1r\n  ZXktdjEAAAAA\n  -----END RSA PRIVATE KEY-----"
    root = folder({"MEMORY.md": f"- Deploy key:\n  {key}\n"})
    (memory,) = ask("list", root, "--no-wait")
    for text in (f"{memory['text']} (rotate in May)", memory["text"].replace(":\n", ": ")):
        out = run("edit", root, memory["id"], text, "--preview").out
        assert "MEMORY.md" in out
        assert not re.search("b3Blbn|ZXktdj", out)


def test_nesting_that_the_parser_cannot_follow_is_reported(ask, folder):
    deep = "".join(f"{'  ' * depth}- level\n" for depth in range(60))
    status = ask("status", folder({"deep.md": f"{deep}\nAfterwards.\n", "flat.md": "Fine."}), "--no-wait")
    assert (status["memories"], [problem["file"] for problem in status["problems"]]) == (1, ["deep.md"])


def test_a_damaged_ledger_does_not_stop_an_export(ask, folder):
    exported = ask("export", folder(DISPUTE | {".garden/ledger.db": "not a database" * 100}))
    assert (len(exported["memories"]), exported["problems"][0]["file"]) == (2, ".garden/ledger.db")


def test_the_installed_command_starts_without_the_engine():
    script = "import sys, garden_app.cli.commands;"
    script += " sys.exit(any(name in sys.modules for name in ('numpy', 'textual')))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
    assert subprocess.check_output([Path(sys.executable).with_name("garden"), "--version"]).startswith(
        b"garden 0"
    )


def test_every_command_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text("utf-8")
    assert [name for name in commands.cli.commands if not re.search(rf"`(garden )?{name}\b", manual)] == []


def test_long_work_shows_progress_on_a_terminal_and_leaves_no_trace(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("garden_app.cli.shell._QUICK_SECONDS", 0)
    seen = ""
    with pytest.raises(KeyboardInterrupt), ProgressLine() as progress:
        progress("Reading", 5, 10)
        while "Reading 5 of 10" not in seen:
            time.sleep(0.05)
            seen += capsys.readouterr().err
        raise KeyboardInterrupt
    assert capsys.readouterr().err.endswith("\r\x1b[K")


@pytest.mark.parametrize("command", ["init", "demo"])
def test_a_url_never_becomes_a_folder(run, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(command, "postgresql://ash:hush@localhost/gardens")
    assert result.status == 1
    assert "hush" not in result.out + result.err
    assert not list(tmp_path.iterdir())


def test_the_hook_never_blocks_a_prompt_whatever_comes_before_it():
    done = subprocess.run([GARDEN, "--json", "--wrong", "hook", "nowhere"], input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
