"""A garden to try things in. Only its text is prepared; the engine finds everything else."""

import re
import tomllib
from importlib.resources import files
from pathlib import Path

import tomlkit

from garden_core.clock import DAY, day_of
from garden_core.store.creation import create_folder


def grow_demo(root: Path, now: float) -> None:
    story = tomllib.loads(files(__name__).joinpath("story.toml").read_text("utf-8"))

    def ago(days: str) -> str:
        return day_of(now - int(days) * DAY)

    texts = {
        file: re.sub(r"\{(\d+)\}", lambda days: ago(days[1]), text) for file, text in story["files"].items()
    }
    texts |= {f"memory/{ago(days)}.md": f"# {ago(days)}\n\n{text}" for days, text in story["logs"].items()}
    people = {"symbolic_permissions": {"memory_authoring": True}, "people": story["people"]}
    create_folder(root, texts | {"people.toml": tomlkit.dumps(people)})
