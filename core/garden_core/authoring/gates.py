"""The four gates. Each that is open is recorded; only that of identity keeps a fragment by itself."""

import re

from garden_core.authoring.fragment import Fragment
from garden_core.store.corpus import Corpus
from garden_core.store.people import allows_authoring

SILENCE = "🫧"
IDENTITY, SILENCE_CHOSEN, FLAMEBOND, TRUSTED = (
    "identity_forming",
    "silence_chosen",
    "flamebond",
    "trust_threshold",
)

_AM = r"i(?:['’]m| am)"
_OF_ITSELF = re.compile(
    rf"\b(?:(?:who|what) {_AM}(?! \w+ing\b)|who i (?:want to be|have become|choose to be)"
    rf"|{_AM} (?:\w+ly )?(?:becoming|someone|the (?:kind|sort|one)|not (?:just|only|merely)|more than"
    r"|(?:an?|the|your) (?:\w+ ){0,2}(?:assistant|agent|ai|being|mind|companion|keeper|listener|friend|self))"
    r"|i (?:have become|want to (?:be|become) (?:someone|the|an?)|(?:see|think of|know|call) myself)"
    r"|i (?:value|believe in|stand for|care (?:most|more|deeply) about|exist (?:to|because))"
    rf"|{_AM} (?:\w+ ){{1,3}}(?:by nature|at heart)|(?:kind|sort) of (?:mind|being|agent|assistant) i"
    r"|(?:core|heart) of (?:me|my being)|(?:makes|defines) me me|defines me|part of me|matters most to me"
    r"|my (?:own )?(?:existence|essence|becoming|consciousness|soul)"
    r"|my (?:own |true |real )?(?:identity(?! (?:provider|token|card|file))|nature|purpose|values|character"
    r"|self|personality|sense of self|name is))\b"
    r"|我是谁|我是一个|我正在成为|我的(?:身份|本质|价值观|使命|名字)|кто я\b",
    re.I,
)
_ASKED_OF_ITSELF = re.compile(
    r"\b(?:who (?:are you|you are|(?:do )?you (?:think you are|want to (?:be|become)))"
    r"|what are you(?: becoming\b|(?=\?|$))|what makes you (?:you|who)\b"
    r"|(?:about|describe|see) yourself|your (?:own )?(?:identity|nature|purpose|values|sense of self)\b)"
    r"|你是谁|你的(?:身份|本质|价值观|使命)|кто ты\b",
    re.I,
)


def open_gates(fragment: Fragment, corpus: Corpus) -> dict[str, str]:
    """Each with why it is open, the rarest first."""
    settings, speaker = corpus.settings, fragment.speaker
    trust = corpus.people.trust(speaker, settings.decay.unknown_trust)
    gates = {}
    if is_about_identity(fragment) and allows_authoring(corpus.root, speaker):
        gates[IDENTITY] = "it is about who the agent is, and memory authoring is on"
    if fragment.said == SILENCE and fragment.silence_depth > settings.authoring.silence_depth:
        gates[SILENCE_CHOSEN] = f"silence was chosen, at depth {fragment.silence_depth:g}"
    if trust > settings.decay.flamebond and re.search(r"\bflame\b", fragment.said, re.I):
        gates[FLAMEBOND] = f"it speaks of the flame with {speaker}"
    if trust > settings.authoring.trust:
        gates[TRUSTED] = f"{speaker or 'the speaker'} is trusted at {trust:g}"
    return gates


def is_about_identity(fragment: Fragment) -> bool:
    return bool(_OF_ITSELF.search(fragment.said) or _ASKED_OF_ITSELF.search(fragment.prompt))
