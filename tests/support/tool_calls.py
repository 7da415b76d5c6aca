"""Calls as a model makes them, and files to make them on."""

import json
from io import BytesIO

from PIL import Image

from seed_agents.protocol import actions as a
from tests.support.model_server import ToolCall

AWKWARD_NAMES = ["회의록_봄.txt", "회의록_밤.txt", "plan #2 (50%).txt", "plan #2 (50%25).txt", "a\\b: c?.txt"]


def read(address, **options):
    return ToolCall("read", {"address": address, "options": options})


def write(address, content=None, **options):
    return ToolCall("write", {"address": address, "content": content, "options": options})


def call(tool, **arguments):
    return ToolCall("call", {"tool": tool, "input": arguments})


def own_tool(name, source, schema=None):
    """The call that saves a Python tool."""
    document = {"description": "For a test.", "runtime": "python", "source": source}
    return write(f"~/tools/{name}", json.dumps(document | {"input": schema or {"type": "object"}}))


def by_hand(session_id, tool_call):
    return a.InvokeSessionTool(session_id=session_id, verb=tool_call.name, input=tool_call.arguments)


def picture(size=(8, 8), kind="PNG", colour="red", **options):
    Image.new("RGB", size, colour).save(data := BytesIO(), kind, **options)
    return data.getvalue()


async def attach(client, session_id, name, content, mime_type=None):
    action = a.UploadSessionAttachment(session_id=session_id, name=name, content=content, mime_type=mime_type)
    return (await client.send(action)).attachment


def message_with(session_id, *attachments):
    parts = [a.AttachmentPart(id=attachment.id) for attachment in attachments]
    return a.MessageSession(session_id=session_id, content=[a.TextPart(text="Look"), *parts])
