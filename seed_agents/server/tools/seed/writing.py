"""Writing to `hm://`. An action works out the blobs, and only this module sends them."""

from collections.abc import Awaitable, Callable

from seed_agents.hypermedia import blobs
from seed_agents.protocol.errors import Unreachable
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.model import JsonMap
from seed_agents.server.identities.keys import author_for
from seed_agents.server.store.rows import present
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.tools.seed import comments, documents, places, text
from seed_agents.server.tools.seed.request import Publication, Request, require_grant
from seed_agents.server.tools.seed.web_links import resolve

MAX_CONTENT_BYTES = 256 * 1024
_INPUT = ("name", "description", "icon", "commentId")
_UNSUPPORTED = ("draft.", "contact.", "capability.", "profile.alias")
"""Actions that Seed's own server has."""


async def _update_profile(request: Request) -> Publication:
    account_id = request.key.account_id
    if request.address.account != account_id:
        raise ToolError(f"You can change only your own profile, at hm://{account_id}/:profile.", 403)
    old = await request.site.account(account_id)
    known = old.metadata if old else {}
    before = {"name": known.get("name"), "description": known.get("summary"), "icon": known.get("icon")}
    if not (changes := {name: request.options[name] for name in before if name in request.options}):
        raise ToolError("Give options.input with any of name, description and icon.")
    name, description, icon = (str(value or "").strip() for value in (before | changes).values())
    if not name or (icon and not icon.startswith("ipfs://")):
        raise ToolError("A profile needs a name, and its icon must be an ipfs:// address.")
    made = blobs.profile(request.key, name, avatar=icon, description=description)
    fields = text.located(request.site, HmId(account_id, view="profile")) | {"title": name}
    return Publication([made], f"Updated the profile of {name}.", fields)


COMMANDS: dict[str, Callable[[Request], Awaitable[Publication]]] = {
    "document.create": documents.create,
    "document.update": documents.update,
    "document.move": places.move,
    "document.fork": places.fork,
    "document.redirect": places.redirect,
    "document.delete": places.delete,
    "comment.create": comments.create,
    "comment.update": comments.update,
    "comment.delete": comments.delete,
    "profile.update": _update_profile,
}


async def write(context: ToolContext, _rest: str, arguments: JsonMap) -> JsonMap:
    require_grant(context)
    if len((content := arguments.get("content", "")).encode()) > MAX_CONTENT_BYTES:
        raise ToolError(f"The content is over {MAX_CONTENT_BYTES >> 10} KiB. Split it into documents.", 413)
    options = _options(arguments["options"])
    if (action := options.get("action", "")).startswith(_UNSUPPORTED):
        raise ToolError(
            f"This server does not support “{action}”: it has no drafts, contacts, aliases or capabilities. "
            "See ~/tools/write/documents."
        )
    if "fromPath" in options or "fromAttachment" in options:
        raise ToolError("This server publishes only what is in `content`. Read the file, and give its text.")
    author = await author_for(context, next(filter(None, options.get("signer", {}).values()), None))
    address = await resolve(context, arguments["address"])
    command = _command(address, options)
    made = await COMMANDS[command](Request(context, author.key, address, content, options))

    signer = present(publicKey=author.key.account_id, profileName=author.label)
    result = made.fields | {"type": "hypermedia_write_result", "command": command, "signer": signer}
    if arguments.get("dryRun"):
        kept = {name: value for name, value in result.items() if name not in ("version", "url")}
        return kept | {
            "dryRun": True,
            "message": f"Nothing was published. It would have said: {made.message}",
        }
    try:
        await context.server.site.publish(made.blobs)
    except Unreachable as error:
        raise ToolError(
            f"{error} It may have been published even so: read it before you retry.", 502
        ) from None
    return result | {"message": made.message}


def _options(given: JsonMap) -> JsonMap:
    """Models that fill in every field send "" and false for the ones they do not mean."""
    inner = {name: str(value or "") for name, value in given.get("input", {}).items() if name in _INPUT}
    return inner | {name: value for name, value in given.items() if value}


def _command(address: HmId, options: JsonMap) -> str:
    """The action in its full form. The address says what a plain `update` or `delete` applies to."""
    is_comment = "replyTo" in options or "target" in options
    implied = "delete" if options.get("delete") else "comment" if is_comment else "document"
    action = str(options.get("action", implied))
    subject = "comment" if address.comment else address.view or "document"
    if action in ("document", "comment"):
        command = f"{action}.create"
    else:
        command = action if "." in action else f"{subject}.{action}"
    if command not in COMMANDS or (command.startswith("document.") and subject != "document"):
        raise ToolError(
            f"The action “{action[:40]}” does not apply to that address. See ~/tools/write/documents."
        )
    if "target" in options and command != "comment.create":
        raise ToolError("options.target is only for a new comment. Write to the address that you mean.")
    return command
