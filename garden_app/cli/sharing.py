"""The command that publishes a garden, and what `list` and `search` do when given a URL."""

import signal
import sys
from collections import Counter
from collections.abc import Collection
from contextlib import nullcontext, suppress
from threading import Event
from typing import TYPE_CHECKING, Any, cast

import click
import msgspec

from garden_app.cli.shell import Command, ProgressLine, Run, cli, format_option, json_option, now_option, say
from garden_app.text import GLYPHS, date
from garden_core.clock import Clock, iso
from garden_core.errors import GardenError, ModelsUnavailable
from garden_core.prose import counted, gist

if TYPE_CHECKING:
    from garden_core.sharing.address import Address
    from garden_core.sharing.garden import SharedGarden
    from garden_core.sharing.parcel import Parcel
    from garden_core.sharing.publishing import Difference, Publisher
    from garden_core.sharing.reading import Shared

_MOST_NAMED = 6


@cli.command(options_metavar="[OPTIONS] PATH URL")
@click.argument("places", nargs=-1, metavar="")
@click.option("--as", "name", metavar="NAME", help="What the others know this garden by.")
@click.option("--core", multiple=True, metavar="FILE", help="Let this file's core memory leave. Takes a *.")
@click.option("--watch", is_flag=True, help="Keep publishing as the folder changes.")
@click.option("--withdraw", is_flag=True, help="Remove the garden from the server. Needs no PATH.")
@click.option(
    "--prepare", is_flag=True, help="Only set up the database, as its administrator. Needs no PATH."
)
@click.option("--yes", is_flag=True, help="Do not ask.")
@format_option
@now_option
@json_option
def share(
    places: tuple[str, ...],
    name: str | None,
    core: tuple[str, ...],
    watch: bool,
    withdraw: bool,
    prepare: bool,
    yes: bool,
    format: str | None,
    clock: Clock,
    as_json: bool,
) -> None:
    """Publish a garden to a PostgreSQL server that other agents read."""
    from garden_core.sharing.address import Address

    # No argument is ever repeated in an error, as a misplaced one may hold a password.
    if watch + withdraw + prepare > 1:
        raise click.UsageError("Choose one of --watch, --withdraw and --prepare")
    if not (1 if withdraw or prepare else 2) <= len(places) <= 2 or "://" in "".join(places[:-1]):
        raise click.UsageError("Give the folder, then the server's URL")
    address = Address(places[-1])
    if prepare:
        _prepare(address, as_json)
        return
    if name is None:
        raise click.UsageError("Name the garden with --as NAME")

    from garden_core.garden import Garden
    from garden_core.sharing.publishing import Publisher

    publisher = Publisher(address, name)
    if withdraw:
        _withdraw(publisher, yes, as_json)
    else:
        _publish(Run(Garden(places[0], format=format, clock=clock), as_json), publisher, core, watch, yes)


def _prepare(address: "Address", as_json: bool) -> None:
    from garden_core.sharing.server import connect, prepare

    with connect(address, None) as db:
        made = prepare(db)
    _tell(as_json, {"prepared": made}, f"{address} {'is now' if made else 'was already'} ready.")


def _publish(run: Run, publisher: "Publisher", core: Collection[str], watch: bool, yes: bool) -> None:
    from garden_core.sharing.parcel import check_named, pack
    from garden_core.sharing.server import Unreachable

    check_named(run.garden.snapshot, core)
    run.report_problems()
    is_service = watch and yes  # which may start before its server does
    if not is_service:
        publisher.published()  # a wrong URL is found before the models run
    with ProgressLine() as progress:
        parcel = pack(run.garden.settle(progress), core)
    with suppress(Unreachable) if is_service else nullcontext():
        difference = publisher.compare(parcel)
        if difference or watch:
            _summarise(publisher, parcel, difference, watch)
            _ask("Publish?", yes)
    if watch:
        _watch(run, publisher, core)
        return
    if difference:
        with ProgressLine() as progress:
            difference = publisher.publish(parcel, run.garden.models, progress)
    elif parcel.at_home and not parcel.entries:
        say(f"Nothing to publish. {_at_home(parcel)}", aside=True)
    record = _record(publisher, difference) | {
        "memories": len(parcel.entries),
        "at_home": parcel.at_home.total(),
    }
    state = (
        f"Published {publisher.name}: {_changes(difference)}"
        if difference
        else f"{publisher.name} is up to date"
    )
    _tell(run.as_json, record, f"{state}. It has {counted(len(parcel.entries), 'memory')} on the server.")


def _summarise(publisher: "Publisher", parcel: "Parcel", difference: "Difference", watch: bool) -> None:
    from garden_core.sharing.parcel import is_personal

    leaving = [*difference.new, *difference.reworded]
    personal = Counter(entry.memory.file for entry in parcel.entries.values() if is_personal(entry.memory))
    files, masked = Counter(entry.memory.file for entry in leaving), sum(entry.masked for entry in leaving)
    say(f"To {publisher.address} as {publisher.name}, where every role can read it:", aside=True, bold=True)
    what = "text, file names, dates, vectors and scores"
    for applies, line in (
        (leaving, f"{counted(len(leaving), 'memory')} will leave this machine: {what}."),
        (leaving, f"From {_files(files)}."),
        (masked, f"Secrets are masked in {counted(masked, 'memory')}."),
        (difference.touched, f"{counted(len(difference.touched), 'memory')} will get new scores or details."),
        (difference.gone, f"{counted(len(difference.gone), 'memory')} will be removed from the server."),
        (personal, f"Core memory is shared from {', '.join(personal)}."),
        (parcel.at_home, _at_home(parcel)),
        (watch, "From now on, what is written in the folder will leave with no further question."),
    ):
        if applies:
            say(f"  {line}", aside=True)


