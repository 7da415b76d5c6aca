"""`read` and `write`, which hand each address to the kind that it starts with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from seed_agents.protocol.approvals import PUBLISHING, WRITING_TOOLS, WRITING_TRIGGERS
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools.verbs import WRITE
from seed_agents.server.channels.members import is_uninvited
from seed_agents.server.tools import contracts, files, records, replies, threads
from seed_agents.server.tools.context import NOT_FOR_VISITORS, Effect, ToolContext, ToolError
from seed_agents.server.tools.seed import activity, ipfs, reading, web_links, writing
from seed_agents.server.triggers import address as triggers

AddressHandler = Callable[[ToolContext, str, JsonMap], Awaitable[JsonMap]]
"""Takes what follows the prefix, and the verb's arguments, in which `options` is always present."""


@dataclass(frozen=True)
class AddressKind:
    prefix: str
    read: AddressHandler
    write: AddressHandler | None = None
    effect: Effect = "repeatable"
    """Of a write. A repeatable one that a crash cut off runs again."""
    has_dry_run: bool = False
    write_known_as: tuple[str, ...] = ()
    """The names beside `write` under which it can be set to ask first."""


KINDS = (
    AddressKind("~/memory/", files.read_memory, files.write_memory),
    AddressKind("~/tools/", contracts.read, contracts.write, write_known_as=(WRITING_TOOLS,)),
    AddressKind("~/triggers/", triggers.read, triggers.write, write_known_as=(WRITING_TRIGGERS,)),
    AddressKind("~/self/", records.read_self),
    AddressKind("thread:", threads.read),
    AddressKind("run:", records.read_run),
    AddressKind("attachment:", files.read_attachment),
    AddressKind("https://", web_links.read),
    AddressKind("http://", web_links.read),
    AddressKind(
        "hm://", reading.read, writing.write, effect="once", has_dry_run=True, write_known_as=(PUBLISHING,)
    ),
    AddressKind("ipfs://", ipfs.read, ipfs.write, write_known_as=(PUBLISHING,)),
    AddressKind("activity:", activity.read),
)

READ_BY_VISITORS = frozenset(
    {
        "~/memory/",
        "~/tools/",
        "~/self/",
        "thread:",
        "run:",
        "attachment:",
        "https://",
        "http://",
        "hm://",
        "ipfs://",
        "activity:",
    }
)
"""A kind that is not listed is closed to them. One that is must show them nothing of other people's chats."""
CLOSED_TO_STRANGERS = frozenset({"~/memory/", "~/self/"})
"""The owner chose to let visitors in. Nobody chose a stranger, and the reply to one is public."""


def opened_to_visitor(context: ToolContext) -> set[str]:
    """The kinds that the owner lets a visitor have written."""
    allowed = context.allowed
    switches = {
        "~/memory/": allowed.write_memory,
        "~/triggers/": allowed.write_triggers,
        "hm://": allowed.publish,
        "ipfs://": allowed.publish,
    }
    return {prefix for prefix, on in switches.items() if on}


async def read(context: ToolContext, arguments: JsonMap) -> JsonMap:
    kind, rest, arguments = _parse(arguments)
    if context.visitor and kind.prefix not in READ_BY_VISITORS | opened_to_visitor(context):
        raise ToolError(f"{kind.prefix} {NOT_FOR_VISITORS}", 403)
    if is_uninvited(context.visitor) and kind.prefix in CLOSED_TO_STRANGERS:
        raise ToolError(f"{kind.prefix} is not available in a chat that a stranger started.", 403)
    return await kind.read(context, rest, arguments)


async def write(context: ToolContext, arguments: JsonMap) -> JsonMap:
    kind, rest, arguments = _parse(arguments)
    if context.read_only:
        raise ToolError("Your role only reads. Put what should change in your report.", 403)
    if context.for_a_stranger:
        await replies.check_reply(context, arguments)
    elif context.visitor and kind.prefix not in opened_to_visitor(context):
        raise ToolError(f"Writing{' there' if opened_to_visitor(context) else ''} {NOT_FOR_VISITORS}", 403)
    if kind.write is None:
        raise ToolError("That address can only be read. Files go in ~/memory/<path>, Seed content in hm://….")
    if arguments.get("dryRun") and not kind.has_dry_run:
        raise ToolError("Nothing was written: dryRun is only for hm:// addresses.")
    shown = {name: value for name, value in arguments.items() if (name, value) != ("options", {})}
    # Rewriting a tool that asks first would change what its approvals stand for.
    rewritten = [contracts.tool_name(rest)] if kind.write is contracts.write else []
    context.ask_if_needed(WRITE.name, shown, *kind.write_known_as, *rewritten)
    return await kind.write(context, rest, arguments)


def effect_of_write(arguments: JsonMap) -> Effect:
    return _parse(arguments)[0].effect


def _parse(arguments: JsonMap) -> tuple[AddressKind, str, JsonMap]:
    address = arguments["address"].strip()
    for kind in KINDS:
        if f"{address.lower()}/".startswith(kind.prefix):
            return kind, address[len(kind.prefix) :], {"options": {}} | arguments | {"address": address}
    raise ToolError(
        f"“{address[:200]}” is not an address. Start a file's with ~/memory/ and a web page's with https://."
    )
