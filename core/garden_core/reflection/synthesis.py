"""A prompt's context as one paragraph, written by the language model and checked against the quotations."""

from dataclasses import replace

from garden_core.prose import plain, sentences
from garden_core.recall.context import Context
from garden_core.recall.quoting import block, inline
from garden_core.recall.tokens import count_tokens
from garden_core.reflection.entailment import Judge
from garden_core.reflection.language_model import LanguageModel


def synthesised(context: Context, model: LanguageModel, judge: Judge) -> Context:
    """A dispute stays a quotation, so that no paragraph can settle it. If the model fails, all do."""
    notes = [
        " ".join(plain(f"{q.candidate.person} is: " * (q.candidate.memory is None) + q.said).split())
        for q in context.quotes
        if not q.rivals
    ]
    if not notes:
        return context
    disputes = [quote.line for quote in context.quotes if quote.rivals]
    borne_out = judge.borne_out(sentences(model.synthesise(notes)), notes)
    for count in range(len(borne_out), 0, -1):
        text = block([f"In summary: {inline(' '.join(borne_out[:count]))}", *disputes])
        if count_tokens(text) <= context.budget:
            return replace(context, text=text)
    if not model.notes:
        model.fault("summary", "wrote nothing that the sources bear out")
    return replace(context, notes=(*context.notes, *model.notes))
