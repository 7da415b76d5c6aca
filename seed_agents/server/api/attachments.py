"""Files that belong to one session."""

import asyncio
import re
from pathlib import Path

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call
from seed_agents.server.safety import visitors
from seed_agents.server.store import attachments
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.attaching import attach

MAX_BYTES = 100 * 1024 * 1024
MAX_PER_MESSAGE = 16


def admit(tx: Transaction, call: Call, action: a.UploadSessionAttachment) -> a.UploadSessionAttachment:
    check_new(tx, call, action.name, len(action.content))
    return action


async def upload(call: Call, action: a.UploadSessionAttachment) -> JsonMap:
    with call.server.folders.draft() as draft:
        await asyncio.to_thread(draft.write_bytes, action.content)
        return await deliver(call, call.resource, draft, action.name, action.mime_type)


async def deliver(call: Call, session: Row, draft: Path, name: str, claimed_type: str | None) -> JsonMap:
    attachment = await attach(
        call.server, session.account, session.agent_id, session.id, draft, name, claimed_type
    )
    return {"attachment": attachments.info(attachment)}


def find(tx: Transaction, _call: Call, action: a.ReadSessionAttachment) -> Row:
    """A continued chat opens with a copy of a message, whose files are its predecessor's."""
    if found := attachments.find_visible(tx, action.session_id, action.attachment_id):
        return found
    raise Refusal("Attachment not found.", 404)


async def read(call: Call, attachment: Row) -> JsonMap:
    location = call.server.folders.attachment(call.resource.agent_id, attachment.session_id, attachment.id)
    call.claim_reply(attachment.size)
    try:
        return {
            "attachment": attachments.info(attachment),
            "data": await asyncio.to_thread(location.read_bytes),
        }
    except FileNotFoundError:
        raise Refusal("Attachment not found.", 404) from None


async def erase(call: Call, reply: JsonMap) -> JsonMap:
    """Follows the deletion of a session."""
    session = call.resource
    await call.server.wrench.stop(session.id)
    await asyncio.to_thread(call.server.folders.erase_attachments, session.agent_id, session.id)
    return reply


def of_message(tx: Transaction, action: a.MessageSession) -> list[JsonMap]:
    ids = dict.fromkeys(part.id for part in action.content if isinstance(part, a.AttachmentPart))
    if len(ids) > MAX_PER_MESSAGE:
        raise Refusal(f"A message can have at most {MAX_PER_MESSAGE} attachments.")
    return [attachments.info(attachments.require(tx, action.session_id, each)) for each in ids]


def check_new(tx: Transaction, call: Call, name: str, size: int) -> None:
    if re.search(r"[\x00-\x1f\x7f]", name):
        raise Refusal("A file's name cannot hold line breaks or other control characters.")
    call.charge_visitor(tx, visitors.ATTACHED, (size // visitors.MIB + 1) * visitors.MIB)
