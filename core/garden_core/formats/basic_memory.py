"""basic-memory: notes whose list items are observations, or relations to other notes."""

import re

from msgspec.structs import replace

from garden_core.formats import editing
from garden_core.formats.base import Files, Format, Listing
from garden_core.formats.markdown import Page
from garden_core.memory import Memory
from garden_core.plan import Add

_RELATION = re.compile(r"""(?:(?:[\w-]+|"[^"\n]*"|'[^'\n]*')\s+)?\[\[[^\[\]\n]+\]\](?:\s*\([^\n]*\))?""")
_CATEGORY = re.compile(r"\[(?![xX ]\])([^\[\]()\n]+)\](?![(\[])")
_NOTE = "Garden Notes.md"
_HEADER = "---\ntitle: Garden Notes\ntype: note\npermalink: garden-notes\n---"


class BasicMemory(Format):
    name = "basic-memory"
    title = "basic-memory project"
    core_file = None

    def recognises(self, folder: Listing) -> bool:
        return any("permalink" in folder.header(file) for file in folder.files if self.holds(file))

    def read(self, file: str, text: str) -> list[Memory]:
        page = Page(file, text)
        facts, related = [], list[str]()
        for block in page.blocks():
            listed = not page.lines[block.line - 1].startswith(block.text[:20].partition("\n")[0])
            if listed and _RELATION.fullmatch(block.text):
                related += block.links
            else:
                facts.append(block)
        permalink = filter(None, [page.header.text("permalink")])
        names = (*facts[0].names, *permalink) if facts else ()
        return [
            replace(fact, names=names, links=tuple(dict.fromkeys((*fact.links, *related))), tags=_tags(fact))
            for fact in facts
        ]

    def add(self, files: Files, new: Add) -> str:
        lines = files.lines(_NOTE)
        if not lines:
            editing.insert(lines, 0, _HEADER)
        category = "note" if new.kind == "memory" else new.kind
        text = new.text if _CATEGORY.match(new.text) else f"[{category}] {new.text}"
        editing.append_under(lines, "## Observations", editing.bullet(text))
        return _NOTE


def _tags(fact: Memory) -> tuple[str, ...]:
    category = _CATEGORY.match(fact.text)
    return tuple(dict.fromkeys((category[1].strip(), *fact.tags))) if category else fact.tags
