"""Whether a sentence is a lasting fact, a telling event or routine, from its meaning and its grammar."""

import json
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import compress

import numpy as np
import scipy

from garden_core.arrays import Floats
from garden_core.meaning.language import foreign
from garden_core.meaning.models import Models
from garden_core.progress import Progress, quiet

KINDS = ("lasting", "telling", "routine")
LASTING, TELLING = KINDS.index("lasting"), KINDS.index("telling")
MAYBE = 0.3
"""From this chance of lasting, a sentence is worth a language model's time, and too risky to fade."""
HEADS_FILE = "gate_heads.json"
ANY_ENCODER = ""
"""The head that reads only grammar, for an encoder that has no head of its own."""

_HEALTH = re.compile(
    r"\b(?:allerg\w+|intoleran\w+|anaphyla\w+|epipen|hives|rash|swells?|seizures?|c(?:o?e)liac|diabet\w+"
    r"|asthma\w*|epilep\w+|\w+(?:a?emi[ac]|philiac?|lexi[ac])(?<!academi[ac])|autis\w+|deaf|blind|disease"
    r"|syndrome|disorder|chronic|pacemaker|reacts|reaction to|sensitive to|tolerate|vegan|\w+[et]arian)\b"
    r"|过敏|不耐受|疹|哮喘|癫痫|糖尿病|高血压|患有",
    re.I,
)

# An encoder hears what a sentence is about, and hardly its tense or mood. These carry that.
_GRAMMAR = {
    "past": r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!ways )(?<!ever )\b[a-z]{2,}[a-df-z]ed\b|了"
    r"|\b(?:was|were|had|did|went|ran|got|took|met|saw|wrote|ate|bought|came|gave|found|sent|spent|won|lost"
    r"|paid|slept|built|broke|fell|rose|began|brought|drank|left|sold|stood|caught|drove|dug|grew|made"
    r"|put|set|cut|shut|hung|fed|sat|swept|lit)\b",
    "narrated": r"^(?!never|always)\w+ [a-z]{2,}[a-df-z]ed\b",
    "present": r"\b(?:is|are|has|have|does|do|can)\b|n['’]t\b|^(?:\w+ ){1,3}[a-z]{2,}[a-rt-z]s\b|[是在有]",
    "ongoing": r"\b(?:is|are|am) (?:\w+ly )?\w+ing\b|\b(?:has|have) (?:been|got|\w+ed)\b|正在|已",
    "moment": r"\b(?:today|tonight|yesterday|tomorrow|currently|now(?! on)|moment|until|again|still|later"
    r"|soon|since|by (?:\w+day|noon)"
    r"|(?:this|next|last) (?:morning|afternoon|evening|night|week|month|year|step))\b"
    r"|[今明昨][天日晚早]|[这本下上]周|现在|当前|暂时|下一步",
    "habit": r"\b(?:(?:every|each) (?:other |new )?(?:\w*day|morning|evening|night|week|month|year)"
    r"|usually|daily|nightly|weekly|monthly|whenever|(?:on|and) \w+days)\b|每|习惯",
    "rule": r"\b(?:always|never|must|nobody|only|cannot|under no|requires?|allowed)\b|^(?:do not|don't)\b"
    r"|永远|必须|禁止|不要|不能|不允许|一律|一定|只能",
    "command": r"^(?:never|always) (?!mind|heard|got|\w+[a-df-z]ed\b)",
    "kin": r"\b(?:is|are) (?:the )?(?:\w+['’]s|my|our) |['’]s (?:\w+ ){1,2}is (?:called|named|(?-i:[A-Z]))",
    "decreed": r"\b(?:rule|policy|lesson|from now on|going forward|for the future|important)\b"
    r"|(?:规则|规矩|原则|教训)[:：是]|约定|以后|今后",
    "task": r"^(?:add|create|implement|write|build|run|check|try|fix|call|problem|target)\b|、.*、",
    "taste": r"\b(?:prefers?|likes|dislikes|loves|hates|favou?rite|insists|would rather)\b"
    r"|喜欢|偏好|讨厌|不吃|只喝",
    "person": r"\b(?:user|he|she|his|her|our|we|my)\b|\w['’]s \w|用户|我们|家里",
    "cause": r"\b(?:because|caused?|so|after|when|once|turned out|traced|found|finding|insight"
    r"|conclusion|failed|broke)\b|因为|原因|导致|所以|之后|发现|根因|洞察|结论|决定",
    "doubt": r"\b(?:maybe|perhaps|might|could|should|probably|will|plan|goal|todo|consider|needs?|if|seems"
    r"|thinks|says|suspects|hopes|wonders|doubts|reckons|reports)\b"
    r"|[?？]|也许|可能|应该|计划|目标|需要|考虑|觉得",
    "code": r"\w\(|\w_\w|[/=&$]|\w\.[a-z]{2}|\b(?:returns?|defaults?|supports|api|tests?|keys|entry|entries"
    r"|method|function|class)\b|函数|返回|支持|参数|模块|测试",
    "trait": r"\b(?:allerg\w+|intolerant|is (?:\w+['’]s|our|the \w+ of)|in charge|responsible|lives"
    r"|(?:is|are) kept|called|named)\b|过敏|负责|住在|放在|叫|是.{1,8}的",
    "health": _HEALTH.pattern,
    "passing": r"(?:\b(?:is|are)|['’]re) (?:\w+ly |still |all |a bit )?"
    r"(?:(?:out|off|down|up|away|back|late|low"
    r"|short|due|broken|shut|stuck|dead|full|empty|busy|ill|sick|with|at|in(?! charge)|on(?! the| \d))\b"
    r"|(?!called|named|based|married|allowed|required|stored|used)\w+ed\b)"
    r"|\b(?:left|remains?)\b(?!-)|\bforget\b|只剩|坏|有点|延误|别忘",
    "once": r"\b(?:never|only|nobody|always) (?:\w+[a-df-z]ed|came|got|went|made|sent|took|had|saw|paid|wrote"
    r"|rang|found|heard)\b|一直没|根本没",
    "figure": r"\d",
    "pointing": r"^(?:this|that|these|it|they|which|and|but|as|same)\b|^(?:这|然后|该)",
}
_REPORTED = re.compile(
    r"\b(?:said|told me|asked me|mentioned|explained|learned|agreed|decided|confirmed|found out|made it)\b",
    re.I,
)
"""These frame a statement without making it an event."""
_FRAME = re.compile(
    r"^(?:(?:today,? )?(?:i |we )?(?:just )?"
    r"(?:learn(?:ed|t)|found out|heard|noted|discovered|reali[sz]ed|(?:it )?turn(?:s|ed) out)"
    r"(?: today| yesterday| this \w+)?(?: that|:)|(?:it )?turns out|(?:今天|昨天)?(?:得知|听说))\s*",
    re.I,
)
"""How a fact came to be known, which would make it sound like the news of one day."""
_CUES = [re.compile(pattern, re.I) for pattern in _GRAMMAR.values()]


