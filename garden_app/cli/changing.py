"""Commands that change a garden. Each prints the change that it made, and `undo` takes it back."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from garden_app.cli.shell import ProgressLine, Run, garden_command, say
from garden_core.memory import Memory
from garden_core.plan import Plan

if TYPE_CHECKING:
    from garden_core.store.writer import Change

ids_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)
preview_option = click.option("--preview", is_flag=True, help="Show the change without making it.")


def carry_out(run: Run, plan: Plan, preview: bool = False) -> None:
    from garden_app.cli import printing
    from garden_core.records import patch_record

    if preview:
        patches = run.garden.preview(plan)
        record = {"summary": plan.summary, "files": [patch_record(patch) for patch in patches]}
        run.answer(record, partial(printing.patches, patches))
    else:
        _report(run, run.garden.apply(plan))


def _report(run: Run, change: "Change") -> None:
    from garden_app.cli import printing
    from garden_core.records import change_record

    run.answer(change_record(change), partial(printing.change, change))


def _memories(run: Run, *ids: str) -> list[Memory]:
    garden = run.garden.snapshot
    return [garden.memories[garden.row(id)] for id in dict.fromkeys(ids)]


@garden_command()
@click.argument("text")
@click.option("--entity", default="", help="Whom or what it is about.")
@click.option("--topic", default="", help="Its topic.")
@click.option("--tags", "--tag", multiple=True, help="Tags, with commas between them.")
@click.option("--sector", default="", help="episodic, semantic, procedural, emotional or reflective.")
@click.option("--valence", type=float, default=0.0, help="Its feeling, from -1 to 1.")
@click.option("--speaker", default="", help="Who said it.")
def add(run: Run, text: str, tags: tuple[str, ...], **fields: Any) -> None:
    """Add a memory where the folder's owner would put it."""
    from garden_core.curation import actions

    each = tuple(filter(None, (tag.strip() for typed in tags for tag in typed.split(","))))
    carry_out(run, actions.add(text, run.garden.clock(), tags=each, **fields))


@garden_command()
@click.argument("id")
@click.argument("text")
@preview_option
def edit(run: Run, id: str, text: str, preview: bool) -> None:
    """Replace a memory's text."""
    from garden_core.curation import actions

    carry_out(run, actions.edit(_memories(run, id)[0], text), preview)


@garden_command()
@ids_argument
@preview_option
def retire(run: Run, ids: tuple[str, ...], preview: bool) -> None:
    """Take memories out of the agent's sight. They can be restored."""
    from garden_core.curation import actions

    carry_out(run, actions.retire(_memories(run, *ids)), preview)


@garden_command()
@ids_argument
def restore(run: Run, ids: tuple[str, ...]) -> None:
    """Bring retired memories back."""
    from garden_core.curation import actions

    garden = run.garden.snapshot
    carry_out(run, actions.restore(garden, list(map(garden.corpus.retired_memory, dict.fromkeys(ids)))))


@garden_command()
@ids_argument
@click.option("--off", is_flag=True, help="Unpin them.")
def pin(run: Run, ids: tuple[str, ...], off: bool) -> None:
    """Keep memories from fading."""
    from garden_core.curation import actions

    carry_out(run, actions.pin(_memories(run, *ids), not off))


@garden_command()
@ids_argument
def verify(run: Run, ids: tuple[str, ...]) -> None:
    """Say that memories are still true."""
    from garden_core.curation import actions

    carry_out(run, actions.verify(_memories(run, *ids)))


@garden_command()
@click.argument("id")
@click.argument("other")
def link(run: Run, id: str, other: str) -> None:
    """Link one memory to another."""
    from garden_core.curation import actions

    carry_out(run, actions.link(*_memories(run, id), *_memories(run, other)))


@garden_command()
@click.argument("name")
@click.argument("value", type=float)
def trust(run: Run, name: str, value: float) -> None:
    """Set how far a person is trusted, from 0 to 1."""
    carry_out(run, run.garden.snapshot.corpus.people.plan_trust(name, value))


@garden_command()
@click.option("--apply", is_flag=True, help="Make the repairs.")
def repair(run: Run, apply: bool) -> None:
    """Show how to bring back what the agent never sees."""
    from garden_core.curation.repairs import all_at_once, repairs

    found = repairs(run.scored(no_wait=False))
    if not found:
        run.answer({"summary": "", "files": []}, partial(say, "Nothing needs repair."))
        return
    carry_out(run, all_at_once(found), preview=not apply)
    if not apply and not run.as_json:
        say(
            "\n".join(
                ["", *(each.reason for each in found), "Nothing was changed; --apply makes these repairs."]
            )
        )


@garden_command()
@click.argument("entry", type=int, required=False)
def undo(run: Run, entry: int | None) -> None:
    """Take back the latest change, or an ENTRY of the history."""
    _report(run, run.garden.undo(entry))


@garden_command()
@click.argument("id")
@click.option("--yes", is_flag=True, help="Do not ask.")
def purge(run: Run, id: str, yes: bool) -> None:
    """Delete a retired memory for good."""
    if not yes:
        click.confirm(
            "Its text will leave the ledger, the journal and the cache, with no undo. Purge it?",
            abort=True,
            err=True,
        )
    run.garden.purge(id)
    run.answer({"purged": id}, partial(say, f"Purged {id}."))


@garden_command()
def migrate(run: Run) -> None:
    """Turn a Child1 v1 log into v2, keeping the old one."""
    with ProgressLine() as progress:
        change = run.garden.migrate(progress)
    _report(run, change)
