"""Whatever a file holds, its reader gives memories that lie where they say, or one clear refusal.

For a longer search: FUZZ_EXAMPLES=20000 .venv/bin/pytest tests/formats/test_fuzzing.py
"""

import json
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from garden_core.clock import iso
from garden_core.errors import Conflict, Unreadable
from garden_core.formats import blocks, editing, format_named
from garden_core.formats.dates import read_date
from garden_core.memory import Memory
from garden_core.store.encoding import decode
from garden_core.store.patch import Patch
from garden_core.store.workspace import Workspace

fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

ITEMS = ["- a", "- b | c", "* d", "- ```e", "- # f", "- - g", "- 1. h", "- <!-- i", "- j -->", "- [ ] k:"]
OTHER_LINES = [
    *(
        "",
        "",
        "text",
        "Label:",
        "  indented",
        "    code",
        "\ttab",
        "  - nested",
        "-\xa0pasted",
        "-",
        "- ",
        "- - -",
        "* * *",
    ),
    *(
        "```",
        "  ```",
        "~~~",
        "<!--",
        "-->",
        "<div>",
        "<pre>",
        "</pre>",
        "> quote",
        "> - in",
        "1. one",
        "+ plus",
    ),
    *(
        "# One",
        "## Two",
        "## 2026-02-03",
        "===",
        "---",
        "a | b",
        "--|--",
        "- | -",
        "| x | y |",
        "§",
        "\u2028",
    ),
]
markdown_lines = st.lists(
    st.sampled_from(OTHER_LINES).map(lambda line: [line]) | st.lists(st.sampled_from(ITEMS), max_size=6),
    max_size=12,
).map(lambda groups: [line for group in groups for line in group])


@fuzz
@given(markdown_lines)
def test_skipping_runs_of_items_finds_the_blocks_that_the_parser_would(lines):
    def places(found):
        return [(block.kind, block.start, block.end, block.depth) for block in found]

    assert places(blocks._top_level(lines, 0)) == places(blocks.parse_blocks(lines))


@fuzz
@given(st.text("a\r\n\x0c\x85\u2028"))
def test_both_ways_to_split_lines_agree(text):
    assert editing.bare_lines(text) == editing.bare(editing.split_lines(text))
    assert "".join(editing.split_lines(text)) == text


def texts_of(*pieces):
    """Texts made of a format's own parts, with anything at all between them."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=25).map("".join)


ODD_VALUES = [
    *("", "x", "[a, b]", "[", "{a: b}", "{[a]: b}", "&a [*a]", "*a", "!!int x", "!!python/name:x", "|", ">-"),
    *(
        '"\\ud800"',
        '"\\U99999999"',
        '"\\0"',
        "'",
        "nan",
        "inf",
        "1e999",
        "-1",
        "9" * 5_000,
        "²",
        "true",
        "? x",
    ),
    *(
        "2026-02-30",
        "0001-01-01T00:00+23:59",
        "3 June 2025",
        "1 May 2025 1:00 +99:99",
        "9999 1e9 h",
        "[" * 200,
    ),
]
FIELDS = (
    "id name description type tags created date modified speaker permalink metadata created_at valence limit"
    " access_history access_count last_accessed connections verified_at title"
)
headers = st.dictionaries(
    st.sampled_from(FIELDS.split()), st.sampled_from(ODD_VALUES) | st.text(), max_size=5
).map(lambda fields: "---\n" + "".join(f"{key}: {value}\n" for key, value in fields.items()) + "---\n")
LINKS = (
    "[a](b.md)",
    "[[c]]",
    "[d](%ff%00.md)",
    "[e](../../f.md)",
    "#tag",
    "`",
    "[fact] ",
    "2026-13-45: ",
    "> ",
)
bodies = texts_of(*(f"{line}\n" for line in ITEMS + OTHER_LINES), *LINKS, "\r", "\r\n", "- ", "  ")
pages = st.tuples(st.just("") | headers, bodies).map("".join)

json_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.sampled_from(["entity", "relation", "active/a.md"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["file", "observations"]), inner)
    ),
    max_leaves=4,
)
entities = st.fixed_dictionaries(
    {"type": st.just("entity"), "name": st.text(max_size=3), "observations": st.lists(st.text(max_size=5))},
    optional={"extra": json_values, "entityType": json_values},
)
graph_lines = st.builds(json.dumps, entities | json_values, ensure_ascii=st.booleans()) | texts_of(
    "{",
    "}",
    "[",
    "]",
    '"type":"entity"',
    '"observations":',
    '"observation\\u0073":',
    '["a"]',
    '"\\ud800"',
    ",",
)
graphs = st.lists(graph_lines, max_size=4).map("\n".join)

TOML_VALUES = [
    '"a"',
    "'b['",
    '"""\n[[memories]]\n# c"""',
    "'''d\n'''",
    "1",
    "[[1],\n[2]]",
    "2026-02-03",
    "10:00:00",
]
TOML_VALUES += ['{surface = "e", depth = "f"}', '["g", 1]', "{}", "nan", '"0001-01-01T00:00+23:59"', '""']
TOML_KEYS = [
    "id",
    "content",
    "text",
    "prompt",
    "response",
    "timestamp",
    "motifs",
    "metadata",
    "type",
    "speaker",
]
TOML_HEADERS = [
    "[[memories]]",
    "[[ memories ]] # [",
    '[["memories"]]',
    "[[dream.entries]]",
    "[memories.content]",
]
toml_tables = st.tuples(
    st.sampled_from([*TOML_HEADERS, "[other]", 'memories = [{content = "h"}]', "# ]"]),
    st.dictionaries(st.sampled_from(TOML_KEYS), st.sampled_from(TOML_VALUES), max_size=4),
).map(lambda table: "\n".join([table[0], *(f"{key} = {value}" for key, value in table[1].items())]))
logs = st.tuples(st.lists(toml_tables, max_size=4).map("\n".join), st.sampled_from(["\n", "\r\n"])).map(
    lambda log: log[0].replace("\n", log[1])
)

