"""An agent's bindings to chat channels, and the credentials that they name."""

from typing import Literal

from seed_agents.protocol.model import Timestamped, WireModel

CHANNELS = "channels"
"""An extension: agents can be bound to chat channels."""
BINDINGS_CHANGED = "channel-bindings-changed"
"""The hint that an account gets when one of its bindings is added, removed or changes status."""

Platform = Literal["telegram", "discord", "slack", "kakao"]
PLATFORM_LABELS: dict[str, str] = {
    "telegram": "Telegram",
    "discord": "Discord",
    "slack": "Slack",
    "kakao": "KakaoTalk",
}

Audience = Literal["user", "members", "trusted"]
"""Whom the agent answers: the bound user alone; everyone, with few tools; or everyone, with all its tools."""


class BindingInfo(Timestamped):
    id: str
    agent_id: str
    agent_name: str
    platform: Platform | str
    channel_id: str
    """On KakaoTalk, the bot's id."""
    user_id: str | None = None
    """The only person who can answer an approval there."""
    credential: str
    audience: Audience | str
    status: Literal["connecting", "connected", "failed"] | str
    problem: str | None = None
    """Why it failed, or why its latest reply could not be sent."""
    session_id: str | None = None
    """The chat that its latest message went to."""
    webhook_path: str | None = None
    """KakaoTalk only: what follows the server's public origin in the skill's URL."""


class CredentialInfo(WireModel):
    name: str
    platform: Platform | str
