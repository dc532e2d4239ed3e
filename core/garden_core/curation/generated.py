"""Keep what a person puts aside out of the files that the garden wrote for the agent to read."""

from garden_core.plan import Plan, Retire, Revise, Rewrite
from garden_core.recall.manifest import manifest_file
from garden_core.recall.wake_up import wake_up
from garden_core.snapshot import Snapshot
from garden_core.store.folder import text_of
from garden_core.store.traces import Traces


def with_generated_files(plan: Plan, snapshot: Snapshot) -> Plan:
    """The plan, and in the same step wake-up and the manifest if they quote what it retires or rewrites."""
    corpus = snapshot.corpus
    changed = [step.memory for step in plan.steps if isinstance(step, Retire | Rewrite)]
    revised = {step.file for step in plan.steps if isinstance(step, Revise)}
    if not changed or revised:  # a reflection writes both afresh
        return plan
    ids, traces, kinds = {m.id for m in changed}, Traces(changed), {mark.kind for mark in corpus.marks}
    steps = list(plan.steps)
    written = text_of(corpus.root, corpus.format.wake_up_file) if "cycle" in kinds else ""
    if traces.out_of_page(written) != written:
        derived = corpus.table.picked(corpus.columns["derived"]).values()
        new = wake_up(snapshot, ids | {m.id for m in derived if not ids.isdisjoint(m.sources)})
        steps.append(Revise(corpus.format.wake_up_file, lambda _: new))
    if "authored" in kinds and any(memory.self_authored for memory in changed):
        steps.append(Revise(manifest_file(corpus.format), traces.out_of_manifest))
    return Plan(plan.summary, tuple(steps))
