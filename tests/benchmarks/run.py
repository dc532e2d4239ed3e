"""Measure the garden from outside, beside its baselines from the same run. Needs Linux."""

import os
import shutil
import sys
import time
from pathlib import Path

import click
from filelock import FileLock

import of_the_app
import of_the_commands
import of_the_engine
import processes
from bench import Bench
from folders import LAYOUTS
from garden_core.clock import DAY
from peers import HOME, PALACE_NOTES

# Those that change the gardens come last.
SECTIONS = {
    section.__name__: section
    for section in (
        of_the_engine.indexing,
        of_the_engine.reflection,
        of_the_engine.growth,
        of_the_engine.search,
        of_the_app.opening,
        of_the_commands.hook,
        of_the_app.keys,
        of_the_engine.arrival,
        of_the_commands.tools,
        of_the_commands.commands,
        of_the_commands.extremes,
        of_the_app.writes,
        of_the_app.memory,
    )
}


@click.command(help=f"{__doc__}\n\nSECTIONS are all of these, or some: {', '.join(SECTIONS)}.")
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS), metavar="[SECTIONS]...")
@click.option(
    "--sentences",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    default="../shared/data/sentences.txt",
    show_default=True,
    help="A file with one sentence a line.",
)
@click.option(
    "--size",
    "sizes",
    type=click.IntRange(10),
    multiple=True,
    default=(1_000, 10_000, 100_000),
    show_default=True,
)
@click.option("--layout", "layouts", type=click.Choice(LAYOUTS), multiple=True, default=tuple(LAYOUTS))
@click.option(
    "--limit",
    type=click.FloatRange(1),
    default=60,
    show_default=True,
    help="Seconds for an ordinary measure.",
)
@click.option("--keep", is_flag=True, help="Use the gardens and caches of the last such run, and keep them.")
def main(sections, sentences, sizes, layouts, limit, keep):
    lines = [line for line in sentences.read_text("utf-8").split("\n") if line.strip()]
    if len(lines) < (needed := max(*sizes, PALACE_NOTES)):
        raise click.UsageError(f"{sentences} has {len(lines):,} sentences, and this needs {needed:,}.")
    home = (HOME / ("kept" if keep else f"run-{os.getpid()}")).resolve()
    home.mkdir(parents=True, exist_ok=True)
    for name in ("GARDEN_CACHE_DIR", "GARDEN_CONFIG_DIR", "GARDEN_DATA_DIR"):
        os.environ[name] = str(home / name.split("_")[1].lower())
    processes.adopt_orphans()
    with FileLock(home / "lock"):
        bench = Bench(home, lines, _planting_day(home), sizes, layouts, limit)
        try:
            _run(bench, [section for name, section in SECTIONS.items() if name in sections or not sections])
        finally:
            processes.stop(worker=True)
            if not keep:
                shutil.rmtree(home)
    sys.exit(bool(bench.table.verdicts["no figure"]))


def _planting_day(home):
    """Kept gardens keep their dates."""
    if not (stamp := home / "planted").exists():
        stamp.write_text(str(time.time() // DAY * DAY))
    return float(stamp.read_text())


def _run(bench, sections):
    took = {}
    for section in sections:
        start = time.monotonic()
        try:
            section(bench)
        except processes.Failed as error:
            bench.table.blank(f"the rest of {section.__name__}", error)
        took[section.__name__] = time.monotonic() - start
    count = bench.table.verdicts
    print(f"\n{count['reached']} reached, {count['MISSED']} missed, {count['no figure']} without a figure.")
    print(
        f"{sum(took.values()):.0f} s: " + ", ".join(f"{name} {seconds:.0f}" for name, seconds in took.items())
    )


if __name__ == "__main__":
    main()
