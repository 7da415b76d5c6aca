"""Every error that a caller can catch. Each message is fit to show to a person.

SeedAgentsError
├── Malformed      bytes or text that are not what they claim to be
├── Refusal        a request was turned down; `status` is its HTTP status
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


class Unreachable(SeedAgentsError):
    pass
