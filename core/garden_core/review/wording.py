"""What can be told about a sentence from its words alone, in English and Chinese."""

import re
from dataclasses import dataclass
from functools import lru_cache

from garden_core.prose import HAN, UNSPACED
from garden_core.review.updates import reads_as_update


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = words("""
    a about after again all also always am an and another any anymore are as at be because been before being
    both but by can cannot could did do does don doesn didn during each ever every for from had has have he
    her here him his how i if in into is isn it its just ll longer may me more most must my never no none nor
    not now of off on once only onto or other our out over per re s she should since so some still such t
    than that the their them then there these they this those to too up us ve very via was we were what when
    where which while who whom why will with would you your
    的 了 是 在 和 与 及 或 也 都 就 还 又 不 无 没 没有 有 把 被 对 从 到 为 用 这 那 这个 那个 一个 个 我 你
    他 她 它 我们 他们 已 已经 现在 再 不再 不是 会 要 能 可以 中 上 下 里 等 并 而 但 很 只 每
""")
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
DATE = re.compile(
    rf"\d{{4}}-\d\d(?:-\d\d)?|\b(?:{_MONTH})\.? \d{{1,4}}|\b\d\d?(?:st|nd|rd|th)? (?:of )?(?:{_MONTH})\b"
    r"|\d+ ?月 ?\d+ ?[日号]|(?<![\d.-])[01]\d-[0-3]\d(?![\d-])",
    re.I,
)
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMERALS = {
    **{word: str(value) for value, word in enumerate(_NUMBER_WORDS.split()) if value != 1},
    **{sign: str(value) for value, sign in enumerate("零一二三四五六七八九十") if value != 1},
    "两": "2",
    "twice": "2",
}
_NUMBER = re.compile(r"(?<![\w-])-\d+|\d+(?:[.,:]\d+)*|[a-z]+|[零二两三四五六七八九十]")
_WORD = re.compile(rf"([{HAN}]+)|([{UNSPACED}]+)|([^\W_{UNSPACED}]+)")
_IDENTIFIER = re.compile(r"(?<![\w./-])(?:\w+(?:(?:[_./]|::)\w+)+|[a-z]+[A-Z]\w*|[A-Z]\w*)", re.A)
_NEGATION = re.compile(
    r"\b(?:no|not|never|none|nobody|nothing|neither|cannot|without|non)\b|n['’]t\b|[不没无]|未(?!来)|非(?!常)|(?<![特区识类级分])别|禁止",
    re.I,
)
_EXCLUSIVE = re.compile(
    r"\b(?:only|sole|exactly|favou?rite|best|most|first|every|always|never|ever)\b|唯一|只|最|从[不未来]",
    re.I,
)
_TENTATIVE = re.compile(
    r"\b(?:wish|hop|feel|felt|miss|consider|believ|think|express|appreciat|suggest|propos|plann|struggl"
    r"|try|search)(?:e|s|es|ed|ing)?\b"
    r"|\b(?:finds? it|plans|looking|used to|might|maybe|perhaps|recently|lately)\b"
    r"|可能|也许|考虑|打算|计划|觉得|建议",
    re.I,
)
_PAST = re.compile(
    r"\b(?:(?:was|were|had|did)(?:n['’]t)?|went|ran|got|took|made|met|saw|wrote|ate|bought|came|gave|found|sent|spent|won"
    r"|lost|paid|slept|told|said|built|broke|fed|sold|rang|drove|caught|held|brought|left|taught|drew|fell|grew"
    r"|dug|began|sat|stood|threw|flew|sang|swam|woke|spoke|kept|today|tonight|yesterday)\b"
    r"|(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bnot )(?<!-)\b[a-z]{2,}[a-df-z]ed\b"
    r"|了|今[天日晚]|昨[天日晚]|完成|新增|修复",
    re.I,
)
_PRESENT = re.compile(
    r"\b(?:is|are|am|has|have|can|cannot|must|should|does|do|will|always|never|now|no longer)(?:n?['’]t)?\b"
    r"|(?<=\w )(?:use|run|live|like|dislike|love|hate|prefer|work|want|need|take|keep|go|own|listen|require"
    r"|support|store|open|close|start|cost|expire|belong|come|eat|drink|drive|stay|remain|get"
    r"|render|return|fire|call|send|read|write|hold|contain|handle|show|mean|make|allow|depend|hang)e?s\b",
    re.I,
)
_TALLY = re.compile(
    r"\d ?(?:→|->) ?v?\d|\d\+? (?:new )?(?:tests?|lines|commits|entries)\b|\btests?: ?\d|coverage"
    r"|in a row|streak|连续.{0,8}\d|\d+ ?个?测试|测试(?:用例)?[:： ]+\d|覆盖率|\d ?[行条]",
    re.I,
)
_STATUS = re.compile(
    r"\b(?:today|tonight|ok|done|pass\w*|fail\w*|green|complete"
    r"|healthy|fine|running|up|down|all clear|nothing)\b|通过|正常|成功|失败|[✅❌]",
    re.I,
)
_STANDING = re.compile(
    r"\b(?:every|each|only|whenever)\b|^(?:prefer|use|keep|avoid)\b|\w [a-z]{2,}[a-rt-z]s \w|\w: \w",
    re.I,
)
_PREDICATE = re.compile(
    r"[是在每不有用住为会能由叫爱]|(?<![主重摘])要|喜欢|必须|过敏|负责|支持|依赖|基于|可以|禁止|默认"
)
_ASSERTS = re.compile(
    r"^(?:不要|应该|必须|禁止|只有)|..(?:[没比应很]|约 ?\d|无[需法]|[高低好优大小多少等位属]于)"
)
_VERB = re.compile(r"[\w)] [a-z]{2,}[a-rt-z]s [\w/]")


