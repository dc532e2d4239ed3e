"""Every other command, the MCP tools and the hook, each as its user meets it."""

import asyncio
import json
import os
import time
from itertools import cycle
from statistics import median

from mcp import ClientSession, StdioServerParameters, stdio_client

import processes
from folders import NEEDLE, QUERIES, one_log
from of_the_app import report_opening
from processes import GARDEN, Failed, run

_LOG_BYTES = 20_000_000
_COPIES = 10_000
_BRIEF = 0.5
"""The patience for one command."""


def commands(bench):
    for plot in bench.scored([bench.small, bench.large], bench.layouts[:1]):
        bench.table.heading(f"Commands, as whole processes, {plot}")
        bench.warm()
        _every_command(bench.table, plot, reviewed=plot.size == bench.small)


def _every_command(table, plot, reviewed):
    def timed(name, *arguments, stdin=""):
        return _timed(table, plot, name, *arguments, stdin=stdin)

    if not (listed := timed("list")):
        return
    one, other = (memory["id"] for memory in listed[:2])
    timed("list --no-wait")
    timed("status")
    timed("show", one)
    timed("search", QUERIES[0])
    timed("context", QUERIES[0])
    timed("manifest")
    timed("repair")
    timed("export")
    if reviewed:
        timed("reflect")
        if queue := timed("review"):
            timed("resolve", queue[0]["id"], "--keep", queue[0]["memories"][0])
            run(GARDEN, "undo", plot.root)
    timed("pin", one)
    timed("verify", one)
    timed("link", one, other)
    timed("trust", "Ines", "0.8")
    timed("add", f"The stopwatch read {time.time_ns()} at the start.")
    timed("consider", stdin=json.dumps({"prompt": "What did the stopwatch read?", "response": NEEDLE}))
    timed("edit", other, "The stopwatch was lost in the pond.")
    timed("undo")
    timed("retire", one)
    timed("restore", one)
    timed("history")
    if timed("retire", other):
        timed("purge", other, "--yes")


def _timed(table, plot, name, *arguments, stdin="", remark=""):
    """What the command answered, or None."""
    command, *options = name.split()
    with table.measuring(f"garden {name}", _BRIEF):
        done = run(GARDEN, command, plot.root, *arguments, *options, "--json", stdin=stdin)
        table.row(f"garden {name}{remark}", done.seconds)
        return json.loads(done.output)
    return None


def tools(bench):
    for plot in bench.scored([bench.small, bench.large], bench.layouts[:1]):
        bench.table.heading(f"MCP, through the SDK's client, {plot}")
        with bench.table.measuring("MCP", 2):
            bench.warm()
            [found] = json.loads(run(GARDEN, "search", plot.root, NEEDLE, "--limit", "1", "--json").output)
            asyncio.run(_every_tool(bench.table, plot, found["id"], reviewed=plot.size == bench.small))


async def _every_tool(table, plot, id, reviewed):
    server = StdioServerParameters(command=str(GARDEN), args=["mcp", str(plot.root)], env=dict(os.environ))
    start = time.perf_counter()
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        offered = (await session.list_tools()).tools
        table.row("start, until the tools are listed", time.perf_counter() - start)
        for tool in offered:
            if not reviewed and any(word in tool.name for word in ("review", "reflect")):
                continue
            seconds = []
            for query in QUERIES[:3]:
                needed = tool.input_schema.get("required", ())
                start = time.perf_counter()
                result = await session.call_tool(
                    tool.name, {n: id if n.endswith("id") else query for n in needed}
                )
                seconds.append(time.perf_counter() - start)
            if result.is_error:
                table.blank(tool.name, result.content[0].text)
            else:
                table.row(tool.name, median(seconds))


def hook(bench):
    table = bench.table
    table.heading("The prompt hook, as a whole process")
    for plot in bench.scored([bench.middle]):
        with table.measuring(f"the hook, {plot}"):
            bench.warm()
            table.row(f"warm, {plot}", median(_prompt(plot) for _ in range(5)), most=0.4)
    for plot in bench.scored([bench.middle]):
        with table.measuring(f"the hook with cold models, {plot}"):
            table.row(f"cold models, {plot}", median(_prompt(plot, cold=True) for _ in range(3)), most=1)


def _prompt(plot, cold=False):
    processes.stop(worker=cold)
    prompt = "Where does the xylograph of quillwort hang?"
    event = {"hook_event_name": "UserPromptSubmit", "session_id": str(time.time_ns()), "prompt": prompt}
    done = run(GARDEN, "hook", plot.root, stdin=json.dumps(event))
    if "the shed" not in done.output:  # it never fails aloud
        raise Failed("it did not give the memory that was asked for")
    return done.seconds


def extremes(bench):
    table, lines, size = bench.table, [], 0
    for sentence in cycle(bench.sentences):
        if (size := size + len(sentence.encode()) + 3) > _LOG_BYTES:
            break
        lines.append(sentence)
    lines[len(lines) // 2] = NEEDLE
    log = one_log(bench.home / "gardens" / "one-log", lines, bench.today)
    table.heading(f"One log of 20 MB and {log.size:,} lines, without the models")
    bench.forget(log)
    _timed(table, log, "status --no-wait", remark=", the first time")
    _timed(table, log, "status --no-wait", remark=", again")
    _timed(table, log, "search --no-wait", "quillwort")
    with table.measuring("opening"):
        report_opening(table, log, reopening=False, runs=1)
    _timed(table, log, "add", "The stopwatch was found in the pond.")
    _timed(table, log, "undo")

    copies = one_log(bench.home / "gardens" / "copies", [NEEDLE, *bench.sentences[:1] * _COPIES], bench.today)
    table.heading(f"{_COPIES:,} copies of one line")
    bench.forget(copies)
    bench.warm()
    for name, *arguments in (["list"], ["review"], ["search", bench.sentences[0]], ["reflect"]):
        _timed(table, copies, name, *arguments)
    with table.measuring("opening"):
        report_opening(table, copies, reopening=False, runs=1)
