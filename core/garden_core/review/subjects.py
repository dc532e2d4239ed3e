"""What a terse line is about: "Timezone: UTC" says nothing without the heading above it."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from garden_core.memory import Memory
from garden_core.prose import UNSPACED, without_symbols
from garden_core.review.wording import DATE, FUNCTION_WORDS, tokens, wording, words

# A heading of these words alone sorts memories, and names no subject.
_CATEGORIES = words("""
    about achievements action actions active agent architecture background basics conventions contact context
    core current daily decision decisions details environment evening fact facts family feedback focus
    friends general goals gotchas habits health home human identity important index info information
    infrastructure insights items journal key lasting learned learnings lessons life log logs long md memories
    memory misc miscellaneous morning new next note notes open other overview people personal preference
    preferences profile project projects readme recent reference reminders routine routines rules schedule
    session settings setup soul stack state status steps style summary tasks team tech term things today todo
    tools update updated updates user work workflow workflows working
    monday tuesday wednesday thursday friday saturday sunday
    笔记 记忆 长期 偏好 用户 规则 其他 总结 概述 事实 重要 日志 项目 工作 决定 决策 信息 基本
    状态 当前 今日 备注 习惯
""")
_SETTINGS = words("""
    production prod staging dev development test testing qa local demo ios android web desktop mobile linux
    macos windows frontend backend client server summer winter weekdays weekends upstairs downstairs
    生产 测试 开发 预发
""")
_FIELD = re.compile(r"([^:：=]{1,30}?)\s*(?::\s|：|\s=\s|:(?=[^\x00-\x7f]))")
_PRONOUN = re.compile(r"(?:(?P<owner>his|her|their|its)|he|she|they|it)\b|[他她它](?!们)", re.I)
_FRAGMENT = re.compile(
    r"(?:(?:always|never|usually|only|also|now|no longer) )?(?:is|has|was|can|cannot|can't|does|doesn't|likes"
    r"|dislikes|loves|hates|prefers|lives|works|uses|runs|owns|speaks|drinks|eats|drives|plays|wants|needs"
    r"|takes|listens|requires|depends|leads|manages|allergic|born|based|married|(?:written|hosted|owned"
    r"|deployed|built|located|managed) (?:in|on|by|to|with|at))\b"
    r"|住在|喜欢|不喜欢|负责|使用|支持|对.{1,6}过敏",
    re.I,
)
_NAMED = re.compile(r"([A-Z][a-z]+)(?<!ment)(?<!ing)(?<!ion)(?<!base)(?<!up)(?:['’]s| [a-z]+s) ")
_LONGEST = 60
_LONGEST_NAME = 3


def subject_of(memory: Memory, headings: tuple[str, ...]) -> str:
    """The nearest heading that names something; else the note's stated entity, or its file."""
    stem = PurePosixPath(memory.file).stem
    is_named = not memory.history and not re.fullmatch(r"[\da-f-]*\d[\da-f-]*|.", stem)
    return named_by((re.sub(r"[-_]", " ", stem) if is_named else "", memory.entity, *headings))


@lru_cache(maxsize=50_000)
def named_by(titles: tuple[str, ...]) -> str:
    """The last of these titles that is more than a category or a date."""
    for title in reversed(titles):
        name = re.sub(r"\(.*?\)|（.*?）|\d\d:\d\d", "", DATE.sub("", without_symbols(title))).strip(
            " -–—:：,"
        )
        if any(word not in _CATEGORIES | FUNCTION_WORDS and not word.isdigit() for word in tokens(name)):
            return " ".join(name[:_LONGEST].split())
    return ""


@lru_cache(maxsize=400_000)
def leans(text: str) -> bool:
    """Whether a line has no subject of its own: a short field, a bare predicate or a word or two."""
    if field := _FIELD.match(text):
        label = field[1]
        return len(tokens(label)) <= 2 and not re.search(r"['’]s\b|[(,的]|\w[-_./]\w", label)
    fewest = 4 if re.search(f"[{UNSPACED}]", text) else 3
    return bool(_PRONOUN.match(text) or _FRAGMENT.match(text)) or len(tokens(text)) < fewest


def mentions(text: str, subject: str) -> bool:
    """Whether the text holds at least half of the words that name the subject."""
    named = set(wording(subject).terms) - _CATEGORIES
    return 2 * len(named.intersection(wording(text).terms)) >= len(named)


def opens_with_a_name(text: str) -> bool:
    opening = _NAMED.match(text)
    return bool(opening and opening[1].lower() not in _CATEGORIES | FUNCTION_WORDS)


def with_subject(text: str, subject: str) -> str:
    """The line as it would be written if it stood alone."""
    pronoun = _PRONOUN.match(text)
    if not pronoun:
        return f"{subject}: {text}"
    return subject + ("'s" if pronoun["owner"] else "") + text[pronoun.end() :]


def antecedent(text: str, before: str) -> str:
    """Whom the pronoun that opens a sentence stands for, going by the sentence before it."""
    if not _PRONOUN.match(text) or text.lower().startswith("it"):
        return ""
    names = re.findall(r"\b[A-Z][a-z]+\b", before)
    if names and before.startswith(names[0]) and re.search("(?:ed|ing)$", names[0]):
        del names[0]
    return next((name for name in names if name.lower() not in FUNCTION_WORDS), "")


@lru_cache(maxsize=50_000)
def are_rivals(one: str, other: str) -> bool:
    """Whether two subjects are of one kind, like "Staging" and "Production" or "Plot A" and "Plot B"."""
    first, second = set(tokens(one)), set(tokens(other))
    if first <= second or second <= first or max(len(first), len(second)) > _LONGEST_NAME:
        return False
    return bool(
        (first & _SETTINGS - second and second & _SETTINGS - first)
        or (len(first ^ second) == 2 and first & second)
        or all(re.fullmatch(r"[a-z]\w*(?:[-_./]\w+)+", name) for name in (one, other))
    )
