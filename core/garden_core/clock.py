"""Times are Unix seconds everywhere; these convert at the edges. No zone means UTC."""

from collections.abc import Callable
from datetime import UTC, datetime

Clock = Callable[[], float]

DAY = 86_400.0
# A log is named by its writer's local date, which can run this far ahead of UTC.
ZONE_LEAD = 14 * 3_600.0
# Moments outside these years are typing errors or milliseconds, and cannot be shown as dates.
EARLIEST, LATEST = -2_208_988_800.0, 32_503_680_000.0


def parse_time(text: str) -> float | None:
    """Read an ISO 8601 time or Unix seconds; None if it is neither."""
    try:
        moment = datetime.fromisoformat(text.strip())
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        try:
            seconds = float(text)
        except ValueError:
            return None
    return seconds if EARLIEST < seconds < LATEST else None


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def day_of(seconds: float) -> str:
    return iso(seconds)[:10]
