"""The beat that streamed text moves to. All replies share it, so the process wakes once for all of them."""

import time

SECONDS = 0.05


def current() -> int:
    # The loop's timers count in milliseconds, so one set for a beat can fire just before it.
    return int((time.monotonic() + 0.002) / SECONDS)


def seconds_until(beat: int) -> float:
    return beat * SECONDS - time.monotonic()
