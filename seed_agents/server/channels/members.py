"""Chats that a channel's members share. They run as a visitor's do, and are closed as a stranger's are."""

from sqlalchemy import Row

from seed_agents.server.triggers.strangers import is_stranger

_PREFIX = "channel:"


def visitor_for(binding: Row, chat: Row) -> str | None:
    """A name that no account has and no other channel shares, so this chat sees no other's."""
    alone_with_bound_user = chat.person == binding.user_id
    return f"{_PREFIX}{chat.id}" if binding.audience == "members" and not alone_with_bound_user else None


def are_members(visitor: str | None) -> bool:
    return visitor is not None and visitor.startswith(_PREFIX)


def is_uninvited(visitor: str | None) -> bool:
    """Unlike other visitors, they did not come through the public switches, which open the memory."""
    return is_stranger(visitor) or are_members(visitor)
