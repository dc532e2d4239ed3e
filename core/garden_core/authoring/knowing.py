"""Whether the garden has a memory already."""

from collections.abc import Iterator, Sequence

from garden_core.meaning.models import Models
from garden_core.memory import Memory
from garden_core.progress import quiet
from garden_core.prose import folded, plain, sentences, undated
from garden_core.recall.chatter import chatter
from garden_core.recall.servable import Servable
from garden_core.reflection.entailment import Judge
from garden_core.snapshot import Snapshot
from garden_core.store.corpus import Corpus

_CLOSE = 0.6
_MOST_JUDGED = 12


def exact_copy(corpus: Corpus, text: str) -> Memory | None:
    """A memory with these very words: living, retired, or waiting for the agent to write it."""
    wanted = _wording(text)
    clue = max(wanted.split(), key=len, default="")
    for memory in (*corpus.memories, *_waiting(corpus), *corpus.retired):
        if clue in memory.text.casefold():
            surface = memory.text.rpartition("\n")[0] if memory.self_authored else ""
            if wanted in (_wording(memory.text), _wording(surface)):
                return memory
    return None


def said_already(garden: Snapshot, models: Models, text: str, nearest: Sequence[int]) -> Memory | None:
    """One of the nearest memories, if between them they imply every sentence of the text."""
    claims = [sentence for sentence in sentences(plain(text)) if not chatter(sentence)]
    servable, judge = Servable(garden.corpus), Judge(models, quiet)
    known: dict[str, Memory] = {}
    for row in nearest:
        own = sentences(plain(undated(servable.text(garden.memories[row]))))
        for premise in (*own, *(" ".join(own[start : start + 3]) for start in range(len(own) - 1))):
            known.setdefault(premise, garden.memories[row])
    premises, first = list(known), None
    for number, claim in enumerate(claims):
        if claim in known:
            first = first or known[claim]
            continue
        close = [premises[other] for _, other in judge.close([claim], premises, _CLOSE)]
        follows = judge.follows([(premise, claim) for premise in close])
        if number >= _MOST_JUDGED or not follows.any():
            return None
        first = first or known[close[int(follows.argmax())]]
    return first


def _waiting(corpus: Corpus) -> Iterator[Memory]:
    for mark in corpus.pending_marks:
        if mark.kind == "added":
            yield Memory(id=mark.memory, file=mark.file, line=1, text=mark.text)


def _wording(text: str) -> str:
    return folded(plain(undated(text))).rstrip(".!。")
