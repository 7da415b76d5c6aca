"""Every error that a caller can catch. Each message is fit to show to a person.

SeedAgentsError
├── Malformed      bytes or text that are not what they claim to be
├── Refusal        a request was turned down; `status` is its HTTP status
│   ├── TooSoon    raised in the server: a limit has been reached for `seconds` more
│   └── Changed    a memory file is not the version that the caller expected
└── Unreachable    the server gave no usable answer, so the action may or may not have run
"""


class SeedAgentsError(Exception):
    pass


class Malformed(SeedAgentsError, ValueError):
    pass


class Refusal(SeedAgentsError):
    def __init__(self, message: str, status: int = 400, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.code = code


class TooSoon(Refusal):
    def __init__(self, reason: str, seconds: int) -> None:
        size, unit = (3600, "hour") if seconds > 5400 else (60, "minute") if seconds > 90 else (1, "second")
        count = -(-seconds // size)
        super().__init__(f"{reason} Try again in {count} {unit}{'' if count == 1 else 's'}.", 429)
        self.seconds = seconds


class Changed(Refusal):
    def __init__(self, path: str, *, expected_none: bool = False) -> None:
        what = "already exists" if expected_none else "was changed or deleted meanwhile"
        super().__init__(f"{path} {what}.", 412, "version_mismatch")


class Unreachable(SeedAgentsError):
    pass
