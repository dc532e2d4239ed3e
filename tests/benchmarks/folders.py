"""Memory folders of any size, a year long, from a list of sentences."""

import json
import shutil
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from garden_core.clock import DAY, day_of, iso

PEOPLE = {"Ines": 0.9, "Tomas": 0.6, "Odile": 0.3}
NEEDLE = "A xylograph of quillwort hangs in the shed."
"""In the middle of every garden, to tell when a search has answered."""
QUERIES = (
    "What music do I like?",
    "Which pets live in the house?",
    "Who is playing the guitar?",
    "Where did I go to school?",
    "What is my favourite food?",
    "a child jumping into water",
    "What do my parents do for a living?",
    "Which city is the capital?",
    "sports that I play at the weekend",
    "Who wrote the book?",
    "What car do I drive?",
    "someone is slicing vegetables",
    "Am I married?",
    "Which languages are spoken there?",
    "things that I am afraid of",
)
_DAYS = 365


@dataclass(frozen=True)
class Plot:
    """One garden on disk."""

    root: Path
    layout: str
    size: int

    def __str__(self):
        return f"{self.size:,} in {self.layout}"

    def write(self, text):
        """Add a memory as an agent would, and return its file."""
        now, id = time.time(), f"new-{time.time_ns()}"
        file, written = {
            "files": (f"active/{id}.md", _note(id, now, "Ines", text)),
            "logs": (f"memory/{day_of(now)}.md", f"- {text}\n"),
            "toml": ("memory_log_v2.toml", _table(id, now, "Ines", text)),
        }[self.layout]
        with (self.root / file).open("a", encoding="utf-8") as opened:
            opened.write(written)
        return file


def grow(root, layout, sentences, today):
    texts = list(sentences)
    texts[len(texts) // 2] = NEEDLE
    times = [today - _DAYS * DAY * (1 - n / len(texts)) for n in range(len(texts))]
    speakers = [list(PEOPLE)[int(at // DAY) % len(PEOPLE)] for at in times]
    memories = [(f"m{n:06}", *fields) for n, fields in enumerate(zip(times, speakers, texts, strict=True))]
    people = "".join(f"[people.{name}]\ntrust = {trust}\n" for name, trust in PEOPLE.items())
    plant(root, LAYOUTS[layout](memories) | {"people.toml": people})
    return Plot(root, layout, len(texts))


def one_log(root, lines, today):
    plant(root, {f"memory/{day_of(today)}.md": "".join(f"- {line}\n" for line in lines)})
    return Plot(root, "logs", len(lines))


def plant(root, files):
    """Make a folder hold exactly these texts. A file that is right stays untouched, so its cache holds."""
    shutil.rmtree(root / ".garden", ignore_errors=True)
    present = {path.relative_to(root).as_posix(): path for path in root.rglob("*") if path.is_file()}
    for name in present.keys() - files.keys():
        present[name].unlink()
    for folder in {name.rpartition("/")[0] for name in files}:
        (root / folder).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        if name not in present or present[name].read_bytes() != text.encode():
            (root / name).write_bytes(text.encode())


def _files(memories):
    notes = {f"active/{memory[0]}.md": _note(*memory) for memory in memories}
    entry = {"sector": "episodic", "weight": 0.0, "salience": 1.0, "state": "active"}
    index = {id: entry | {"file": f"active/{id}.md"} for id, *_ in memories}
    return notes | {"index.json": json.dumps(index, indent=2)}


def _logs(memories):
    days = defaultdict(list)
    for _, at, speaker, text in memories:
        days[day_of(at), speaker].append(f"- {text}\n")
    return {
        f"memory/{day}.md": f"---\nspeaker: {who}\n---\n\n" + "".join(own) for (day, who), own in days.items()
    }


def _toml(memories):
    return {"memory_log_v2.toml": "".join(_table(*memory) for memory in memories)}


def _note(id, at, speaker, text):
    fields = f"id: {id}\nsector: episodic\ncreated_at: {at}\nlast_accessed: {at}\naccess_count: 0\n"
    return f"---\n{fields}salience: 1.0000\nspeaker: {speaker}\n---\n\n{text}\n"


def _table(id, at, speaker, text):
    fields = {"id": id, "timestamp": iso(at), "type": "memory", "speaker": speaker, "content": text}
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return f"[[memories]]\n{''.join(lines)}\n"


LAYOUTS = {"logs": _logs, "files": _files, "toml": _toml}
