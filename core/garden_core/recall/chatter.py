"""Words that only keep a conversation going: greetings, acknowledgements and heartbeat lines."""

import re

from garden_core.prose import has_words

REACTION = "a bare reaction"
_PLEASANTRIES = {
    REACTION: r"congrat\w*|well done|condolences|(?:happy|glad|thrilled|sorry) (?:for|to hear)"
    r"|so sorry|proud of|(?:that|this|it)(?:'s| is| must be| sounds) (?:so |such |really )?"
    r"(?:wonderful|amazing|fantastic|exciting|terrible|awful|sad|hard|heartbreaking)(?: news)?"
    r"|(?:good|great|wonderful|sad|terrible) news|恭喜|节哀",
    "a greeting": r"hello|hi|hey|hiya|howdy|greetings|(?:good )?(?:morning|afternoon|evening)"
    r"|good (?:night|day)|(?:good)?bye|see you|talk|take care|sleep|slept|welcome back|how are you"
    r"|how(?:'s| is) it going|(?:how|what) (?:can|may) i"
    r"|(?:nice|good|great|lovely|wonderful) to (?:see|meet|hear)|have a \w+ \w+"
    r"|你好|您好|早上好|早安|晚安|再见|привет|здравствуй\w*|пока|hola|bonjour|hallo|こんにちは",
    "an acknowledgement": r"ok(?:ay)?|yes|yep|yeah|no|nope|sure|right|alright|got it|noted|understood|done"
    r"|thanks?|cheers|will do|on it|of course|certainly|absolutely|sounds|makes sense|perfect|great|cool|fine"
    r"|sorry|welcome|my pleasure|happy to|glad|let me know"
    r"|anything else|any ?time|keep that in mind|remember that"
    r"|acknowledged|ack|roger|copy that|affirmative|gotcha|agreed?|i see|indeed|exactly|appreciated?|thx|k"
    r"|awesome|amazing|excellent|brilliant|fantastic|nice|wow|(?:ha)+h?|lol|hm+|np|no (?:problem|worries)"
    r"|ready(?: when)?|standing by|at your service|p[io]ng|looks good|all (?:good|set)"
    r"|(?:good|great|nice) job|any (?:other |more )?questions|reach out"
    r"|go ahead|go on|continue|proceed|lgtm|one moment"
    r"|好的?|收到|明白|知道了|谢谢|没问题|不客气|继续|спасибо|хорошо|понял\w*|gracias|merci|danke|ありがとう",
}
# These are compiled before every prompt, and wide classes of letters would take ten times as long.
_CUES = {kind: re.compile(rf"(?<![a-zа-я])(?:{cues})(?![a-zа-я])") for kind, cues in _PLEASANTRIES.items()}
_FILLING = frozenset(
    """a about again all always am an and any are around as at away be been can course day do doing else for
    from get going good had have hear help helped helping helps here hope how i if is it it's i'd i'll i'm
    just know later let letting ll lot love lovely m me much my need nice not now of on or please problem
    really s see so soon t telling that that's the then there this to today tomorrow too up very was we
    appreciate back but dear everyone feel free happy helpful pleasure such truly whenever you've
    well what will wish with wonderful work worked works worries would you your you're
    了 我 你 啊 呀 吧 的 很 会""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|\w")
_ADDRESSED = re.compile(
    r"(\b(?:[Hh]i|[Hh]ello|[Hh]ey|[Tt]hanks|[Tt]hank you|[Mm]orning|evening|night)),? [A-Z][a-z]+"
)
"""In "Thanks, Odile" the name says nothing."""
_HEARTBEAT = re.compile(
    r"\b(?:HEARTBEAT_OK|NO_REPLY)\b|^[\W\d]*(?:heart ?beat|health ?check|status(?: check)?|cron|ping|心跳)"
    r"|^\W*(?:all systems|nothing (?:new )?to (?:report|do)|no (?:new )?(?:updates|changes|messages))"
    r"(?: (?:are|is|still|today|now|ok|normal|nominal|operational|healthy|green))*\W*$",
    re.I,
)
_ALL_WELL = re.compile(
    r"(?<![a-z])(?:ok|normal|nominal|healthy|fine|clear|green|alive|quiet|idle|passed|completed?|nothing"
    r"|operational|no[ _](?:new|change|update|message|issue|error|action|reply)\w*)\b|正常|无事|无异常|✅",
    re.I,
)
_TROUBLE = re.compile(r"\b(?:but|except|however|fail\w*|not|down|dead)\b|但|失败", re.I)


def chatter(text: str, names: frozenset[str] = frozenset()) -> str:
    """What kind of chatter the whole text is, or "" if it says something. Names are in lower case."""
    if not has_words(text):
        return "wordless"
    if _HEARTBEAT.search(text) and _ALL_WELL.search(text) and not _TROUBLE.search(text):
        return "a heartbeat line"
    said = _ADDRESSED.sub(r"\1", text).replace("’", "'").lower()
    kinds = [kind for kind, cue in _CUES.items() if cue.search(said)]
    named = (re.compile(rf"\b{re.escape(name)}\b") for name in names if name in said)
    for pattern in (*_CUES.values(), *named):
        said = pattern.sub(" ", said)
    return kinds[0] if kinds and _FILLING.issuperset(_WORD.findall(said)) else ""
