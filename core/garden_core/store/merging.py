"""Make one change to a text in which someone else has made another."""

import json
from collections import Counter
from collections.abc import Hashable
from typing import Any

from garden_core.formats.editing import bare, ending, json_like, newline, shared_runs
from garden_core.prose import has_words

Lines = list[str]
_ABSENT: Any = object()


class Clash(Exception):
    """Both changed the same thing."""


def merge(file: str, before: Lines, after: Lines, current: Lines) -> str:
    # Lines of JSON do not merge: commas belong to neighbours, and one line may hold many memories.
    if file.endswith((".json", ".jsonl")):
        try:
            sides = [json.loads("".join(side)) for side in (before, after, current)]
        except ValueError:
            sides = []
        if sides and all(isinstance(side, dict) and "observations" not in side for side in sides):
            return json_like("".join(current), _merge_values(*sides))
        merged = _merge_records(before, after, current)
    else:
        merged = _merge_lines(before, after, current)
    eol = newline(current)
    return "".join([line if ending(line) else line + eol for line in merged[:-1]] + merged[-1:])


def hunks(old: Lines, new: Lines) -> list[tuple[int, int, Lines]]:
    """Each run of old lines that differs, with the lines that take its place."""
    found, a, b = [], 0, 0
    for was, at, size in shared_runs(bare(old), bare(new)):
        if was > a or at > b:
            found.append((a, was, new[b:at]))
        a, b = was + size, at + size
    return found


def _merge_lines(before: Lines, after: Lines, current: Lines) -> Lines:
    runs = shared_runs(bare(before), bare(current))
    places = {was + step: at + step for was, at, size in runs for step in range(size)}
    merged = list(current)
    for start, end, new in reversed(hunks(before, after)):
        if any(line not in places and has_words(before[line]) for line in range(start, end)):
            raise Clash
        found = [places[line] for line in range(start, end) if line in places]
        for place in reversed(found):
            del merged[place]
        # Failing a line to replace, it goes after the nearest one above that is still there.
        above = (places[line] + 1 for line in range(start - 1, -1, -1) if line in places)
        at = found[0] if found else next(above, 0)
        merged[at:at] = new
    return merged


def _merge_records(*sides: Lines) -> Lines:
    before, after, current = map(_by_identity, sides)
    merged = []
    for key in current | after:
        old, new, now = (side.get(key, "") for side in (before, after, current))
        if old.strip() == new.strip():
            merged.append(now)
        elif now.strip() in (old.strip(), new.strip()):
            merged.append(new and new.rstrip("\r\n") + ending(now or new))
        elif old and new and now:
            merged.append(json_like(now, _merge_values(*map(json.loads, (old, new, now)))))
        else:
            raise Clash
    return list(filter(None, merged))


def _by_identity(lines: Lines) -> dict[Hashable, str]:
    """A record is known by its name, if it has one, and any other line by its text."""
    seen: Counter[str] = Counter()
    found: dict[Hashable, str] = {}
    for line in lines:
        try:
            name = f"name {json.loads(line)['name']}"
        except (ValueError, TypeError, KeyError):
            name = f"line {line.strip()}"
        seen[name] += 1
        found[name, seen[name]] = line
    return found


def _merge_values(before: Any, after: Any, current: Any) -> Any:
    if before == after:
        return current
    if current in (before, after) or after is _ABSENT:
        return after
    if all(isinstance(side, dict) for side in (before, after, current)):
        sides = {
            key: [side.get(key, _ABSENT) for side in (before, after, current)] for key in after | current
        }
        return {key: value for key in sides if (value := _merge_values(*sides[key])) is not _ABSENT}
    if all(isinstance(side, list) for side in (before, after, current)):
        items = ([json.dumps(item) for item in side] for side in (before, after, current))
        return [json.loads(item) for item in _merge_lines(*items)]
    raise Clash
