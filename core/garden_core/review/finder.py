"""Find the contradictions and duplicates of a corpus."""

from collections import defaultdict
from collections.abc import Iterator

from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.review.findings import Claim, Finding
from garden_core.store.corpus import Corpus


def find(corpus: Corpus, models: Models, progress: Progress) -> Iterator[list[Finding]]:
    """Yield all that has been found so far, as often as there is more. The last is complete."""
    copies = defaultdict(list)
    for memory in corpus.memories:
        copies[memory.text].append(Claim(memory, 0, len(memory.text), whole=True))
    yield [
        Finding("duplicate", tuple(claims), 1.0, exact=True) for claims in copies.values() if len(claims) > 1
    ]
