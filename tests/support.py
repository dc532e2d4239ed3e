"""What several test modules share."""

from pathlib import Path

from garden_core.clock import parse_time

FORMS = Path(__file__).parent / "forms"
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