@dataclass(frozen=True, slots=True)
class Wording:
    terms: tuple[str, ...]
    """The stems of the words that carry meaning, in order."""
    names: tuple[str, ...]
    """Identifiers and words with a capital, in order and in lower case."""
    ordinary: frozenset[str]
    """The terms that are part of no name."""
    numbers: frozenset[str]
    dates: frozenset[str]
    negated: bool
    updates: bool
    exclusive: bool
    tentative: bool
    """A mood, wish or plan, which can change without anything having been false."""
    past: bool
    tally: bool
    """A running count, such as "15 tests pass"."""
    event: bool
    """Its first verb is in the past, or it is a tally."""


@lru_cache(maxsize=400_000)
def wording(text: str) -> Wording:
    lower = text.casefold()
    terms, past, tally = _terms(text), _PAST.search(text), bool(_TALLY.search(text))
    names = tuple(name for name in map(str.lower, _IDENTIFIER.findall(text)) if name not in FUNCTION_WORDS)
    numbers = (_NUMERALS.get(token, token) for token in _NUMBER.findall(lower))
    return Wording(
        terms=terms,
        names=names,
        ordinary=frozenset(terms).difference(_terms(" ".join(names))),
        numbers=frozenset(re.sub(r",|:00$", "", number) for number in numbers if number[-1].isdigit()),
        dates=frozenset(DATE.findall(lower)),
        negated=bool(_NEGATION.search(text)),
        updates=reads_as_update(text),
        exclusive=bool(_EXCLUSIVE.search(text)),
        tentative=bool(_TENTATIVE.search(text)),
        past=bool(past),
        tally=tally,
        event=bool(past and not _PRESENT.search(text, 0, past.start())) or tally,
    )


def tokens(text: str) -> list[str]:
    found = []
    for han, unspaced, word in _WORD.findall(text.casefold()):
        if word:
            found.append(word)
        elif han:
            import rjieba  # slow to load, and most folders never need it

            found += rjieba.cut(han)
        else:
            found += [unspaced[start : start + 2] for start in range(max(1, len(unspaced) - 1))]
    return found


@lru_cache(maxsize=400_000)
def is_lasting(text: str) -> bool:
    """Whether a logged line states how things are, rather than what happened or how a check went."""
    standing = _PRESENT.search(text) or _STANDING.search(text) or _PREDICATE.search(text)
    return bool(standing) and not wording(text).event and not _STATUS.search(text)


def has_predicate(text: str) -> bool:
    """Whether it says something about something, as a task, a title or a count does not."""
    if re.search(f"[{HAN}]", text):
        # Two characters are the least that can name a subject.
        return bool(_PREDICATE.search(text, 2) or _ASSERTS.search(text))
    return bool(_PRESENT.search(text) or _VERB.search(text))


@lru_cache(maxsize=400_000)
def is_headline(text: str) -> bool:
    """Whether Chinese text only names a topic or a task. It has no tense to show that it asserts nothing."""
    own = wording(text)
    return bool(re.search(f"[{HAN}]", text)) and not (_PREDICATE.search(text) or own.updates or own.negated)


def _terms(text: str) -> tuple[str, ...]:
    return tuple(_stem(word) for word in tokens(text) if word not in FUNCTION_WORDS)


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    stem = re.sub(r"(?<=\w{3})(?:ing|ed|ies|es|(?<!s)s|e|y)$", "", word)
    return re.sub(r"(?<=\w\w)(\D)\1$", r"\1", stem)
