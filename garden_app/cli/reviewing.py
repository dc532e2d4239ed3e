"""Commands that ask and answer the garden's questions."""

from functools import partial

import click

from garden_app.cli.changing import carry_out, preview_option
from garden_app.cli.shell import ProgressLine, Run, garden_command, say
from garden_core.errors import GardenError
from garden_core.prose import counted

_STALE_SHOWN = 5


@garden_command()
@click.option("--stale", is_flag=True, help="Print every stale memory, not just the weightiest.")
def review(run: Run, stale: bool) -> None:
    """List contradictions, duplicates and stale memories, most urgent first."""
    from garden_app.cli import printing
    from garden_core.records import item_record

    run.report_problems()
    queue = run.reviewed().queue

    def for_people() -> None:
        left_out = 0 if stale else max(0, sum(item.kind == "stale" for item in queue) - _STALE_SHOWN)
        for item in queue[: len(queue) - left_out]:
            printing.item(item)
        if left_out:
            say(f"{counted(left_out, 'more stale memory')}; --stale prints them.")
        how = "Answer with `garden resolve PATH ITEM --keep ID`."
        if not run.garden.is_folder:
            how = "Edit or retire a memory in its own garden's folder."
        say(how if queue else "Nothing to review.")

    run.answer([item_record(item) for item in queue], for_people)


@garden_command()
@click.argument("item")
@click.option("--keep", metavar="ID", help="Keep this memory and retire the rest. Verifies a stale one.")
@click.option("--both", is_flag=True, help="Keep both, and do not ask again.")
@click.option("--text", help="Rewrite them as this one statement.")
@click.option("--retire", is_flag=True, help="Retire a stale memory.")
@preview_option
def resolve(
    run: Run, item: str, keep: str | None, both: bool, text: str | None, retire: bool, preview: bool
) -> None:
    """Answer one ITEM of the review."""
    from garden_core.review import resolve as answers

    if sum((keep is not None, both, text is not None, retire)) != 1:
        raise click.UsageError("Give one of --keep, --both, --text and --retire", click.get_current_context())
    garden = run.reviewed()
    found = next((queued for queued in garden.queue if queued.id == item), None)
    if found is None:
        raise GardenError(f"The queue has no item {item}. `garden review` lists it as it is now.")
    if keep is not None:
        plan = answers.keep(found, found.side_of(keep), garden.now)
    elif text is not None:
        plan = answers.rewrite(found, text, garden.now)
    else:
        plan = answers.keep_all(found) if both else answers.retire(found)
    carry_out(run, plan, preview)


@garden_command()
@click.option("--apply", is_flag=True, help="Apply what loses no fact, and leave the rest.")
@click.option("--accept", multiple=True, metavar="ID", help="Apply this proposal.")
@click.option("--reject", multiple=True, metavar="ID", help="Never propose this again.")
@click.option("--diff", is_flag=True, help="Show the exact change of each proposal.")
def reflect(run: Run, apply: bool, accept: tuple[str, ...], reject: tuple[str, ...], diff: bool) -> None:
    """Preview a reflection, or apply some of it."""
    from garden_app.cli import printing
    from garden_core.records import cycle_record

    run.report_problems()
    with ProgressLine() as progress:
        cycle = run.garden.reflect(progress)
    if unknown := {*accept, *reject} - {proposal.id for proposal in cycle.proposals}:
        raise GardenError(
            f"No proposal has the id {min(unknown)}. `garden reflect` lists them as they are now."
        )
    chosen = {*accept, *(proposal.id for proposal in cycle.unattended if apply)} - {*reject}
    accepted = [proposal for proposal in cycle.proposals if proposal.id in chosen]
    rejected = [proposal for proposal in cycle.proposals if proposal.id in reject]
    change = run.garden.apply(cycle.plan(accepted, rejected)) if apply or accept or reject else None
    preview = run.garden.preview if diff and not change else None
    run.answer(
        cycle_record(cycle, accepted, change), partial(printing.cycle, cycle, accepted, change, preview)
    )
