"""Memories as an agent may see them: current, from trusted files, and marked where they are disputed."""

from typing import Any

from garden_core.clock import iso
from garden_core.recall.disputes import Disputes
from garden_core.recall.fidelity import excerpt
from garden_core.recall.quoting import safe
from garden_core.recall.servable import Servable
from garden_core.recall.tokens import count_tokens
from garden_core.snapshot import Snapshot

_MOST_TOKENS = 400


class Answers:
    def __init__(self, garden: Snapshot) -> None:
        self._garden = garden
        self.servable = Servable(garden.corpus)
        self._disputes = Disputes(garden, self.servable)

    def may_serve(self, row: int) -> bool:
        return bool(self._garden.born[row] and self.servable.text(self._garden.memories[row]))

    def record(self, row: int, about: str | None = None) -> dict[str, Any]:
        """Whole, or with a query to be `about`, cut to the sentences that bear on it if it is long."""
        memory = self._garden.memories[row]
        text = safe(self.servable.text(memory))
        cut = about is not None and count_tokens(text) > _MOST_TOKENS
        optional = {
            "excerpt": cut,
            "title": self.servable.title(memory),
            "under": memory.context,
            "speaker": self._garden.speakers[row],
            "date_is_guess": memory.dated != "stated",
            "disputed_by": [
                {"id": rival.memory.id, "text": rival.text, "created": iso(rival.memory.created)}
                for rival in self._disputes.rivals(memory)
            ],
        }
        return {
            "id": memory.id,
            "text": excerpt(text, about or "", _MOST_TOKENS) if cut else text,
            "created": iso(memory.created),
            "file": memory.file,
            "line": memory.line,
        } | {key: value for key, value in optional.items() if value}
