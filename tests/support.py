"""What several test modules share."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from garden_core.clock import iso, parse_time
from garden_core.garden import Garden

FORMS = Path(__file__).parent / "forms"
GARDEN = str(Path(sys.executable).with_name("garden"))
NOW = parse_time("2026-09-01T12:00:00Z")


def write_files(root, files):
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def contents(root):
    """Every file and folder with its bytes, apart from the garden's own state."""
    paths = (path for path in root.rglob("*") if ".garden" not in path.parts)
    return {path.relative_to(root).as_posix(): path.is_file() and path.read_bytes() for path in paths}


def copy_form(name, tmp_path):
    return Path(shutil.copytree(FORMS / name, tmp_path / name))


def opened(root, now=NOW, **options):
    return Garden(root, clock=lambda: now, **options)


def hook(root, prompt, *options, now=NOW):
    """What the prompt hook prints, from a process of its own."""
    command = [GARDEN, "hook", str(root), "--timeout=120", f"--now={iso(now)}", *options]
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt})
    done = subprocess.run(command, input=event, capture_output=True, encoding="utf-8", check=True)
    assert not done.stderr
    return done.stdout


def saying(garden, words, *, retired=False):
    """The one memory that holds these words."""
    corpus = garden.snapshot.corpus
    [memory] = [m for m in (corpus.retired if retired else corpus.memories) if words in m.text]
    return memory


def texts(garden):
    return [memory.text for memory in garden.snapshot.memories]


def row_of(snapshot, words):
    return next(row for row, memory in enumerate(snapshot.memories) if words in memory.text)
