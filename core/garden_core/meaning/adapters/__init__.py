"""Low-rank changes that teach an NLI model what the garden calls a conflict. `training/` fits them."""

from functools import cache
from hashlib import blake2b
from pathlib import Path

import numpy as np

from garden_core.arrays import Floats


@cache
def adapter_of(model: str) -> Path | None:
    by_model = {path.stem.replace("--", "/"): path for path in Path(__file__).parent.glob("*.npz")}
    return by_model.get(model)


def factors_of(model: str) -> dict[str, Floats]:
    """For each layer, the two factors of its change: the one for its outputs above the one for its inputs."""
    return _factors(str(adapter_of(model)), edition_of(model))


def edition_of(model: str) -> str:
    """Changes with the adapter, so that neither the cache nor a running worker answers for an older one."""
    path = adapter_of(model)
    return _digest(path, path.stat().st_mtime_ns) if path else ""


@cache
def _factors(path: str, edition: str) -> dict[str, Floats]:
    with np.load(path) as adapter:
        return dict(adapter)


@cache
def _digest(path: Path, modified: int) -> str:
    return blake2b(path.read_bytes(), digest_size=6).hexdigest()
