"""Guests: throwaway accounts, which can read and chat and do nothing else."""

import time
from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network

from sqlalchemy import Engine
from sqlmodel import col, delete, func, select

from seed_agents.accounts.tables import GuestArrivalRow as Row
from seed_agents.accounts.tables import in_turn
from seed_agents.client import AgentsClient
from seed_agents.protocol import actions
from seed_agents.protocol.actions import Action, ReplyT
from seed_agents.protocol.errors import Refusal

MOST_FROM_ONE_NETWORK = 30
WINDOW_SECONDS = 3600

_READING = ("Get", "List", "Read", "Search")
_CHATTING = (
    actions.CreateSession,
    actions.ForkSession,
    actions.MessageSession,
    actions.StopSession,
    actions.RetrySession,
    actions.UploadSessionAttachment,
    actions.BeginFileUpload,
    actions.AppendFileUploadChunk,
    actions.CommitFileUpload,
    actions.AbortFileUpload,
)


class NotForGuests(Refusal):
    def __init__(self) -> None:
        super().__init__("A guest can only chat with public agents. Sign in to do more.", 403)


class GuestClient(AgentsClient):
    """To a server, a guest is an account like any other. But only this site holds its key."""

    async def send(self, action: Action[ReplyT]) -> ReplyT:
        if not (type(action) in _CHATTING or type(action).__name__.startswith(_READING)):
            raise NotForGuests
        return await super().send(action)


def admit(engine: Engine, address: str, most_in_all: int) -> None:
    """Counts a new guest, or raises a `Refusal` if the last hour has had too many. It blocks."""
    network, count = network_of(address), select(func.count()).select_from(Row)
    with in_turn(engine) as session:
        session.exec(delete(Row).where(col(Row.created_at) <= time.time() - WINDOW_SECONDS))
        if session.exec(count.filter_by(network=network)).one() >= MOST_FROM_ONE_NETWORK:
            raise Refusal("Too many guests have come from your network. Sign in, or try in an hour.", 429)
        if session.exec(count).one() >= most_in_all:
            raise Refusal("This site has no room for more guests now. Sign in, or try in an hour.", 429)
        session.add(Row(network=network, created_at=time.time()))


def network_of(address: str) -> str:
    """One household has a whole /64 of IPv6 addresses."""
    with suppress(ValueError):
        six = IPv6Address(address)
        return str(six.ipv4_mapped or IPv6Network((int(six), 64), strict=False))
    return address
