"""A theme, written up for core memory with its sources."""

import re

from garden_core.clock import day_of
from garden_core.meaning.language import foreign
from garden_core.memory import Memory, digest
from garden_core.plan import Add, Mark, Plan, Retire, Step
from garden_core.prose import HAN, counted, gist, quoted, sentences
from garden_core.reflection.entailment import Judge
from garden_core.reflection.language_model import LanguageModel
from garden_core.reflection.proposal import Proposal
from garden_core.reflection.themes import Theme

_MOST_SENTENCES = 3


def summary(theme: Theme, model: LanguageModel, judge: Judge) -> str:
    """What a language model makes of a theme, less each sentence that its sources do not entail."""
    judge.progress("Writing insights", 0, 0)
    texts = [line.text for line in theme.lines]
    written = list(dict.fromkeys(sentences(model.sum_up(texts))))[:_MOST_SENTENCES]
    kept = judge.borne_out(written, texts)
    if written and not kept:
        model.fault("insight", "wrote nothing that the sources bear out")
    return " ".join(kept)


def insight(theme: Theme, now: float, replaces: Memory | None, written: str = "") -> Proposal:
    """With what a language model wrote of it, or else with the quotations."""
    lines = theme.lines if written else theme.quotes
    sources = tuple(dict.fromkeys(line.memory for line in lines))
    quotations = [f"- {_date(line.memory)}“{line.text}”{_link(line.memory)}" for line in theme.quotes]
    body = [written] if written else quotations
    text = "\n".join([_heading(theme), *body])
    title = f"Insight on {theme.name}"
    steps: list[Step] = [Add(text, now, "insight", tuple(memory.id for memory in sources))]
    steps += [Mark("formative", memory) for memory in sources if not memory.formative]
    reason = f"{theme.size} memories return to it, and {len(sources)} of them tell most."
    if written:
        reason += " The language model wrote this, and its sources bear out each sentence."
    if replaces:
        steps.append(Retire(replaces))
        reason += f" To keep core small, it replaces the oldest insight, {quoted(gist(replaces), 40)}."
    id = digest("insight", *body)
    plan, keys = Plan(title, tuple(steps)), theme.keys
    return Proposal(
        id, "insight", title, reason, sources, plan, text, safe=not (written or replaces), keys=keys
    )


def _heading(theme: Theme) -> str:
    texts, count = [line.text for line in theme.quotes], theme.size
    name = theme.name[0].upper() + theme.name[1:] if re.fullmatch("[a-z ,]+", theme.name) else theme.name
    if 2 * sum(bool(re.search(f"[{HAN}]", text)) for text in texts) > len(texts):
        return f"**{name}** 在 {count} 条记忆中反复出现。"
    if foreign([" ".join(texts)])[0]:
        return f"**{name}** (×{count})"
    return f"**{name}**, a thread through {counted(count, 'memory')}."


def _date(memory: Memory) -> str:
    return f"{day_of(memory.created)} " if memory.dated == "stated" else ""


def _link(memory: Memory) -> str:
    """A description only stands for its note, which the agent should be able to open."""
    return f" [[{memory.names[0]}]]" if memory.title and memory.names else ""
