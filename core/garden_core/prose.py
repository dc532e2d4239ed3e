"""Memory text as prose: without Markdown, secrets or the claims that were superseded."""

import re
import textwrap
from unicodedata import category

from garden_core.clock import day_of
from garden_core.errors import GardenError
from garden_core.memory import Memory

HAN = "\u3400-\u4dbf\u4e00-\u9fff"
UNSPACED = HAN + "\u3040-\u30ff\u0e00-\u0e7f"
"""Scripts that put no space between words."""
SPACED = rf"[^\W_{UNSPACED}]"
"""A letter or digit of any other script."""
WORD_PART = rf"[^\W{UNSPACED}]"
"""The same or an underscore. Next to one, a name is only a part of a word."""

FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)", re.M | re.S)
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\([^()\n]*\)")
_LINE_MARKUP = re.compile(r"^[ \t]*(?:(?:#{1,6}|[-*+>]|\d{1,3}[.)]|\[[ xX]\])[ \t]+)+|^[-|: \t]{3,}$", re.M)
_EMPHASIS = re.compile(r"\*\*|`+|(?<![\w*])[*_](?=\w)([^*_\n]+)[*_](?![\w*])")
OPENING_DATE = re.compile(r"[*_\[(\s]*(\d{4}-\d\d-\d\d)(?![\w-])[*_\])]*(?:[:：,][*_]*|\s+[-–—])?\s*")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|vs)\.)(?<!\b(?:Mrs|e\.g|i\.e)\.)(?<!\bProf\.)"
    r"(?<=[.!?])\s+(?![a-z\s])|(?<=[。！？])\s*|\s*\n\s*(?![a-z\s])"
)
_NAMED_SECRET = (
    r"(?i:pass(?:word|wd|phrase|code)|\bpwd|_pass|secret|token|(?:api|access|secret|private|auth)[ _-]?key"
    r"|密码|密钥|口令|[Пп]ароль)|_KEY|\bPIN"
)
# A plain word counts as a secret only after "password:" and the like, and then only if nothing follows it.
_SECRET = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z)"
    r"|\b(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|xapp-|hf_|npm_|gsk_"
    r"|tvly-|pplx-|xai-|pypi-AgE|AIza|AKIA|ASIA)(?=[\w-]{0,200}?[\dA-Z])[\w-]{16,}"
    r"|\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]+|(?<!\d)\d{8,10}:AA[\w-]{30,}"
    r"|(?P<scheme>\bBearer |Authorization: Basic |hooks\.slack\.com/services/|/api/webhooks/)"
    r"(?=[\w.~+/=-]{0,200}?[\d=])[\w.~+/=-]{7,}[\w=]"
    r"|(?P<user>://[^\s:/@]{0,200}:)[^\s/]{1,200}(?=@)"
    r"|(?P<code>(?:\bPIN|(?i:passcode))(?:[:=*` ]+(?:is )?))\d{4,}\b"
    r"|(?P<word>(?i:pass(?:word|wd|phrase))[\"'*]*(?:=|: ?| = )[* ]*[\"'`]?)"
    r"(?!(?i:none|null|true|false|string|required|unknown|unchanged)\b)[\w-]{4,}(?=[\"'`]|\.?(?:~~|[ \t]*$))"
    rf"|(?P<key>(?:{_NAMED_SECRET})[\"'*]*(?:[=：是为] ?|:[* ]*| = | is )[\"'`]?)"
    r"(?![$<{~/]|\d{4}-\d\d-\d\d|https?:|process\.env|os\.environ)"
    r"(?=[^\s\"'`]{0,200}?(?:\d|[a-z]-[a-z]+-|[!@$%]\w)|[A-Za-z_-]{24})[!#-&(-+\--_a-~]{5,}[\w=!]",
    re.S | re.A | re.M,
)
MASK = "••••••"
SUPERSEDED = re.compile(r"~~(?P<old>(?:(?!~~).)+)~~ \(superseded \d{4}-\d\d-\d\d: [^\n]*?\.\)", re.S)


def mask(text: str) -> str:
    """Hide keys, tokens and passwords."""
    return _SECRET.sub(lambda found: _lead(found) + MASK, text)


def redact(text: str) -> str:
    """For what is written to a file, where a mask would later be taken for a secret to put back."""
    return mask(text).replace(MASK, "[secret]")


def secrets_in(text: str) -> list[str]:
    return [found[0][len(_lead(found)) :] for found in _SECRET.finditer(text)]


