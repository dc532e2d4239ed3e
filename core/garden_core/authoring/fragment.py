"""What an agent offers: one exchange, or a dream."""

from typing import Any

import msgspec
from msgspec import Struct

from garden_core.errors import GardenError

_LONGEST = 20_000
_MOST_LISTED = 50
_EXAMPLE = '{"prompt": "…", "response": "…", "speaker": "…"} or {"dream": "…"}'


class Fragment(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    prompt: str = ""
    response: str = ""
    """What would be remembered."""
    speaker: str = ""
    active_desires: tuple[str, ...] = ()
    """What the agent is after at present, each in a few words."""
    valence: float = 0.0
    """Its feeling, from -1 to 1."""
    silence_depth: float = 0.0
    dream: str = ""
    """In place of a prompt and a response."""

    def __post_init__(self) -> None:
        if not -1 <= self.valence <= 1:
            raise GardenError(f"Valence runs from -1 to 1, so {self.valence:g} is out of range.")
        if self.dream and self.response:
            raise GardenError("A fragment is an exchange or a dream. Give a response or a dream, not both.")
        if max(map(len, (self.said, *self.active_desires))) > _LONGEST:
            raise GardenError(f"The fragment is over {_LONGEST:,} characters. Offer the part that matters.")
        if len(self.active_desires) > _MOST_LISTED:
            raise GardenError(f"There are over {_MOST_LISTED} desires. Give those that are active.")

    @property
    def said(self) -> str:
        return (self.dream or self.response).strip()


def read_fragment(data: str | bytes) -> Fragment:
    """From JSON. `desires` is `active_desires`, a list or one text. `"dream": true` means the response."""
    try:
        given = msgspec.json.decode(data, type=dict[str, Any])
        fields = {
            "active_desires" if key == "desires" else key: v for key, v in given.items() if v is not None
        }
        if isinstance(desire := fields.get("active_desires"), str):
            fields["active_desires"] = [desire]
        if isinstance(fields.get("dream"), bool) and fields.pop("dream"):
            fields["dream"] = fields.pop("response", "")
        if not fields.keys() & {"response", "dream"}:
            raise GardenError(f"The fragment has no response and no dream. Give {_EXAMPLE}.")
        return msgspec.convert(fields, Fragment)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise GardenError(
            f"The fragment cannot be read: {error}. Give one JSON object, with any of "
            f"{', '.join(Fragment.__struct_fields__)}."
        ) from None
