"""The manifest in a few words, for the command line and the app alike."""

from typing import Any

from garden_core.prose import counted


def types_line(manifest: dict[str, Any]) -> str:
    return ", ".join(f"{type} ×{count:,}" for type, count in manifest["types"].items())


def peaks_line(manifest: dict[str, Any]) -> str:
    return f"{counted(len(manifest['peaks']), 'peak')} today"


def motif_line(session: dict[str, Any]) -> str:
    counts = session.get("motif_frequency")
    pairs = counts.items() if isinstance(counts, dict) else ()
    return ", ".join(motif if count == 1 else f"{motif} ×{count}" for motif, count in pairs)
