"""Commands that only look."""

import sys
from functools import partial
from itertools import islice

import click
import msgspec

from garden_app.cli.shell import Command, Run, garden_command, say, wait_option
from garden_app.text import server_of
from garden_core.clock import iso
from garden_core.prose import counted

_FILTERS = {
    "class": "silent, humming, resonant or harmonic",
    "state": "active, fading or trace",
    "layer": "working, episodic or core",
    "person": "spoken by this person",
    "entity": "about this entity",
    "topic": "on this topic",
    "motif": "with this motif or tag",
    "file": "in this file",
    "since": "from this date on",
    "before": "before this date",
}


def filter_options(command: Command) -> Command:
    for facet, meaning in reversed(_FILTERS.items()):
        command = click.option(f"--{facet}", multiple=True, metavar="VALUE", help=f"Only {meaning}.")(command)
    return command


def _chosen(facets: dict[str, tuple[str, ...]]) -> list[tuple[str, str]]:
    return [(facet, value) for facet, values in facets.items() for value in values]


@garden_command("list")
@click.option("--retired", is_flag=True, help="List the retired memories instead.")
@wait_option
@filter_options
def list_memories(run: Run, retired: bool, no_wait: bool, **facets: tuple[str, ...]) -> None:
    """List every memory with its scores."""
    from garden_app.cli import printing
    from garden_core.recall.filters import matching
    from garden_core.records import memory_record, retired_record

    run.report_problems()
    if retired:
        if _chosen(facets):
            raise click.UsageError("Filters do not apply to --retired", click.get_current_context())
        gone = run.garden.snapshot.corpus.retired
        run.answer([retired_record(memory) for memory in gone], partial(printing.retired, gone))
        return
    garden = run.scored(no_wait)
    rows = matching(garden, _chosen(facets)).nonzero()[0].tolist()
    run.answer([memory_record(garden, row) for row in rows], partial(printing.memories, garden, rows))
    if not run.as_json:
        say(
            f"{counted(len(rows), 'memory')} in {garden.corpus.root} ({garden.corpus.format.title})",
            aside=True,
        )


@garden_command()
@click.argument("id")
@wait_option
def show(run: Run, id: str, no_wait: bool) -> None:
    """Show one memory, and why it scores as it does."""
    from garden_app.cli import printing
    from garden_core.records import explained_record, retired_record

    corpus = run.garden.snapshot.corpus
    if id not in corpus.rows and (gone := corpus.retired_by_id.get(id)):
        run.answer(retired_record(gone), partial(say, f"Retired from {gone.place}\n\n{gone.text}"))
        return
    row = run.garden.snapshot.row(id)
    garden = run.scored(no_wait)
    run.answer(explained_record(garden, row), partial(printing.explanation, garden, row))


@garden_command()
@wait_option
def status(run: Run, no_wait: bool) -> None:
    """Count the memories, and say what needs attention."""
    from garden_app.cli import printing
    from garden_core.curation.repairs import repairs
    from garden_core.records import status_record

    garden = run.scored(no_wait)
    authoring = {key: value for key, value in run.garden.manifest(5).items() if key != "sessions"}
    record = status_record(garden) | {"authoring": authoring}
    run.answer(record, partial(printing.status, garden, record, repairs(garden), server_of(run.garden)))


@garden_command()
@click.argument("query")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="The most to give.")
@wait_option
@filter_options
def search(run: Run, query: str, limit: int, no_wait: bool, **facets: tuple[str, ...]) -> None:
    """Find memories by keyword and meaning. QUERY - reads one query a line."""
    from garden_app.cli import printing
    from garden_core.errors import ModelsUnavailable
    from garden_core.recall.filters import matching
    from garden_core.records import memory_record

    run.report_problems()
    garden = run.scored(no_wait)
    allowed, by_meaning = matching(garden, _chosen(facets)), garden.settled
    for line in sys.stdin if query == "-" else [query]:
        try:
            hits = run.garden.search(line.strip(), by_meaning=by_meaning, among=allowed)
        except ModelsUnavailable as error:
            say(f"garden: Searching by keyword only. {error}", aside=True)
            hits = run.garden.search(line.strip(), by_meaning=(by_meaning := False), among=allowed)
        best = list(islice(hits, limit))
        records = [memory_record(garden, hit.row) | {"score": round(hit.score, 4)} for hit in best]
        run.answer(records, partial(printing.memories, garden, [hit.row for hit in best]))
        if not run.as_json and not 0 < len(hits) <= limit:
            say(
                f"The best {limit} of {len(hits):,}; --limit gives more." if hits else "Nothing matches.",
                aside=True,
            )


@garden_command()
def history(run: Run) -> None:
    """List the changes made, newest first."""
    from garden_core.records import entry_record

    entries = run.garden.history()
    lines = [f"{e.id:4}  {iso(e.at)}  {e.summary}{' (undone)' * (e.state != 'done')}" for e in entries]
    run.answer(
        [entry_record(entry) for entry in entries], partial(say, "\n".join(lines) or "No changes yet.")
    )


@garden_command()
def export(run: Run) -> None:
    """Print the memories, retired ones, marks and journal as JSON."""
    run.report_problems()
    click.echo(msgspec.json.format(msgspec.json.encode(run.garden.export())))
