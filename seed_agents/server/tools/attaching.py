"""Makes a file an attachment of a chat, whether a person sent it or a tool returned it."""

from __future__ import annotations

import asyncio
import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Row

from seed_agents.server.store import attachments
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.memory import media_type

if TYPE_CHECKING:
    from seed_agents.server.server import Server

_MEDIA_TYPE = re.compile(r"[a-z0-9][\w!#$&^.+-]{0,126}/[a-z0-9][\w!#$&^.+-]{0,126}", re.ASCII)


async def attach(
    server: Server,
    owner: str,
    agent_id: str,
    session_id: str,
    draft: Path,
    name: str,
    claimed_type: str | None,
) -> Row:
    def measure() -> tuple[str, int]:
        with draft.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest(), file.tell()

    def store(tx: Transaction, digest: str, size: int) -> Row:
        attachment = attachments.add(tx, session_id, digest, name, _type_of(name, claimed_type), size)
        # Inside the transaction, so that no record lacks its file and no file outlives its session.
        location = server.folders.attachment(agent_id, session_id, attachment.id)
        location.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(location)
        return attachment

    digest, size = await asyncio.to_thread(measure)
    await server.storage.require(owner, size)
    return await server.db.write(store, digest, size)


def _type_of(name: str, claimed: str | None) -> str | None:
    kind = (claimed or "").partition(";")[0].strip().lower()
    return kind if _MEDIA_TYPE.fullmatch(kind) and kind != "application/octet-stream" else media_type(name)
