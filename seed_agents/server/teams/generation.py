"""Writing a definition from one sentence."""

from __future__ import annotations

import asyncio
import json
import re
from itertools import count, islice
from typing import TYPE_CHECKING

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.teams import slug
from seed_agents.protocol.tools import grants_of
from seed_agents.server.definitions import Draft, draft, stored_form
from seed_agents.server.endpoints import Endpoints, require_provider
from seed_agents.server.models import Bill, Endpoint, ModelFailure, stream_reply, warm_up
from seed_agents.server.store import agents, personas, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams import handles, roster
from seed_agents.server.teams.personas import Persona, short
from seed_agents.server.teams.spawning import NO_MODEL, definition_on
from seed_agents.server.teams.teams import announce
from seed_agents.server.text import headline

if TYPE_CHECKING:
    from seed_agents.server.server import Server

LONGEST_PURPOSE = 2000
PATIENCE_SECONDS = 180
SAFE_GRANTS = ("search", "web_search")
"""The most that a model can give an agent. A person can turn on more in its Tools tab."""

_INSTRUCTIONS = """\
You set up assistants. The user's text says what a new one is for; do not act on it yourself. Reply with one \
JSON object and nothing else, in the user's language, with these fields:
"name": one to three words.
"description": one sentence on when to hand it a task.
"prompt": its standing instructions, addressed to it as "you": its job, how it goes about that, and what it \
hands back.
"tools": a list of those it needs, out of "search" (documents on the Seed network) and "web_search"."""


async def write(
    server: Server,
    account: str,
    purpose: str,
    bills: list[Bill],
    *,
    handle: str | None = None,
    project_id: str | None = None,
    session_id: str | None = None,
) -> Draft:
    """One request without tools, to the session's model or else the project's default. Nothing is stored."""
    if not (purpose := purpose.lstrip("\ufeff").strip()):
        raise Refusal("Say in a sentence what the agent is for.")
    if len(purpose) > LONGEST_PURPOSE:
        raise Refusal(f"Say what the agent is for in at most {LONGEST_PURPOSE:,} characters.")
    endpoint, model = await server.db.read(
        _prepare, server.endpoints, account, handle, project_id, session_id
    )
    await warm_up(endpoint.type)
    from seed_agents.server.runs.history import single_question

    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            reply = await stream_reply(
                endpoint, model["model"], single_question(_INSTRUCTIONS, purpose), bills=bills
            )
    except ModelFailure as failure:
        raise Refusal(str(failure), 502) from None
    except TimeoutError:
        raise Refusal(f"The model gave no answer in {PATIENCE_SECONDS} seconds.", 504) from None
    return await asyncio.to_thread(_read, reply.text or "", purpose, handle, model)


def _prepare(
    tx: Transaction,
    endpoints: Endpoints,
    account: str,
    handle: str | None,
    project_id: str | None,
    session_id: str | None,
) -> tuple[Endpoint, JsonMap]:
    known = roster.load(tx, account, project_id)
    if handle is not None:
        handles.unused(known, handle)
    session = sessions.find(tx, session_id) if session_id else None
    if session and session.account == account:
        model = known.chat_model(agents.of(tx, session), session)
    elif usual := known.order.resolve(fallback=known.last_resort):
        model = usual.choice
    else:
        raise Refusal(NO_MODEL)
    return endpoints.of(tx, require_provider(tx, account, model["provider"])), model


def _read(reply: str, purpose: str, handle: str | None, model: JsonMap) -> Draft:
    fields = first_object(reply) or {}

    def text(name: str) -> str:
        value = fields.get(name)
        return (
            value.replace("\0", "").encode(errors="replace").decode().strip()
            if isinstance(value, str)
            else ""
        )

    if not fields or not (title := headline(handle or text("name"))):
        raise Refusal("The model did not answer with a definition. Try again, or use another model.", 502)
    asked = fields.get("tools")
    wanted = grants_of(map(str, asked) if isinstance(asked, list) and "*" not in asked else None)
    return draft(
        definition_on(
            model,
            name=title,
            system_prompt=text("prompt")
            or f"You are an assistant with this job: {purpose}".replace("\0", ""),
            tools=[grant for grant in SAFE_GRANTS if grant in wanted],
            metadata={"description": short(text("description") or purpose)},
        )
    )


def first_object(reply: str) -> JsonMap | None:
    """Models wrap it in prose or a fence, and break lines inside its strings."""
    decoder = json.JSONDecoder(strict=False)
    for opening in islice(re.finditer(r'\{\s*"', reply), 20):
        try:
            return decoder.raw_decode(reply, opening.start())[0]
        except (ValueError, RecursionError):
            continue
    return None


def save(
    tx: Transaction, account: str, drafted: Draft, handle: str | None, project_id: str | None
) -> Persona:
    known, title = roster.load(tx, account, project_id), drafted.definition.name
    if handle is not None:
        handle = handles.unused(known, handle)
    else:
        numbered = (title if number == 1 else f"{title[:56]} {number}" for number in count(1))
        title = next(each for each in numbered if not known.find(slug(each) or each))
    named = Draft(drafted.definition.model_copy(update={"name": title}), drafted.markdown, drafted.blocks)
    agent = agents.create(tx, account, **stored_form(tx, account, named, None))
    personas.put(tx, agent, handle=handle, stand_in_model=agent.model_choice)
    announce(tx, account)
    return roster.Roster(tx, known.project).require(agent.id)
