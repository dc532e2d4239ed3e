"""A count of tokens that errs on the high side, since each agent has a tokenizer of its own."""

import re

CHARACTERS_PER_TOKEN = 4
"""No text counts for less than this allows."""
_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}| {2,8}|[\x00-\x1f!-\x7f]| (?=\d)")


def count_tokens(text: str) -> int:
    """A token for each digit, sign and piece of a word; beyond ASCII, one for each byte but the first."""
    beyond_ascii = len(text.encode(errors="replace")) - len(text)
    return max(len(_PIECE.findall(text)) + beyond_ascii, -(-len(text) // CHARACTERS_PER_TOKEN))