def unframed(text: str) -> str:
    """Without an opening such as "Learned today that"."""
    return _FRAME.sub("", text) or text


def touches_health(text: str) -> bool:
    return bool(_HEALTH.search(text))


def grammar(texts: Sequence[str]) -> Floats:
    """One row a text, ending in the 1 that carries the bias."""
    bare = (_REPORTED.sub("", text) for text in texts)
    return np.array([[*(bool(cue.search(text)) for cue in _CUES), 1] for text in bare], np.float32)


def weigh(texts: Sequence[str], models: Models, progress: Progress = quiet) -> Floats:
    """For each text, the chances of KINDS."""
    texts = list(map(unframed, texts))
    chances = np.zeros((len(texts), len(KINDS)))
    unreadable = foreign(texts)
    for model, wanted in (
        (models.names.encoder, ~unreadable),
        (models.names.multilingual_encoder, unreadable),
    ):
        if own := list(compress(texts, wanted)):
            features = grammar(own)
            if model in _heads():
                features = np.hstack([models.encode(model, own, progress, "Weighing sentences"), features])
            head = _heads().get(model, _heads()[ANY_ENCODER])
            chances[wanted] = scipy.special.softmax(features @ head.T, axis=1)
    return chances


@cache
def _heads() -> dict[str, Floats]:
    """Logistic regression for each encoder, as `training/gate_fit.py` fits it."""
    heads = json.loads(files(__package__).joinpath(HEADS_FILE).read_text("utf-8"))
    return {model: np.array(weights) for model, weights in heads.items()}
