"""One memory: its text, and if there is room for it, why it scores as it does."""

from functools import partial

from textual.content import Content

from garden_app.text import one_line, span
from garden_app.tui import look
from garden_app.tui.look import COOL, GOOD, MUTED, lines, words
from garden_app.tui.widgets.panel import Panel
from garden_core.clock import DAY, day_of
from garden_core.prose import counted
from garden_core.significance.explanation import reaches, resonance_parts, weight_parts
from garden_core.snapshot import Snapshot

_ECHOES_SHOWN = 3


class MemoryCard(Panel):
    def show_memory(
        self, garden: Snapshot, row: int | None, *, explained: bool = False, tight: bool = True
    ) -> None:
        if row is None:
            self.label("")
            self.show(words("No memory is selected.", MUTED))
            return
        memory = garden.memories[row]
        self.label(look.caption(garden, row, glossed=True), look.whereabouts(memory, garden.speakers[row]))
        text = look.memory_text(memory)
        if tight:
            text = lines(line for line in text.split("\n") if line.plain.strip())
        if explained:
            self.show(lambda width: lines([text, Content(), explain(garden, row, width)]), memory.id)
        else:
            self.show(text, memory.id)


class WhyPanel(Panel):
    def show_memory(self, garden: Snapshot, row: int | None) -> None:
        self.show(Content() if row is None else partial(explain, garden, row))


def outlook(garden: Snapshot, row: int) -> str:
    """What time will do to it."""
    memory, settings, state = garden.memories[row], garden.corpus.settings.decay, garden.decay.state[row]
    if memory.pinned or memory.core:
        kind = "Pinned" if memory.pinned else "Core"
        return f"{kind}, so it does not fade." + " It is stale: verify it." * bool(garden.stale[row])
    moment = reaches(garden, row, settings.fading if state else settings.active)
    if moment is None:
        return "It will not fade in a lifetime."
    if moment <= garden.now:
        return f"A trace since {day_of(moment)}. Search still finds it."
    return (
        f"{'A trace' if state else 'Fading'} from {day_of(moment)}, in {span((moment - garden.now) / DAY)}."
    )


def explain(garden: Snapshot, row: int, width: int) -> Content:
    memory = garden.memories[row]

    def heading(name: str, value: float, style: str, remark: str) -> Content:
        title = Content.assemble(
            (f"{name:13}", "bold"),
            look.gauge(value, look.gauge_width(width), style),
            (f" {value:.2f}  ", "bold"),
        )
        return look.fitted(title + words(remark, MUTED), width)

    parts = []
    if garden.scored[row]:
        parts += [
            heading("Resonance", garden.resonance[row], GOOD, "how much it moved the garden"),
            *(look.part_line(part, width, f"{GOOD} 55%") for part in resonance_parts(garden, row)),
            heading("Weight", garden.weight[row], COOL, "how much it matters"),
            *(look.part_line(part, width, f"{COOL} 55%") for part in weight_parts(garden, row)),
        ]
    parts.append(
        heading(
            "Salience", garden.decay.salience[row], look.state_style(garden, row), "how strong it is today"
        )
    )
    copies = int((garden.planting.node == garden.planting.node[row]).sum()) - 1 if garden.scored[row] else 0
    facts = {
        "Outlook": outlook(garden, row),
        "Motifs": " · ".join(garden.planting.motifs(row)[:8]),
        "Under": " › ".join(memory.context),
        "Copies": f"scores as one with {counted(copies, 'other')} of the same words" if copies else "",
        "Verified": day_of(memory.verified) if memory.verified else "",
        "Id": f"{memory.id} · {garden.layer(row)}",
    }
    parts += [
        look.fitted(
            words(f"{name:13}", MUTED) + words(one_line(fact), GOOD if name == "Motifs" else ""), width
        )
        for name, fact in facts.items()
        if fact
    ]
    for name, forwards in (("Echoes", False), ("Echoed by", True)):
        echoes = garden.patterns.echoes(row, forwards=forwards)
        for index, echo in enumerate(echoes[:_ECHOES_SHOWN]):
            label = "" if index else f"{name} {len(echoes)}"
            parts.append(look.fitted(words(f"{label:13}", MUTED) + look.headline(garden, echo.row), width))
    return lines(parts)
