"""Times on the wire are Unix milliseconds."""

from datetime import UTC, datetime

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
_LAST_SECOND = 253_402_300_799


def utc_at(instant: int) -> datetime:
    """To the second. An author or a server can claim any number, so it is kept to what a date holds."""
    return datetime.fromtimestamp(min(max(instant // 1000, 0), _LAST_SECOND), UTC)
