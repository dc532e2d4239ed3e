"""Whatever a file holds, its reader gives memories that lie where they say, or one clear refusal.

For a longer search: FUZZ_EXAMPLES=20000 .venv/bin/pytest tests/formats/test_fuzzing.py
"""

import os

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from garden_core.formats import blocks, editing

fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

ITEMS = ["- a", "- b | c", "* d", "- ```e", "- # f", "- - g", "- 1. h", "- <!-- i", "- j -->", "- [ ] k:"]
OTHER_LINES = [
    *("", "", "text", "Label:", "  indented", "    code", "\ttab", "  - nested", "-", "- ", "- - -", "* * *"),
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
