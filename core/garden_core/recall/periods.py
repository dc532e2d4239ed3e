"""The days that a query speaks of, and how near each memory lies to them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import numpy as np

from garden_core.arrays import Floats
from garden_core.clock import DAY

Period = tuple[date, date]
"""Its first day, and the day after its last."""

_MONTH_ENDINGS = {
    "jan": "uary", "feb": "ruary", "mar": "ch", "apr": "il", "may": "", "jun": "e",
    "jul": "y", "aug": "ust", "sep": "t|tember", "oct": "ober", "nov": "ember", "dec": "ember",
}  # fmt: skip
_MONTHS = tuple(_MONTH_ENDINGS)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH = rf"(?P<month>{'|'.join(f'{month}(?:{end})?' for month, end in _MONTH_ENDINGS.items())})\b\.?"
_DATES = (
    r"\b(?P<year>\d{4})[-/](?P<month>\d\d)(?:[-/](?P<day>\d\d))?\b",
    r"(?:(?P<year>\d{4})年)?(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?",
    rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?{_MONTH}(?:,? ?(?P<year>\d{{4}}))?",
    rf"\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?:,? ?(?P<year>\d{{4}}))?",
    rf"\b{_MONTH},? (?:of )?(?P<year>\d{{4}})\b",
    rf"\b(?:in|of|during|last|this|early|late|mid)[ -]{_MONTH}",
    r"\b(?:in|of|during|spring|summer|autumn|fall|winter) (?P<year>(?:19|20)\d\d)\b",
)
_DAYS_BACK = {
    "day before yesterday|前天": (2, 2),
    "yesterday|last night|昨天": (1, 1),
    "today|tonight|this morning|今天": (0, 0),
    "this week|本周|这周": (6, 0),
    "last week|past week|上周": (13, 1),
    "this month|本月|这个月": (30, 0),
    "last month|past month|上个月": (61, 7),
}
"""From how many days back to how many. People are loose about where a week or a month begins."""
_CUES = (*_MONTHS, *"0123456789")
_MOST_PERIODS = 12
_YEARS_BACK = 4
_DAYS_BEFORE, _DAYS_AFTER = 2, 7
"""Things are written of shortly before they happen, and for longer afterwards."""


def periods_in(text: str, now: float, newest: float) -> tuple[list[Period], str]:
    """The periods named, and the rest of the text. A date with no year may be in any recent one."""
    text, today = text.lower(), _day(now)
    found: list[Period] = []
    for pattern in _DATES if any(cue in text for cue in _CUES) else ():
        for named in re.finditer(pattern, text):
            found += _stated(named.groupdict(), _day(newest).year)
        text = re.sub(pattern, " ", text)
    if found:  # "last week" is then counted from a date that the text gives, not from today
        return found[:_MOST_PERIODS], text
    weekdays = {
        f"last {name}|on {name}": ((today.weekday() - number - 1) % 7 + 1,) * 2
        for number, name in enumerate(_WEEKDAYS)
    }
    for phrases, (first, last) in (_DAYS_BACK | weekdays).items():
        for phrase in filter(text.__contains__, phrases.split("|")):
            found.append((today - timedelta(first), today - timedelta(last - 1)))
            text = text.replace(phrase, " ")
    return found, text


def nearness(periods: list[Period], created: Floats) -> Floats:
    """1 within a period, and falling away on either side."""
    days = (created / DAY).astype(np.float32)
    near = np.zeros_like(days)
    for period in periods:
        first, end = ((day - date(1970, 1, 1)).days for day in period)
        away = np.maximum((first - days) / _DAYS_BEFORE, (days - end) / _DAYS_AFTER).clip(0, 30)
        near = np.maximum(near, np.where((first <= days) & (days < end), 1, 0.8 * np.exp(-away)))
    return near


def _stated(parts: dict[str, str | None], latest_year: int) -> Iterator[Period]:
    year, month, day = parts.get("year"), parts.get("month") or "", parts.get("day")
    number = next((n for n, name in enumerate(_MONTHS, 1) if name == month[:3]), 0) or int(month or 0)
    for each in [int(year)] if year else range(latest_year, latest_year - _YEARS_BACK, -1):
        with suppress(ValueError, OverflowError):  # no such day
            first = date(each, number if month else 1, int(day or 1))
            later = first + timedelta(1 if day else 31 if month else 366)
            yield first, later if day else later.replace(day=1)


def _day(seconds: float) -> date:
    return datetime.fromtimestamp(seconds, UTC).date()