def unmask(text: str, original: str) -> str:
    """Edited text, with each mask turned back into the secret of `original` that it hid.

    A mask is known by the words before it, or else by its turn if none was added or removed.
    """
    hidden = secrets_in(original)
    if not hidden and MASK in original:
        return text
    old, new = mask(original).split(MASK), text.split(MASK)
    old_leads, new_leads = ([part.rpartition("\n")[2][-30:] for part in parts[:-1]] for parts in (old, new))
    turns = [_turn(lead, old_leads, n if len(old) == len(new) else None) for n, lead in enumerate(new_leads)]
    secrets = [hidden[turn] for turn in turns if turn is not None and len(old_leads) == len(hidden)]
    broken = hidden and MASK[:2] in "\n".join(new) and MASK[:2] not in original
    if broken or len(secrets) < len(turns) or len(set(turns)) < len(turns):
        raise GardenError(
            f"It is unclear which secret {MASK} stands for. Type the secret, or remove the mask."
        )
    return "".join(part + secret for part, secret in zip(new, [*secrets, ""], strict=True))


def _turn(lead: str, old_leads: list[str], same_place: int | None) -> int | None:
    """Which of the old masks follows these words. None if the words and the order disagree."""
    from rapidfuzz.distance import Postfix

    if old_leads.count(lead) == 1:
        return old_leads.index(lead)
    shared = [Postfix.similarity(lead.rstrip(), old.rstrip()) for old in old_leads]
    alike = [turn for turn, length in enumerate(shared) if length == max(shared) > 1]
    if same_place is None:
        return alike[0] if len(alike) == 1 else None
    return same_place if same_place in alike or not alike else None


def _lead(secret: re.Match[str]) -> str:
    """The words that show it to be a secret, and stay visible."""
    return secret[secret.lastgroup] if secret.lastgroup else ""


def supersede(old: str, new: str, now: float) -> str:
    """A logged claim, struck through, with a dated note of what replaced it."""
    note = shorten(plain(redact(new)), 160).replace(".)", ")").rstrip(".。")
    return f"~~{old}~~ (superseded {day_of(now)}: {note}.)"


def current(text: str) -> str:
    """The text without its superseded claims and their notes."""
    return SUPERSEDED.sub("", text) if "~~" in text else text


def is_superseded(memory: Memory) -> bool:
    """Whether nothing is left of it but superseded claims."""
    return "~~" in memory.text and not has_words(undated(current(memory.text)))


def unix_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encodable(text: str) -> str:
    """With "?" for each lone surrogate, which JSON and command lines allow and UTF-8 does not."""
    return text.encode(errors="replace").decode()


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def letters(text: str) -> str:
    """Only the letters and digits, to compare texts however they are laid out."""
    return re.sub(r"[\W_]+", "", text)


def folded(text: str) -> str:
    """The same for copies that differ in case, spacing or a full stop. Signs count, as -5 is not 5."""
    return " ".join(text.casefold().split()).rstrip(".。")


def undated(text: str) -> str:
    """The text without the date that opens it."""
    opening = OPENING_DATE.match(text)
    return text[opening.end() :] if opening and opening.end() < len(text) else text


def plain(text: str) -> str:
    """The words of some Markdown, line by line."""
    text = _LINE_MARKUP.sub("", _LINK.sub(r"\1", COMMENT.sub("", text)))
    return _EMPHASIS.sub(r"\1", text).strip()


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. A line that opens in lower case continues the one before."""
    starts, ends = [0], []
    for gap in _SENTENCE_END.finditer(text):
        ends.append(gap.start())
        starts.append(gap.end())
    spans = zip(starts, [*ends, len(text)], strict=True)
    return [(start, end) for start, end in spans if has_words(text[start:end])]


def sentences(text: str) -> list[str]:
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


def shorten(text: str, length: int) -> str:
    """One line of at most this many characters."""
    line = " ".join(text[: length * 4].split())
    if len(line) <= length:
        return line
    head = textwrap.shorten(line, length, placeholder="…")
    return head if len(head) > length * 0.7 else line[: length - 1] + "…"


def abridged(text: str, length: int) -> str:
    """The start of some memory text as one plain line, without its date and with secrets masked."""
    return shorten(plain(mask(undated(text))), length)


def quoted(text: str, length: int = 70) -> str:
    """Some memory text, fit for a title."""
    return f"“{abridged(text, length)}”"


def gist(memory: Memory, length: int = 200) -> str:
    """One line that stands for a memory, with secrets masked."""
    lines = plain(mask(f"{memory.title}\n{undated(memory.text)}")[: length * 6]).split("\n")
    return shorten(" · ".join(line.strip(" |") for line in lines if has_words(line)) or memory.text, length)


def without_symbols(text: str) -> str:
    """Drop emoji and the like, which carry no subject."""
    return text if text.isascii() else "".join(c for c in text if category(c) != "So" and c != "\ufe0f")


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 memory" and "1,200 memories"."""
    many = plural or (noun[:-1] + "ies" if re.search("[^aeiou]y$", noun) else noun + "s")
    return f"{count:,} {noun if count == 1 else many}"
