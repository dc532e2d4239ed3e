"""Core entries that overlap, as one entry that says all that they did."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import islice

from garden_core.clock import day_of
from garden_core.formats.plain import CORE_PRIORITY
from garden_core.memory import Memory, digest
from garden_core.plan import Plan, Rewrite
from garden_core.prose import counted, mask, quoted, sentences, undated
from garden_core.reflection.entailment import Judge
from garden_core.reflection.language_model import LanguageModel
from garden_core.reflection.proposal import Proposal, size
from garden_core.review import resolve
from garden_core.review.findings import Claim
from garden_core.review.statements import as_prose
from garden_core.review.subjects import subject_of
from garden_core.review.wording import wording

_LONGEST = 400
_LEAST_COSINE = 0.6
_LARGEST_GROUP = 4
_MOST_ENTRIES, _MOST_GROUPS, _MOST_WRITTEN = 2_000, 100, 10
"""These bound the time that a cycle takes. A core that exceeds them needs a trim first."""
_LEAST_SAVING = 0.1
_LEAST_SHARED_WORDS = 0.75
_MORE_THAN_WORDS = re.compile(r"\n|\]\(|\[\[|://|~~|<!--|^\||^\[[ xX]\]")


def distillations(
    memories: Sequence[Memory], verdicts: Set[str], judge: Judge, model: LanguageModel | None
) -> Iterator[Proposal]:
    groups = _groups(list(filter(_is_simple, memories))[:_MOST_ENTRIES], judge)
    undecided = (group for group in groups if _key(group) not in verdicts)
    for number, group in enumerate(islice(undecided, _MOST_GROUPS)):
        judge.progress("Distilling", number, 0)
        written = _written(group, judge, model) if model and number < _MOST_WRITTEN else ""
        members, text = (group, written) if written else _absorb(group, judge)
        if len(members) > 1 and len(text) <= (1 - _LEAST_SAVING) * sum(size(m.text) for m in members):
            yield _proposal(members, text, bool(written), _key(group))


def _key(group: Sequence[Memory]) -> str:
    return digest("distil", *sorted(memory.text for memory in group))


def _is_simple(memory: Memory) -> bool:
    """A line of curated prose. Identity files, and whatever a rewrite could damage, are left alone."""
    text = memory.text
    curated = memory.core and memory.priority == CORE_PRIORITY and not memory.title and not memory.pinned
    return curated and len(text) <= _LONGEST and not _MORE_THAN_WORDS.search(text) and mask(text) == text


def _groups(memories: Sequence[Memory], judge: Judge) -> Iterator[list[Memory]]:
    """Entries that are close in meaning and lie in one setting, the longest first."""
    by_setting = defaultdict(list)
    for memory in sorted(memories, key=lambda memory: -len(undated(memory.text))):
        # What happened on two days is two facts, however alike the words.
        day = day_of(memory.created) if memory.dated == "stated" and wording(memory.text).past else ""
        file = memory.file if memory.unit == "block" else ""
        by_setting[file, subject_of(memory, memory.context), day].append(memory)
    for alike in (alike for alike in by_setting.values() if len(alike) > 1):
        texts = [as_prose(undated(memory.text)) for memory in alike]
        groups: dict[int, list[Memory]] = {}
        placed: set[int] = set()
        for row, other in judge.close(texts, texts, _LEAST_COSINE):
            if other > row and other not in placed and (row in groups or row not in placed):
                groups.setdefault(row, [alike[row]]).append(alike[other])
                placed |= {row, other}
        yield from (group[:_LARGEST_GROUP] for group in groups.values())


def _absorb(group: Sequence[Memory], judge: Judge) -> tuple[list[Memory], str]:
    """The longest entry, followed by the sentences that only the others have. No word is changed."""
    members, text = [group[0]], undated(group[0].text)
    for memory in group[1:]:
        own, said = sentences(undated(memory.text)), as_prose(text)
        asked = [sentence for sentence in own if _share_of_words(sentence, said) >= _LEAST_SHARED_WORDS]
        follows = judge.follows([(said, as_prose(sentence)) for sentence in asked])
        if repeated := {sentence for sentence, same in zip(asked, follows, strict=True) if same}:
            members.append(memory)
            for sentence in (sentence for sentence in own if sentence not in repeated):
                text += f" {sentence}" if text.endswith((*".!?。！？",)) else f". {sentence}"
    return members, text


def _share_of_words(text: str, within: str) -> float:
    terms = set(wording(text).terms)
    return len(terms.intersection(wording(within).terms)) / max(1, len(terms))


def _written(group: Sequence[Memory], judge: Judge, model: LanguageModel) -> str:
    """The language model's wording, if it loses no fact and invents none."""
    old = [as_prose(undated(memory.text)) for memory in group]
    if not (new := model.distil(old)):
        return ""
    kept = [(new, sentence) for entry in old for sentence in sentences(entry)]
    borne_out = [(" ".join(old), sentence) for sentence in sentences(new)]
    if (
        all(_share_of_words(entry, new) >= _LEAST_SHARED_WORDS for entry in old)
        and judge.follows(kept + borne_out).all()
    ):
        return new
    model.fault("distillation", "lost or invented a fact")
    return ""


def _proposal(group: Sequence[Memory], text: str, written: bool, key: str) -> Proposal:
    home, *others = group
    text = home.text.removesuffix(undated(home.text)) + text
    title = f"Distil {len(group)} entries into {quoted(text, 60)}"
    steps = resolve.merge(home, [Claim(other, 0, len(other.text), whole=True) for other in others])
    saved = counted(sum(size(memory.text) for memory in group) - size(text), "character")
    how = "The language model's wording keeps every fact" if written else "One entry says all that they do"
    return Proposal(
        id=digest(key, text),
        kind="distil",
        title=title,
        reason=f"They overlap. {how}, and saves {saved}.",
        memories=tuple(group),
        plan=Plan(title, (*([Rewrite(home, text)] if text != home.text else []), *steps)),
        text=text,
        home=home,
        safe=False,
        keys=(key,),
    )
