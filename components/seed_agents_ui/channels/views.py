"""What the lists of bindings and their dialog show."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class BindingView:
    key: str
    platform: str
    """As people write it, such as "Telegram"."""
    channel_id: str
    detail: str = ""
    status: Literal["connecting", "connected", "failed"] | str = "connecting"
    problem: str = ""
    has_user: bool = False
    agent: str = ""
    agent_href: str = ""
    session_href: str = ""
    webhook_url: str = ""
    webhook_note: str = ""


@dataclass(frozen=True)
class NamedAgentView:
    key: str
    title: str
    handle: str = ""
    description: str = ""
    href: str = ""
    bindings: list[BindingView] = field(default_factory=list)


@dataclass(frozen=True)
class PlatformHelp:
    channel_label: str = ""
    channel: str = ""
    user: str = ""
    credential: str = ""
    example: str = ""
    """An entry for the credentials file."""


@dataclass(frozen=True)
class BindingForm:
    is_open: bool = False
    is_saved: bool = False
    """It is an existing binding, of which only the user and the audience can change."""
    agent_id: str = ""
    platform: str = ""
    credential: str = ""
    channel_id: str = ""
    user_id: str = ""
    audience: str = ""
