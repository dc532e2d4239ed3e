"""Each way to answer a review item, as a plan. No answer to a pair leaves neither."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations

from garden_core.clock import iso
from garden_core.errors import GardenError
from garden_core.memory import Memory
from garden_core.plan import Add, Mark, Plan, Retire, Rewrite, Step
from garden_core.prose import counted, has_words, quoted, supersede, undated, unix_line_ends, unmask
from garden_core.review.findings import Claim
from garden_core.review.queue import Item, question_key

_BARE_MARKER = re.compile(r"\s*(?:[-*+>]|\d+[.)])?\s*(?:\[[ xX]\])?\s*")


def keep(item: Item, side: int, now: float) -> Plan:
    """Keep one side and retire the others. Keeping a stale memory verifies it."""
    kept = item.sides[side][0]
    others = [claim for index, claims in enumerate(item.sides) if index != side for claim in claims]
    if item.kind == "stale":
        return Plan(f"Verify {_quote(kept.text)}", (Mark("verify", kept.memory),))
    if item.kind == "duplicate":
        return Plan(f"Merge copies of {_quote(kept.text)}", tuple(merge(kept.memory, others)))
    steps = _replace_claims(dict.fromkeys(others, ""), kept.text, now)
    return Plan(f"Keep {_quote(kept.text)}", (*steps, Mark("verify", kept.memory)))


def keep_all(item: Item) -> Plan:
    """They are not asked about again until one of the texts changes."""
    if item.kind == "stale":
        raise GardenError("A stale item has one memory. Keep it to verify it, or rewrite or retire it.")
    keys = {item.id}
    if item.kind == "contradiction":
        keys |= {question_key(item.kind, (a[0], b[0])) for a, b in combinations(item.sides, 2)}
    summary = f"Keep both {_quote(item.sides[0][0].text)} and {_quote(item.sides[1][0].text)}"
    return Plan(summary, tuple(Mark("verdict", value=key) for key in sorted(keys)))


def rewrite(item: Item, text: str, now: float) -> Plan:
    """Say it once, in place of a claim that is not in a log; if all are, as a new memory."""
    text = unix_line_ends(text).strip()
    if not has_words(text):
        raise GardenError("The new text is empty. Give the statement that should stand.")
    claims = [*item.sides[item.suggested], *(claim for side in item.sides for claim in side)]
    text = unmask(text, claims[0].text)
    summary = f"Rewrite as {_quote(text)}"
    if item.kind == "contradiction":
        if text in (wordings := [side[0].text for side in item.sides]):
            return keep(item, wordings.index(text), now)
        home = next((claim for claim in claims if not claim.memory.history), None)
        changes = {claim: text if claim == home else "" for claim in claims}
        added = () if home else (Add(text, now),)
        verified = (Mark("verify", home.memory),) if home else ()
        return Plan(summary, (*_replace_claims(changes, text, now), *added, *verified))
    others = [claim for claim in dict.fromkeys(claims) if claim != claims[0]]
    return Plan(
        summary, (Rewrite(item.keeper, text), *merge(item.keeper, others), Mark("verify", item.keeper))
    )


def merge_exact(queue: Iterable[Item], now: float) -> Plan:
    """Every group of exact copies, in one step."""
    plans = [keep(item, item.suggested, now) for item in queue if item.exact]
    if not plans:
        raise GardenError("There are no exact copies to merge.")
    return Plan.joined(f"Merge {counted(len(plans), 'group')} of exact copies", plans)


def retire(item: Item) -> Plan:
    if item.kind != "stale":
        raise GardenError(f"Retiring all of a {item.kind} would lose the fact. Choose the one to keep.")
    return Plan(f"Retire {_quote(item.keeper.text)}", (Retire(item.keeper),))


def _quote(text: str) -> str:
    return quoted(text, 60)


def merge(anchor: Memory, copies: Iterable[Claim]) -> Iterator[Step]:
    """The anchor inherits what the copies carried."""
    inherited: dict[Mark, None] = {}
    for copy in (claim.memory for claim in copies):
        yield Retire(copy)
        marks = [Mark("tag", anchor, tag) for tag in copy.tags if tag not in anchor.tags]
        marks += [Mark("link", anchor, link) for link in copy.links if link not in anchor.links]
        marks += [Mark("recall", anchor, iso(time)) for time in copy.recalls]
        marks += [Mark("pin", anchor)] * copy.pinned + [Mark("formative", anchor)] * copy.formative
        inherited |= dict.fromkeys(marks)
    yield from inherited


def _replace_claims(changes: dict[Claim, str], standing: str, now: float) -> Iterator[Step]:
    """Give each claim its new text; "" drops it, which in a log means striking it through."""
    by_memory = defaultdict(list)
    for claim in changes:
        by_memory[claim.memory].append(claim)
    for memory, claims in by_memory.items():
        text = memory.text
        for claim in sorted(claims, key=lambda claim: -claim.start):
            new = supersede(claim.text, standing, now) if memory.history else changes[claim]
            if not new and claim.whole:
                text = ""
                break
            text = text[: claim.start] + new + text[claim.end :] if new else _cut(text, claim)
        yield Mark("superseded", memory)
        yield Rewrite(memory, text) if has_words(undated(text)) else Retire(memory)


def _cut(text: str, claim: Claim) -> str:
    """Drop a claim, and its line too if only a list marker would be left."""
    above, newline, before = text[: claim.start].rpartition("\n")
    after, line_end, below = text[claim.end :].partition("\n")
    if not _BARE_MARKER.fullmatch(before + after):
        return f"{above}{newline}{(before + after.lstrip()).rstrip()}{line_end}{below}"
    if not above.rpartition("\n")[2].strip():
        below = below.removeprefix("\n")
    if not newline and claim.memory.unit == "block":
        # The first nested item moves up behind the block's own marker.
        below = re.sub(r"^\s*[-*+] ", "", below)
    return f"{above}{newline}{below}".strip("\n")
