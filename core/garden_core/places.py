"""Where the garden keeps what is not a memory."""

import os
from pathlib import Path

import platformdirs

from garden_core.errors import GardenError
from garden_core.memory import digest

APP = "memory-garden"
STATE = ".garden"
"""The garden's own folder inside a memory folder."""


def real_path(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - pathlib raises for an unknown user


def existing_folder(path: str | os.PathLike[str]) -> Path:
    root = real_path(path)
    try:
        next(root.iterdir(), None)
    except FileNotFoundError:
        raise GardenError(
            f"{path} does not exist. Check the path, or make a garden there with `garden init`."
        ) from None
    except NotADirectoryError:
        raise GardenError(f"{path} is a file. Give the folder that holds it.") from None
    except OSError as error:
        raise GardenError(f"{path} cannot be opened: {error.strerror}. Check its permissions.") from error
    return root


def locate(root: Path, file: str) -> Path:
    """The real path of a file in the folder. Refuses one that a symlink or `..` takes outside."""
    path = os.path.realpath(os.path.join(root, file))  # noqa: PTH118 - pathlib is slow
    if not f"{path}{os.sep}".startswith(f"{str(root).rstrip(os.sep)}{os.sep}"):
        raise GardenError(f"{file} leads outside {root}. Replace the link with a real file or folder.")
    return Path(path)


def cache_dir() -> Path:
    path = Path(os.environ.get("GARDEN_CACHE_DIR") or platformdirs.user_cache_dir(APP))
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def garden_cache(root: Path) -> Path:
    """What is worked out from one folder. It holds that folder's text, so a purge empties it."""
    path = cache_dir() / "gardens" / digest(str(root))
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def config_dir() -> Path:
    return Path(os.environ.get("GARDEN_CONFIG_DIR") or platformdirs.user_config_dir(APP))


def data_dir() -> Path:
    return Path(os.environ.get("GARDEN_DATA_DIR") or platformdirs.user_data_dir(APP))
