"""Gets each identity's profile to the site, however long the site is away."""

from __future__ import annotations

import asyncio
from io import BytesIO
from typing import TYPE_CHECKING

from sqlalchemy import Row

from seed_agents.hypermedia import blobs
from seed_agents.hypermedia.blobs import Blob
from seed_agents.hypermedia.documents import new_document
from seed_agents.hypermedia.files import file_blobs
from seed_agents.hypermedia.markdown import to_blocks
from seed_agents.protocol.errors import SeedAgentsError
from seed_agents.protocol.ids import HmId
from seed_agents.server.identities import keys
from seed_agents.server.store import identities
from seed_agents.server.store.database import Transaction
from seed_agents.server.text import one_line

if TYPE_CHECKING:
    from seed_agents.server.server import Server

AT_A_TIME = 8
FIRST_PAUSE_MS = 1000
LONGEST_PAUSE_MS = 300_000
UNNAMED = "Agent"
HOME = "This account belongs to an AI agent. What it publishes is written by software, not by a person."


async def publish_those_due(server: Server) -> None:
    due = await server.db.read(identities.due, AT_A_TIME)
    await asyncio.gather(*(_attempt(server, identity) for identity in due))


async def _attempt(server: Server, identity: Row) -> None:
    try:
        made, icon = await _blobs_of(server, identity)
        await server.site.publish(made)
    except SeedAgentsError as problem:
        await server.db.write(_failed, identity, one_line(str(problem)))
    else:
        await server.db.write(_published, identity, icon)


async def _blobs_of(server: Server, identity: Row) -> tuple[list[Blob], str | None]:
    """Also returns the icon's address. The site is asked first, so that a second try undoes nothing."""
    key, name = keys.unseal(server.vault, identity), identity.label or UNNAMED
    # A profile replaces the one before, and an imported account may have more in it than we know.
    earlier = await server.site.account(key.account_id)
    known = {k: v for k, v in earlier.metadata.items() if isinstance(v, str)} if earlier else {}
    icon = identity.icon if identity.new_icon else known.get("icon") or identity.icon
    made = [*file_blobs(BytesIO(identity.new_icon))] if identity.new_icon else []
    made.append(
        blobs.profile(key, name, avatar=icon, description=known.get("summary"), ts=identity.updated_at)
    )
    home = HmId(key.account_id)
    if identity.needs_home and (await server.site.resource(home)).type in ("not-found", "error"):
        made += new_document(key, home, {"name": name}, to_blocks(HOME))
    return made, icon


def _published(tx: Transaction, tried: Row, icon: str | None) -> None:
    done = {"icon": icon, "publish_at": None, "new_icon": None, "publish_error": None, "failures": 0}
    _note(tx, tried, needs_home=False, **done)


def _failed(tx: Transaction, tried: Row, problem: str) -> None:
    pause = min(FIRST_PAUSE_MS << min(tried.failures, 20), LONGEST_PAUSE_MS)
    _note(tx, tried, publish_at=tx.now + pause, failures=tried.failures + 1, publish_error=problem)


def _note(tx: Transaction, tried: Row, **values: object) -> None:
    """An identity that was edited meanwhile stays due."""
    current = identities.records.find(tx, tried.account, tried.name)
    if current == tried:
        identities.note(tx, tried, **values)
        if values["publish_at"] is None or values["publish_error"] != tried.publish_error:
            identities.announce(tx, tried.account)
