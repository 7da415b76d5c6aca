"""What a platform's module provides, and what it reports."""

import asyncio
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from seed_agents.server.channels.credentials import Secret
from seed_agents.server.settings import ServerSettings

REJECTED = "The platform rejected the credential. The operator can correct it in the credentials file."
UNREACHABLE = "The platform cannot be reached."
NO_ACCESS = "The bot cannot post there. Check the channel id, and that the bot is in that channel."
RATE_LIMITED = "The platform asked us to slow down."


class Trouble(Exception):
    """Its text is ours and safe to show. A library's own may quote a token."""

    def __init__(self, problem: str, *, lasting: bool = False, wait: float | None = None) -> None:
        super().__init__(problem)
        self.lasting = lasting
        """Trying the same again will not help."""
        self.wait = wait
        """The seconds that a 429 asked for."""


@dataclass(frozen=True)
class Message:
    channel_id: str
    id: str
    user_id: str
    user_name: str
    text: str


@dataclass(frozen=True)
class Press:
    channel_id: str
    user_id: str
    data: str


class Listener(Protocol):
    def up(self) -> None: ...

    def down(self) -> None:
        """The library has lost its socket and is getting it back."""

    async def hear(self, message: Message) -> None:
        """Returns once the message is stored, so it can then be acknowledged."""
        ...

    async def press(self, press: Press) -> str:
        """Returns what to tell the person who pressed."""
        ...


Buttons = dict[str, str]
"""Each label, with the data that a press brings back."""


class Link(ABC):
    """One attempt at a connection. Its methods raise the library's errors, which `explained` translates."""

    def __init__(self, secret: Secret, settings: ServerSettings, listener: Listener) -> None:
        self.secret = secret
        self.settings = settings
        self.listener = listener

    @abstractmethod
    def explained(self) -> AbstractContextManager[None]:
        """Turns the errors that it knows into `Trouble`."""

    @abstractmethod
    async def listen(self) -> None:
        """Ends only when the connection does."""

    @abstractmethod
    async def send(self, channel_id: str, text: str, buttons: Buttons, key: str) -> str:
        """Returns the message's id. `key` is the same whenever this message is tried again."""

    @abstractmethod
    async def replace(self, channel_id: str, message_id: str, text: str) -> None:
        """Change a message's text and take its buttons away."""

    @abstractmethod
    async def show_typing(self, channel_id: str) -> None: ...


class Pace:
    """Lets `burst` callers through at once, and after that one every `gap` seconds."""

    def __init__(self, gap: float, burst: int = 3) -> None:
        self._gap = gap
        self._allowance = gap * (burst - 1)
        self._due = 0.0

    async def wait(self) -> None:
        now = asyncio.get_running_loop().time()
        due = max(self._due, now)
        self._due = due + self._gap
        await asyncio.sleep(due - self._allowance - now)
