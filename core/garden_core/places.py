"""Where the garden keeps what is not a memory."""

import os
from pathlib import Path

import platformdirs

APP = "memory-garden"
STATE = ".garden"
"""The garden's own folder inside a memory folder."""


def cache_dir() -> Path:
    path = Path(os.environ.get("GARDEN_CACHE_DIR") or platformdirs.user_cache_dir(APP))
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def config_dir() -> Path:
    return Path(os.environ.get("GARDEN_CONFIG_DIR") or platformdirs.user_config_dir(APP))


def data_dir() -> Path:
    return Path(os.environ.get("GARDEN_DATA_DIR") or platformdirs.user_data_dir(APP))
