"""The labelled lines of gate_lines.txt."""

from pathlib import Path

from garden_core.reflection import gate


def halves() -> tuple[list[tuple[str, int]], list[tuple[str, int]]]:
    """Lines with their kinds, dealt in turn: one to fit on, one to hold back."""
    lines, kind = [], 0
    for line in Path(__file__).with_name("gate_lines.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            kind = gate.KINDS.index(line.strip("[]"))
        elif line and not line.startswith("#"):
            lines.append((line, kind))
    return lines[::2], lines[1::2]
