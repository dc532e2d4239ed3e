"""The lines of the Context tab."""

from collections.abc import Sequence
from typing import Any

from textual.content import Content

from garden_app.agent.summary import motif_line, peaks_line, types_line
from garden_app.text import one_line, shown
from garden_app.tui import look
from garden_app.tui.look import ACCENT, BAD, COOL, FAINT, GOOD, MUTED, WARN, words
from garden_core.clock import iso
from garden_core.prose import counted, plain, undated
from garden_core.recall.candidates import Candidate
from garden_core.recall.context import Quote
from garden_core.recall.decisions import Decision
from garden_core.recall.fidelity import FIDELITIES
from garden_core.recall.opening import OpeningFile

_SOURCES = {
    "working": ("recent", ACCENT),
    "semantic": ("related", GOOD),
    "person": ("person", COOL),
    "motif": ("shared motif", GOOD),
    "historical": ("historical", WARN),
}
_FATES = {"kept": ("✓", GOOD), "pending": ("…", WARN), "gone": ("✓", FAINT), "declined": ("·", MUTED)}
_FIDELITIES = {"full": "in full"} | {name: f"excerpt ({name})" for name in FIDELITIES[1:]}
_LONGEST_ROW = 600
_DAYS_SHOWN = 3


def given_row(item: Quote | Candidate, width: int) -> Content:
    if isinstance(item, Candidate):
        return look.lines([words("already loaded", FAINT), words(_first_line(item.text), FAINT)])
    source, style = _SOURCES[item.candidate.source]
    about = words(one_line(f"{source} {item.candidate.person}"), style)
    about += words("  disputed" * bool(item.rivals), f"bold {BAD}")
    measure = words(f"{_FIDELITIES.get(item.fidelity, item.fidelity)} · {item.tokens:,} tokens", MUTED)
    return look.lines([look.ends(about, measure, width), words(_first_line(item.said))])


def as_read(quote: Quote) -> Content:
    return look.lines(words(line, WARN * line.startswith("  Disputed")) for line in quote.line.split("\n"))


def opening(files: Sequence[OpeningFile], width: int) -> Content:
    if not files:
        return words("No file. This agent learns of a memory only by asking.", MUTED)
    lines = []
    for each in files:
        lines.append(look.ends(words(one_line(each.file)), words(f"{each.tokens:,}", MUTED), width))
        if not each.trusted or each.gap:
            what = f"lines {each.gap.first_line}–{each.gap.last_line} cut" if each.gap else ""
            cut = words(f" {what if each.trusted else 'untrusted, so cut'}", WARN)
            lines.append(look.ends(cut, words(f"{each.cut_tokens:,}", WARN), width))
    return look.lines(lines)


def manifest(record: dict[str, Any], roomy: bool, width: int) -> Content:
    if not record["sessions"]:
        return words("Nothing authored yet.", MUTED)
    totals = f"{counted(record['authored'], 'memory')} · {counted(record['chains'], 'chain')}"
    lines = [words(totals) + words(f" · {peaks_line(record)}" * roomy)]
    lines += [look.fitted(words(one_line(types_line(record)), MUTED), width)] * (
        roomy and bool(record["types"])
    )
    for day, session in list(reversed(record["sessions"].items()))[: _DAYS_SHOWN if roomy else 1]:
        about = words(one_line(day[5:]) + " ", MUTED) + words(one_line(motif_line(session)), GOOD)
        lines.append(look.ends(about, words(one_line(str(session.get("authored_count", 0))), MUTED), width))
    for peak in record["peaks"] if roomy else ():
        lines.append(look.fitted(words("peak  ", ACCENT) + words(one_line(str(peak.get("preview")))), width))
    return look.lines(lines)


def decision_row(decision: Decision, width: int) -> Content:
    sign, style = _FATES[decision.fate]
    return words(f"{sign} ", f"bold {style}") + words(_preview(decision), "" if decision.kept else MUTED)


def reasons(decision: Decision) -> Content:
    authorship = decision.authorship
    facts = [iso(decision.at)[:16].replace("T", " "), authorship.type]
    facts += [f"{name} {value:.2f}" for name, value in authorship.signals.items() if value >= 0.01]
    said = [words(_preview(decision), "bold"), *(words(one_line(reason)) for reason in decision.reasons)]
    return look.lines([*said, words(one_line(" · ".join(facts)), MUTED)])


def _preview(decision: Decision) -> str:
    return one_line(decision.preview) or "(no longer shown)"


def _first_line(text: str) -> str:
    lines = plain(shown(undated(text))[:_LONGEST_ROW]).split("\n")
    return one_line(" · ".join(filter(str.strip, lines)))
