"""For each day, what the agent authored: how much, on which motifs, along which chains, and its peaks."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

from garden_core.clock import day_of, iso
from garden_core.formats import Format
from garden_core.formats.child1 import MANIFEST, Child1
from garden_core.places import STATE
from garden_core.recall.decisions import Decision, preview
from garden_core.recall.servable import Servable
from garden_core.store.corpus import Corpus
from garden_core.store.folder import text_of

Session = dict[str, Any]


def manifest_file(format: Format) -> str:
    return format.manifest if isinstance(format, Child1) else f"{STATE}/{MANIFEST}"


def sessions(corpus: Corpus, decisions: Sequence[Decision], written: str | None = None) -> dict[str, Session]:
    """Oldest first. Child1 writes to its manifest too, and a day on which only it authored stays as it is."""
    if written is None:
        written = text_of(corpus.root, manifest_file(corpus.format))
    owners = _sessions_in(written) if isinstance(corpus.format, Child1) else {}
    by_day, others = defaultdict(list), defaultdict(list)
    for decision in decisions:
        by_day[day_of(decision.at)].append(decision)
    ours = {decision.memory.id for decision in decisions if decision.memory}
    for memory in corpus.memories if isinstance(corpus.format, Child1) else ():
        if memory.self_authored and memory.id not in ours:
            others[day_of(memory.created)].append(memory.tags)
    found = {day: session | _current_moments(corpus, session) for day, session in owners.items()}
    for day in by_day.keys() | (others.keys() - owners.keys()):
        old, kept = found.get(day, {}), [each for each in by_day.get(day, ()) if each.fate != "gone"]
        motifs = [*others[day], *(decision.authorship.motifs for decision in kept)]
        placed = [(each.memory.id, each) for each in kept if each.memory]
        chains = [[id, *each.authorship.chain] for id, each in placed if each.authorship.chain]
        moments = [
            {"id": id, "time": iso(each.at), "preview": each.preview, "resonance": each.authorship.resonance}
            for id, each in placed
            if each.authorship.resonance > corpus.settings.authoring.moment
        ]
        found[day] = old | {
            "authored_count": len(motifs),
            "motif_frequency": dict(Counter(motif for own in motifs for motif in own).most_common()),
            "echo_chains": [*(chain for chain in old.get("echo_chains", ()) if chain not in chains), *chains],
            "significant_moments": [
                *(moment for moment in old.get("significant_moments", ()) if moment.get("id") not in ours),
                *moments,
            ],
        }
    return dict(sorted(found.items()))


def revised_manifest(corpus: Corpus, decisions: Sequence[Decision], written: str) -> str:
    """The file's text, with only the days that changed written again. One that is not TOML is left alone."""
    import tomlkit

    try:
        document = tomlkit.parse(written)
    except tomlkit.exceptions.TOMLKitError:
        return written
    old, new = _sessions_in(written), sessions(corpus, decisions, written)
    if not isinstance(table := document.setdefault("sessions", tomlkit.table(bool(new))), dict):
        return written
    for day in old.keys() - new.keys():
        del table[day]
    for day, session in new.items():
        for key, value in session.items():
            if old.get(day, {}).get(key) != value:
                if isinstance(value, dict):
                    value = tomlkit.inline_table()
                    value.update(session[key])
                table.setdefault(day, tomlkit.table())[key] = value
    return tomlkit.dumps(document)


def _sessions_in(text: str) -> dict[str, Session]:
    try:
        found = msgspec.convert(tomllib.loads(text).get("sessions", {}), dict[str, Session])
        for session in found.values():
            msgspec.convert(session.get("significant_moments", []), list[dict[str, Any]])
            msgspec.convert(session.get("echo_chains", []), list[Any])
    except (tomllib.TOMLDecodeError, msgspec.ValidationError):
        return {}
    return found


def _current_moments(corpus: Corpus, session: Session) -> Session:
    """An edit leaves a preview stale, so each follows its memory, and goes when that is retired."""
    servable, moments = Servable(corpus), []
    for moment in session.get("significant_moments", ()):
        id = str(moment.get("id"))
        if id in corpus.rows:
            text, said = servable.text(corpus.memories[corpus.rows[id]]), str(moment.get("preview", ""))
            fresh = {} if said.rstrip(".…") in " ".join(text.split()) else {"preview": preview(text)}
            moments.append(moment | fresh)
        elif id not in corpus.retired_by_id:
            moments.append(moment)
    return {"significant_moments": moments} if "significant_moments" in session else {}