READINGS = [
    ("native", "active/a.md", pages),
    ("claude-code", "a.md", pages),
    ("claude-code", "MEMORY.md", pages),
    ("openclaw", "MEMORY.md", pages),
    ("openclaw", "memory/2026-02-03.md", pages),
    ("letta", "system/a.md", pages),
    ("basic-memory", "a.md", pages),
    ("hermes", "MEMORY.md", pages),
    ("mcp-graph", "memory.jsonl", graphs),
    ("child1", "memory_log_v2.toml", logs),
]


@pytest.mark.parametrize(("name", "file", "texts"), READINGS, ids=[f"{n} {f}" for n, f, _ in READINGS])
@fuzz
@given(data=st.data())
def test_a_reader_gives_sound_memories_that_can_be_retired_or_refuses(name, file, texts, data):
    format, text = format_named(name), data.draw(texts).replace("\0", "")
    try:
        memories = format.read(file, text)
    except Unreadable:
        return
    lines = editing.bare_lines(text)

    assert isinstance(format.flaw(text, memories), str)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(memories), type=list[Memory]) == memories
    for memory in memories:
        assert memory.id and memory.text.strip() and 1 <= memory.line <= len(lines)
        assert iso(memory.created) and -1 <= memory.valence <= 1
        if file.endswith(".md"):
            own = lines[memory.line - 1 : memory.last_line]
            assert all(part in line for part, line in zip(memory.text.split("\n"), own, strict=True))
    if memories and not file.endswith(".md"):
        gone, files = data.draw(st.sampled_from(memories)), Workspace(Path(), lambda _: text.encode())
        format.retire(files, gone)
        left = Counter(memory.text for memory in format.read(file, files.text(file)))
        assert left + Counter([gone.text]) == Counter(memory.text for memory in memories)


@fuzz
@given(
    st.binary()
    | st.builds(str.encode, st.text(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
)
def test_any_bytes_are_storable_text_or_refused(data):
    with suppress(Unreadable):
        assert b"\0" not in decode(data).text.encode()


@fuzz
@given(st.text(st.characters(categories=["L", "N", "P", "S", "Z"]), min_size=1))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode(f"- {text}\n".encode()).text == f"- {text}\n"


@fuzz
@given(
    texts_of(
        "2025", "9999", "0000", " ", "/", "-", ":", ".", "June", "3", "+99", "UTC", "pm", "h", "1e9", "inf"
    )
)
def test_any_date_can_be_shown_or_is_unknown(text):
    assert (time := read_date(text)) is None or iso(time)


@fuzz
@given(st.sampled_from(["a.md", "a.json", "a.jsonl"]), st.lists(graphs, min_size=3, max_size=3))
def test_a_change_is_carried_over_any_other_or_conflicts(file, sides):
    before, after, current = (side.encode() for side in sides)
    with suppress(Conflict):
        assert isinstance(Patch(file, before, after).onto(current), bytes)


@pytest.mark.parametrize("lists", ['"observation\\u0073":["a"]', '"observations":["b"],"observations":["a"]'])
def test_an_observation_is_cut_from_the_list_that_was_read(lists):
    graph, file = format_named("mcp-graph"), "memory.jsonl"
    files = Workspace(Path(), lambda _: f'{{"type":"entity","name":"n",{lists}}}'.encode())
    [memory] = graph.read(file, files.text(file))
    graph.retire(files, memory)
    assert graph.read(file, files.text(file)) == []


def test_a_list_with_no_break_spaces_is_still_a_list():
    memories = format_named("markdown").read(
        "a.md", "-\xa0Herons\xa0nest.\n-\xa0Otters swim.\n1.\xa0Eels hide.\n"
    )
    assert [memory.text for memory in memories] == ["Herons\xa0nest.", "Otters swim.", "Eels hide."]
