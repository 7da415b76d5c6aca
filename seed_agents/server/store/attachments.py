"""The records of files attached to sessions. Their bytes are on disk."""

import re
from collections.abc import Iterable
from hashlib import sha256

from sqlalchemy import Row, bindparam, insert, select

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.events import Attachment
from seed_agents.server.folders import Folders
from seed_agents.server.store import sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import wire_form
from seed_agents.server.store.tables import attachments

MAX_PER_SESSION = 200

_OF_SESSION = select(attachments).filter_by(session_id=bindparam("session_id")).order_by("created_at", "id")
_FIND = _OF_SESSION.filter_by(id=bindparam("id"))
_ID = re.compile(rb"(?:attachment:|\x62id\x78\x40)([0-9a-f]{64})")
"""In an address, or as the CBOR of an `id` field."""

info = wire_form(attachments, Attachment)


def require(tx: Transaction, session_id: str, attachment_id: str) -> Row:
    if found := tx.first(_FIND, session_id=session_id, id=attachment_id):
        return found
    raise Refusal("Attachment not found.", 404)


def visible_from(tx: Transaction, session_id: str | None) -> list[Row]:
    """A session's own, and those of the sessions of the same agent that it works for or continues."""
    found: list[Row] = []
    agent_id = None
    while session_id and (session := sessions.find(tx, session_id)) and agent_id in (None, session.agent_id):
        agent_id = session.agent_id
        found += tx.all(_OF_SESSION, session_id=session_id)
        session_id = session.parent_session_id or session.predecessor_id
    return found


def find_visible(tx: Transaction, session_id: str | None, attachment_id: str) -> Row | None:
    return next((each for each in visible_from(tx, session_id) if each.id == attachment_id), None)


def add(tx: Transaction, session_id: str, digest: str, name: str, mime_type: str | None, size: int) -> Row:
    """The id is the digest of the bytes, unless the session has those under another name already."""
    sessions.require(tx, session_id)
    known = {each.id: each for each in tx.all(_OF_SESSION, session_id=session_id)}
    taken = digest in known and known[digest].name != name
    attachment_id = sha256(f"{digest}/{name}".encode()).hexdigest() if taken else digest
    if attachment_id in known:
        return known[attachment_id]
    if len(known) >= MAX_PER_SESSION:
        raise Refusal(f"A chat can have at most {MAX_PER_SESSION} attachments. Start another one.", 413)
    values = {"session_id": session_id, "name": name, "mime_type": mime_type, "size": size}
    return tx.one(insert(attachments).returning(attachments), id=attachment_id, created_at=tx.now, **values)


def ids_in(record: bytes) -> set[str]:
    """Of the attachments that an encoded event may refer to."""
    return {found.decode() for found in _ID.findall(record)} if b"attachment" in record else set()


def share(tx: Transaction, folders: Folders, files: Iterable[Row], session: Row) -> None:
    """Make other sessions' files the session's own too, so that they outlive those sessions."""
    own = {each.id for each in tx.all(_OF_SESSION, session_id=session.id)}
    for file in files:
        if file.id not in own:
            own.add(file.id)
            tx.execute(insert(attachments), **file._asdict() | {"session_id": session.id})
            folders.share_attachment(session.agent_id, file.id, file.session_id, session.id)
