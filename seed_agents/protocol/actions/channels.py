"""Binding agents to chat channels. Our server only."""

from seed_agents.protocol.actions.base import Action, Name, Reply
from seed_agents.protocol.channels import Audience, BindingInfo, CredentialInfo, Platform


class BindingReply(Reply):
    binding: BindingInfo


class BindingsReply(Reply):
    bindings: list[BindingInfo]


class BindingIdReply(Reply):
    binding_id: str


class CredentialsReply(Reply):
    credentials: list[CredentialInfo]
    file: str | None = None
    """Where the operator adds them. Only the data folder's local account is told."""
    problem: str | None = None
    """Why the file cannot be read."""


class BindChannel(Action[BindingReply]):
    """Binding an agent to a channel that it already has changes that binding's user and audience."""

    agent_id: Name
    platform: Platform
    channel_id: Name
    credential: Name
    user_id: str | None = None
    """Blank counts as none."""
    audience: Audience | None = None
    """By default `user` if there is one, and otherwise `members`."""


class UnbindChannel(Action[BindingIdReply]):
    binding_id: Name


class ListChannelBindings(Action[BindingsReply]):
    """Those of all the account's own agents."""


class ListChannelCredentials(Action[CredentialsReply]):
    """The names that the operator has given this account."""
