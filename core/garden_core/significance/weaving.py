"""Read a corpus with the models, and weave its web."""

import re
from dataclasses import replace

import numpy as np

from garden_core.arrays import NOBODY, Ints, places
from garden_core.meaning.models import Models
from garden_core.meaning.motif_finding import find_motifs
from garden_core.meaning.neighbours import TIMELESS, Both, near_and_earlier
from garden_core.meaning.terms import Words
from garden_core.meaning.vectors import Vectors, embed, reading
from garden_core.memory import Memory
from garden_core.progress import Progress
from garden_core.significance.constellations import constellations
from garden_core.significance.echoes import kin_among, stated_links
from garden_core.significance.novelty import novelty
from garden_core.significance.timeline import Timeline
from garden_core.significance.web import Web, originals
from garden_core.store.columns import Columns
from garden_core.store.corpus import Corpus

_MOST_CHANGED = 0.2

Reading = tuple[Vectors, Words, tuple[Both, Ints] | None]
"""With the neighbours that were known before, and where each of their nodes is now."""


def weave(corpus: Corpus, models: Models, progress: Progress, before: Web | None = None) -> Web:
    """An earlier web only saves work."""
    memories, settings = corpus.memories, corpus.settings
    nodes, node_of_row = np.unique(corpus.columns["likeness"], return_inverse=True)
    rows = originals(corpus.columns, node_of_row, len(nodes))
    own, columns = [memories[row] for row in rows.tolist()], corpus.columns[rows]
    reusable = before if before and before.settings == settings else None
    updated = _read_changes(own, columns, reusable, models, progress) if reusable else None
    vectors, words, known = updated or _read(own, models, progress)
    progress("Listening for echoes", 0, 0)
    # A derived memory is no echo of its sources, and no evidence for them.
    evidence = vectors.whole * ~columns["derived"][:, None] if columns["derived"].any() else vectors.whole
    motifs = find_motifs(words, [memory.tags for memory in own], evidence, settings.echoes)
    timeline = Timeline(columns["created"].copy(), columns["undated"].copy())
    days = np.where(timeline.undated, TIMELESS, timeline.day)
    near, earlier = near_and_earlier(evidence, settings.echoes.neighbours, days, known)
    progress("Gathering constellations", 0, 0)
    kin = kin_among(near, motifs, settings.echoes)
    by_meaning = kin_among(earlier, motifs, settings.echoes, settings.echoes.echoes)
    links = stated_links(memories, node_of_row.tolist(), vectors.whole)
    echoes = links.overlaid(by_meaning)
    groups, constellation = constellations(len(nodes), echoes, kin), np.full(len(nodes), NOBODY)
    for number, members in enumerate(groups):
        constellation[members] = number
    web = Web(
        edition=corpus.edition,
        settings=settings,
        nodes=nodes,
        substance=columns["substance"].copy(),
        vectors=vectors,
        words=words,
        neighbours=(near, earlier),
        motifs=motifs,
        timeline=timeline,
        novelty=novelty(earlier, near, motifs.concepts, timeline, settings.weight),
        kin=kin,
        by_meaning=by_meaning,
        links=links,
        echoes=echoes,
        constellation=constellation,
        constellation_motifs=[tuple(motifs.names(members)) for members in groups],
        valence=columns["valence"].copy(),
    )
    # The web remembers these, so working them out now puts them on the shelf with it.
    _ = web.following(np.ones(len(nodes), bool)), web.all_components, web.significant
    return web


def most_urgent(corpus: Corpus, count: int) -> Corpus:
    """Only so many memories: core first, then the most recent."""
    later = np.ones(len(corpus.memories), bool)
    later[np.lexsort((-corpus.columns["created"], ~corpus.columns["core"]))[:count]] = False
    return replace(corpus, table=corpus.table.without(later))


def _read(memories: list[Memory], models: Models, progress: Progress) -> Reading:
    texts = [reading(memory) for memory in memories]
    return embed(texts, models, progress), Words.of(_named(memories, texts)), None


def _read_changes(
    memories: list[Memory], columns: Columns, old: Web, models: Models, progress: Progress
) -> Reading | None:
    """None if too little can be reused."""
    if not len(old.vectors.passages) or not memories:
        return None
    sources = places(columns["likeness"], old.nodes)
    fresh = np.flatnonzero(old.substance[sources] != columns["substance"])
    if len(fresh) > _MOST_CHANGED * len(memories):
        return None
    sources[fresh] = len(old.nodes) + np.arange(len(fresh))
    new = [memories[node] for node in fresh.tolist()]
    texts = [reading(memory) for memory in new]
    more = embed(texts, models, progress, multilingual=old.vectors.multilingual)
    vectors = old.vectors.merged(more, sources)
    if vectors.needs_multilingual != vectors.multilingual:
        return None
    moved_to = np.full(len(old.nodes) + len(fresh), NOBODY)
    moved_to[sources] = np.arange(len(sources))
    words = old.words.merged(_named(new, texts), sources)
    return vectors, words, (old.neighbours, moved_to[: len(old.nodes)])


def _named(memories: list[Memory], texts: list[str]) -> list[str]:
    """A note's name is its writer's own summary of its subject."""
    return [
        f"{re.sub('[-_]', ' ', memory.names[0])}\n{text}" if memory.unit == "note" and memory.names else text
        for memory, text in zip(memories, texts, strict=True)
    ]
