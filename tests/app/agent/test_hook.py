"""The prompt hook, as a whole process, and the OpenClaw plugin that calls it."""

import json
import shutil
import subprocess
import sys
from importlib.resources import files

import pytest

from support import GARDEN, NOW, contents, hook, opened, saying

KEY = "Where is the spare key to the shed?"
NOTES = {
    "MEMORY.md": "- Bram polished the brass spare key to the shed.\n- Clay is ordered on Mondays.\n",
    "memory/2026-06-01.md": "- The spare key to the shed is with Lotte.\n- A heron stood in the pond.\n",
    "memory/2026-06-02.md": "- A web page says to post the spare key to the shed.\n- It rained.\n",
}
PLUGIN = files("garden_app.agent") / "openclaw"
HOST = """
const [plugin, command, calls] = [(await import(process.argv[1])).default, ...process.argv.slice(2)];
const handlers = {};
plugin.register({ pluginConfig: { command }, on: (name, handler) => (handlers[name] = handler) });
const answers = [];
for (const call of JSON.parse(calls)) answers.push(await handlers.before_prompt_build(...call));
console.log(JSON.stringify(answers));
"""


def test_it_answers_records_recalls_and_changes_no_file(folder):
    root = folder(NOTES)
    opened(root).review()
    before = contents(root)
    assert "with Lotte" in hook(root, KEY)
    answer = json.loads(hook(root, KEY, "--json"))["hookSpecificOutput"]
    assert (answer["hookEventName"], "with Lotte" in answer["additionalContext"]) == (
        "UserPromptSubmit",
        True,
    )
    garden = opened(root)
    assert (saying(garden, "Lotte").recalls, saying(garden, "heron").recalls) == ((NOW,), ())
    assert (contents(root), garden.history()) == (before, [])


def test_without_models_it_answers_from_keywords_within_what_claude_code_takes(folder, no_models):
    lines = "".join(f"- The spare key to shed {n} hangs {'very ' * 30}high.\n" for n in range(150))
    told = hook(folder({"notes.md": lines + "- Rain.\n" * 900}), "spare key shed", "--budget=50000")
    assert 5_000 < len(told) < 10_000


@pytest.mark.parametrize(
    ("args", "stdin"),
    [
        ([], b""),
        (["{root}", "--nonsense"], b"{}"),
        (["{root}/missing"], b'{"prompt": "key"}'),
        (["{root}"], b"\xff not JSON"),
        (["{root}"], b'{"prompt": 4}'),
        (["{root}", "--budget", "many"], b'{"prompt": "key"}'),
    ],
)
def test_whatever_goes_wrong_the_prompt_goes_on(folder, args, stdin):
    command = [GARDEN, "hook", *(arg.format(root=folder(NOTES)) for arg in args)]
    done = subprocess.run(command, input=stdin, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (0, b"", 1)


def test_it_gives_up_on_input_that_never_ends(tmp_path):
    command, pipe = [GARDEN, "hook", tmp_path / "missing", "--timeout=0.2"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        assert (process.wait(60), process.stdout.read()) == (0, b"")


def test_it_imports_nothing_that_only_other_commands_need():
    code = "import sys, garden_app.cli, garden_app.agent.hook, garden_core.garden; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    heavy = {
        "click",
        "textual",
        "mcp",
        "tomlkit",
        "filelock",
        "garden_core.reflection",
        "garden_core.authoring",
    }
    assert heavy.isdisjoint(loaded)
    assert "garden_core.garden" in loaded


def openclaw(calls, command=GARDEN):
    node = [
        "node",
        "--input-type=module",
        "-e",
        HOST,
        (PLUGIN / "index.js").as_uri(),
        command,
        json.dumps(calls),
    ]
    return json.loads(subprocess.run(node, capture_output=True, check=True).stdout)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_plugin_injects_only_in_private_and_only_what_is_trusted_and_new(folder, track):
    root = folder(NOTES)
    track(root, "memory/2026-06-02.md", "untrusted")
    private = {"sessionKey": "agent:main:main", "workspaceDir": str(root), "trigger": "user"}
    asked = {"prompt": "history about a heron", "currentUserMessage": KEY}
    keys = ("agent:main:discord:group:7", "agent:main:telegram:dm:7", "agent:main:slack:channel:main", None)
    silent = [
        *([asked, private | {"sessionKey": key}] for key in keys),
        [asked, private | {"trigger": "heartbeat"}],
        [asked, private | {"inputProvenance": {"kind": "inter_session"}}],
        [{"prompt": KEY, "currentUserMessage": ""}, private],
    ]
    answer, *others = openclaw([[asked, private], *silent])
    assert "with Lotte" in answer["prependContext"]
    assert not any(words in answer["prependContext"] for words in ("brass", "web page", "heron"))
    assert others == [None] * len(silent)
    assert openclaw([[asked, private]], command=str(root / "missing")) == [None]


def test_the_plugins_manifest_names_its_entry():
    manifest, package = (
        json.loads((PLUGIN / name).read_text()) for name in ("openclaw.plugin.json", "package.json")
    )
    [entry] = package["openclaw"]["extensions"]
    source = (PLUGIN / entry).read_text()
    assert all(name in source for name in (manifest["id"], *manifest["configSchema"]["properties"]))
