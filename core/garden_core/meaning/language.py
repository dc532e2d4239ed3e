"""Which texts the English models cannot read."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from garden_core.arrays import Flags
from garden_core.store.cache import Cache

_LETTER = re.compile(r"[^\W\d_]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_PLAIN_WORD = re.compile(r"(?<![\w./`_-])[^\W\d_]+(?![\w/`_(-]|\.\w)")
_LEAST_OTHER_SCRIPT = 0.15
_MULTILINGUAL_SHARE = 0.1
_FEWEST_WORDS = 4
_LEAST_LEAD = 12
"""How far another language must lead English, in log-likelihood. Terse English notes lead by less."""


def foreign(texts: Sequence[str]) -> Flags:
    remembered = Cache("foreign")
    known = remembered.get(texts)
    fresh = {text: bytes([_is_foreign(text)]) for text in texts if text not in known}
    remembered.put(fresh)
    known |= fresh
    return np.array([known[text][0] for text in texts], bool)


def is_multilingual(unreadable: Flags) -> bool:
    """Whether so many of these texts are foreign that all need the multilingual encoder."""
    return bool(unreadable.sum() > _MULTILINGUAL_SHARE * len(unreadable))


def _is_foreign(text: str) -> bool:
    other = 0 if text.isascii() else len(_OTHER_SCRIPT.findall(text))
    if other and other > _LEAST_OTHER_SCRIPT * len(_LETTER.findall(text)):
        return True
    words = _PLAIN_WORD.findall(text)
    if len(words) < _FEWEST_WORDS or _identifier().classify(" ".join(words))[0] == "en":
        return False
    scores = dict(_identifier().rank(" ".join(words)))
    return bool(max(scores.values()) - scores["en"] > _LEAST_LEAD)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
