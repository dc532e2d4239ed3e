"""Make a new memory folder. Nothing that exists is ever written over."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from garden_core.errors import GardenError
from garden_core.formats.native import INDEX, PLACES


def create_folder(root: Path, texts: Mapping[str, str], folders: Sequence[str] = ()) -> None:
    try:
        if root.exists() and any(entry.name != ".git" for entry in root.iterdir()):
            raise GardenError(f"{root} is not empty. Choose a new folder, or open this one as it is.")
        for folder in (*map(Path, folders), *(Path(file).parent for file in texts)):
            (root / folder).mkdir(parents=True, exist_ok=True)
        for file, text in texts.items():
            (root / file).write_text(text, "utf-8")
    except OSError as error:
        raise GardenError(f"{root} cannot be made: {error.strerror}. Choose another place.") from error


def create_garden(root: Path) -> None:
    """An empty garden in the native layout."""
    create_folder(root, {INDEX: "{}\n"}, PLACES)
