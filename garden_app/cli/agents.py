"""Commands for what an agent is told, and what it chooses to remember."""

import os
import sys
from functools import partial
from importlib.resources import files
from typing import TYPE_CHECKING

import click

from garden_app.agent import hook as prompt_hook
from garden_app.cli.shell import (
    ProgressLine,
    Run,
    cli,
    format_option,
    garden_command,
    now_option,
    path_argument,
    say,
    wait_option,
)
from garden_core.clock import Clock
from garden_core.errors import GardenError, ModelsUnavailable
from garden_core.prose import counted

if TYPE_CHECKING:
    from garden_core.recall.context import Context

_MOST_CHARACTERS = 2_000_000
budget_option = click.option("--budget", type=click.IntRange(0), metavar="TOKENS", help="The most to give.")


@garden_command()
@click.argument("prompt")
@budget_option
@click.option(
    "--agent", type=click.Choice(prompt_hook.AGENTS), help="Leave out what this agent loads itself."
)
@click.option(
    "--synthesise", "--synthesize", is_flag=True, help="Have the language model write one paragraph."
)
@wait_option
def context(
    run: Run, prompt: str, budget: int | None, agent: str | None, synthesise: bool, no_wait: bool
) -> None:
    """Show the memories that an agent would be given with a prompt."""
    from garden_core.records import context_record

    run.report_problems()
    by_meaning = not no_wait
    try:
        if by_meaning and run.garden.snapshot.memories:  # a server's are searched where they are
            with ProgressLine() as progress:
                reviewed = run.garden.prepare_context(progress).reviewed
            if not reviewed:
                say("garden: Disputes may be missed, as the review goes on in the background.", aside=True)
    except ModelsUnavailable as error:
        say(f"garden: Disputes may be missed. {error}", aside=True)
    found = run.garden.context(prompt, budget=budget, agent=agent or "", by_meaning=by_meaning)
    if synthesise:
        found = run.garden.synthesise(found)
    for note in found.notes:
        say(f"garden: {note}", aside=True)

    def for_people() -> None:
        if found.text:
            say(found.text)
        say(_account(found), aside=True)

    run.answer(context_record(found) | {"partial": not run.garden.snapshot.reviewed}, for_people)


def _account(found: "Context") -> str:
    if not (found.text or found.left_out or found.loaded):
        return "Nothing bears on that prompt."
    facts = [f"{found.tokens:,} of {counted(found.budget, 'token')}"]
    if found.left_out:
        facts.append(f"no room for {counted(found.left_out, 'more memory')}")
    if found.loaded:
        facts.append(f"the agent loads {len(found.loaded):,} more itself")
    return "; ".join(facts) + "."


@garden_command()
def consider(run: Run) -> None:
    """Offer a fragment, as JSON on stdin, and keep it if it matters.

    Its keys are prompt, response, speaker, active_desires, valence and silence_depth, or else dream.
    """
    from garden_app.cli import printing
    from garden_core.authoring.fragment import read_fragment
    from garden_core.records import decision_record

    if sys.stdin.isatty():
        raise click.UsageError("Pipe the fragment in as JSON", click.get_current_context())
    try:
        given = sys.stdin.read(_MOST_CHARACTERS + 1)
    except UnicodeError:
        raise GardenError("The fragment is not valid text. Give it as UTF-8.") from None
    if len(given) > _MOST_CHARACTERS:
        raise GardenError(
            f"The fragment is over {_MOST_CHARACTERS:,} characters. Offer the part that matters."
        )
    fragment = read_fragment(given)
    with ProgressLine() as progress:
        decision = run.garden.consider(fragment, progress)
    run.answer(decision_record(decision), partial(printing.decision, decision))


@garden_command()
def manifest(run: Run) -> None:
    """Show what the agent chose to remember, day by day, and why."""
    from garden_app.cli import printing

    record = run.garden.manifest()
    run.answer(record, partial(printing.manifest, record))


@cli.command()
@path_argument()
@budget_option
@click.option(
    "--agent", type=click.Choice(prompt_hook.AGENTS), help="Whose prompt it is; claude-code by default."
)
@click.option(
    "--timeout", metavar="SECONDS", help=f"Give nothing after this long; {prompt_hook.SECONDS} by default."
)
@click.option("--json", "as_json", is_flag=True, help="Answer in Claude Code's JSON form.")
@now_option
@format_option
def hook(**_: object) -> None:
    """Give context for a prompt, as Claude Code's UserPromptSubmit hook.

    It reads the event as JSON on stdin, and exits with status 0 whatever happens.
    """
    prompt_hook.run(sys.argv[sys.argv.index("hook") + 1 :])


@cli.command()
@path_argument()
@now_option
@format_option
def mcp(path: str, clock: Clock, format: str | None) -> None:
    """Serve a garden to an agent over MCP, on stdio."""
    from garden_app.agent.server import serve

    serve(path, clock, format)
    os._exit(0)  # the interpreter cannot wind down under a thread that is still scoring


@cli.command("openclaw-plugin")
def openclaw_plugin() -> None:
    """Print the folder of the OpenClaw plugin, to install it from."""
    click.echo(files("garden_app.agent") / "openclaw")
