"""The date in a field that a person may have typed."""

import re
from datetime import datetime

from garden_core.clock import parse_time

_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
# Two readings that differ in every assumption agree only on a date that is complete and unambiguous.
_READINGS = ((True, datetime.fromisoformat("2000-01-01")), (False, datetime.fromisoformat("2004-03-03")))


def read_date(text: str) -> float | None:
    """None for 03/06/2025, which is March to some and June to others."""
    if (time := parse_time(text)) is not None or not _YEAR.search(text) or len(text) > 60:
        return time
    from dateutil import parser

    year_first = bool(_YEAR.match(text))
    try:
        found = {
            parser.parse(
                text,
                default=default,
                dayfirst=day_first and not year_first,
                tzinfos=lambda _, offset: offset or 0,
            )
            for day_first, default in _READINGS
        }
    except (ValueError, OverflowError):
        return None
    return parse_time(found.pop().isoformat()) if len(found) == 1 else None