def _at_home(parcel: "Parcel") -> str:
    return f"Core memory stays home: {_files(parcel.at_home)}. To share one, add --core FILE."


def _files(counts: Counter[str]) -> str:
    """Each with its count of memories. Many are summed by their top folder."""
    if len(counts) > _MOST_NAMED:
        counts = Counter("".join(file.partition("/")[:2]) for file in counts.elements())
    named = counts.most_common(_MOST_NAMED if len(counts) <= _MOST_NAMED else _MOST_NAMED // 2)
    rest = f" and {len(counts) - len(named):,} more files" * (len(counts) > len(named))
    return ", ".join(f"{file} ({count:,})" for file, count in named) + rest


def _ask(question: str, yes: bool) -> None:
    try:
        agreed = yes or click.confirm(question, err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        click.echo(err=True)
        raise GardenError("Nobody answered, so nothing changed. In a script, add --yes.") from None
    if not agreed:
        raise click.Abort


def _watch(run: Run, publisher: "Publisher", core: Collection[str]) -> None:
    from garden_core.sharing.watching import keep_published

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    say("Watching. Ctrl-C stops, and leaves the garden published.", aside=True)
    trouble: str | None = None  # of the last round: None before the first, and "" after a good one
    with suppress(KeyboardInterrupt):
        for outcome in keep_published(run.garden, publisher, core, Event()):
            if isinstance(outcome, GardenError):
                if trouble != str(outcome):
                    say(f"garden: {outcome} Trying again.", aside=True)
                trouble = str(outcome)
            elif outcome or trouble != "":
                trouble = ""
                news = f"{iso(run.garden.clock())}  {_changes(outcome) or 'up to date'}"
                _tell(run.as_json, _record(publisher, outcome), news)


def _withdraw(publisher: "Publisher", yes: bool, as_json: bool) -> None:
    if plot := publisher.published():
        _ask(f"Remove {plot.name} and its {counted(plot.size, 'memory')} from {publisher.address}?", yes)
    size = publisher.withdraw()
    news = f"Withdrew {publisher.name} and its {counted(size, 'memory')}. The folder is as it was."
    _tell(as_json, {"garden": publisher.name, "withdrawn": size}, news)


def _counts(difference: "Difference") -> dict[str, int]:
    parts = (difference.new, difference.reworded, difference.touched, difference.gone)
    return dict(zip(("added", "changed", "updated", "removed"), (len(part) for part in parts), strict=True))


def _changes(difference: "Difference") -> str:
    return ", ".join(f"{count:,} {what}" for what, count in _counts(difference).items() if count)


def _record(publisher: "Publisher", difference: "Difference") -> dict[str, Any]:
    return {"garden": publisher.name, "server": publisher.address.label, **_counts(difference)}


def _tell(as_json: bool, record: object, for_people: str) -> None:
    if as_json:
        click.echo(msgspec.json.encode(record))
    else:
        say(for_people)


def run_shared(run: Run, name: str, command: Command, options: dict[str, Any]) -> None:
    """Most commands work on a snapshot, which is fetched first. These few go to the database themselves."""
    direct: dict[str, Command] = {"list": _list, "search": _search, "context": command, "serve": command}
    if name not in direct:
        run.garden.refresh()
    direct.get(name, command)(run, **options)


def _shared(run: Run, filters: dict[str, object]) -> "SharedGarden":
    if any(filters.values()):
        raise click.UsageError("A URL takes one filter, --person GARDEN", click.get_current_context())
    return cast("SharedGarden", run.garden)


def _list(run: Run, person: Collection[str], no_wait: bool, **filters: object) -> None:
    """Print each memory as it arrives."""
    from garden_core.sharing.records import shared_record

    garden, now, count = _shared(run, filters), run.garden.clock(), 0
    for count, shared in enumerate(garden.stream(person), 1):
        if run.as_json:
            record = msgspec.json.encode(shared_record(shared, now))
            click.echo((b"," if count > 1 else b"[") + record, nl=False)
        else:
            _print(shared, now)
    if run.as_json:
        click.echo("]" if count else "[]")
    else:
        say(f"{counted(count, 'memory')} in {garden.address}", aside=True)


def _search(
    run: Run, query: str, limit: int, person: Collection[str], no_wait: bool, **filters: object
) -> None:
    from garden_core.sharing.records import found_record

    garden, by_meaning = _shared(run, filters), not no_wait
    for line in sys.stdin if query == "-" else [query]:
        try:
            hits = garden.find(line.strip(), limit, gardens=person, by_meaning=by_meaning)
        except ModelsUnavailable as error:
            say(f"garden: Searching by keyword only. {error}", aside=True)
            by_meaning = False
            hits = garden.find(line.strip(), limit, gardens=person, by_meaning=False)
        if run.as_json:
            click.echo(msgspec.json.encode([found_record(hit, garden.clock()) for hit in hits]))
            continue
        for hit in hits:
            _print(hit.shared, garden.clock())
        if not hits:
            say("Nothing matches.", aside=True)


def _print(shared: "Shared", now: float) -> None:
    from garden_app.cli.printing import fit
    from garden_core.sharing.records import shared_record
    from garden_core.significance.resonance import CLASSES

    record, memory = shared_record(shared, now), shared.memory
    glyph = GLYPHS[CLASSES.index(record["class"])]
    say(fit(f"{glyph} {record['state']:6} {date(memory):>11}  {memory.id}  ", gist(memory)))
