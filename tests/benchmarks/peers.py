"""The two peers, each from PyPI in an environment of its own, kept in the user's cache between runs."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import platformdirs
from huggingface_hub import hf_hub_download

from folders import QUERIES, plant
from processes import run

HOME = platformdirs.user_cache_path("memory-garden-bench")
PALACE_NOTES = 2_000
_REQUIREMENTS = {
    "meaningful-memory": ["meaningful-memory==0.4.1"],
    "mempalace": ["mempalace==3.11.0", "tokenizers<1"],
}
_ENCODER_FILES = (
    "config.json onnx/model.onnx special_tokens_map.json tokenizer_config.json tokenizer.json vocab.txt"
)
_SHORTEST_NOTE = 50
"""MemPalace skips anything shorter."""
_FEW, _MORE = 10, 110


def notes(sentences):
    return [sentence for sentence in sentences if len(sentence) >= _SHORTEST_NOTE][:PALACE_NOTES]


def meaningful_memory(root):
    """The seconds in which it scores a native folder and reflects on it. It changes the folder."""
    return run(_installed("meaningful-memory") / "python", _script("meaningful"), root).seconds


def palace_rate(sentences):
    """Notes a second, without its start: the difference between a small and a larger first indexing."""
    seconds = {}
    for count in (1, _FEW, _MORE):  # the first only fills the system's caches
        with tempfile.TemporaryDirectory() as scratch:
            seconds[count] = _mine(notes(sentences)[:count], Path(scratch))
    return (_MORE - _FEW) / (seconds[_MORE] - seconds[_FEW])


def palace(sentences):
    """A palace of these notes. Building it takes minutes, once."""
    folder, wanted = HOME / "palace", "\n".join(notes(sentences))
    record = folder / "notes.txt"
    if not record.exists() or record.read_text("utf-8") != wanted:
        shutil.rmtree(folder, ignore_errors=True)
        _mine(notes(sentences), folder)
        record.write_text(wanted, "utf-8")
    return folder / "palace"


def palace_search(path):
    """The median seconds of a search in a process that has searched before."""
    found = json.loads(_mempalace("python", _script("palace"), path, *QUERIES).output.splitlines()[-1])
    return median(found)


def palace_command(path):
    return median(_mempalace("mempalace", "--palace", path, "search", q).seconds for q in QUERIES[:3])


def _mine(texts, folder):
    plant(folder / "notes", {f"note-{n}.md": f"{text}\n" for n, text in enumerate(texts)})
    return _mempalace("mempalace", "--palace", folder / "palace", "mine", folder / "notes").seconds


def _mempalace(program, *arguments):
    """With a home of its own, which has the encoder that it would download."""
    home = HOME / "mempalace-home"
    encoder = home / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
    encoder.mkdir(parents=True, exist_ok=True)
    for name in _ENCODER_FILES.split():
        if not (file := encoder / Path(name).name).exists():
            file.symlink_to(hf_hub_download("Xenova/all-MiniLM-L6-v2", name))
    return run(_installed("mempalace") / program, *arguments, HOME=home, XDG_CONFIG_HOME=home / ".config")


def _installed(peer):
    """Its environment's folder of programs."""
    environment, wanted = HOME / "peers" / peer, " ".join(_REQUIREMENTS[peer])
    record = environment / "installed"
    if not record.exists() or record.read_text() != wanted:
        run(sys.executable, "-m", "venv", environment)
        run(environment / "bin/pip", "install", "--quiet", *_REQUIREMENTS[peer])
        record.write_text(wanted)
    return environment / "bin"


def _script(name):
    return Path(__file__).with_name(f"peer_{name}.py")
