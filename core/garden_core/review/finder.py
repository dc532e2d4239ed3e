"""Find the contradictions and duplicates of a corpus."""

from collections.abc import Iterator

from garden_core.meaning.models import Models
from garden_core.progress import Progress
from garden_core.review.contradictions import contradictions
from garden_core.review.duplicates import copies_in, exact, reworded
from garden_core.review.findings import Finding
from garden_core.store.corpus import Corpus


def find(corpus: Corpus, models: Models, progress: Progress) -> Iterator[list[Finding]]:
    """Yield all that has been found so far, as often as there is more. The last is complete."""
    copies = copies_in(corpus.memories)
    repeats = exact(copies)
    yield repeats
    clashes: list[Finding] = []
    for more in contradictions(corpus, models, progress):
        if more:
            clashes += more
            yield clashes + repeats
    yield clashes + reworded(copies, models, progress)
