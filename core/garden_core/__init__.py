"""The Memory Garden engine: `Garden` opens a folder, and `score` and `rerank` work on plain texts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from garden_core.authoring.fragment import Fragment
    from garden_core.errors import GardenError
    from garden_core.garden import Garden
    from garden_core.scoring import Score, rerank, score

__all__ = ["Fragment", "Garden", "GardenError", "Score", "rerank", "score"]

# Imported on first use, so that the model worker and the command's help do not pay for the whole engine.
_HOMES = {"Fragment": "authoring.fragment", "Garden": "garden", "GardenError": "errors"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'scoring')}"), name)
