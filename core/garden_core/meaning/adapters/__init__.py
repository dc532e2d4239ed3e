"""Low-rank changes that teach an NLI model what the garden calls a conflict. `training/` fits them."""

from functools import cache
from hashlib import blake2b
from pathlib import Path


@cache
def adapter_of(model: str) -> Path | None:
    by_model = {path.stem.replace("--", "/"): path for path in Path(__file__).parent.glob("*.npz")}
    return by_model.get(model)


def edition_of(model: str) -> str:
    """Changes with the adapter, so that neither the cache nor a running worker answers for an older one."""
    path = adapter_of(model)
    return _digest(path, path.stat().st_mtime_ns) if path else ""


@cache
def _digest(path: Path, modified: int) -> str:
    return blake2b(path.read_bytes(), digest_size=6).hexdigest()
