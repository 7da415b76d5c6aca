"""Carrying out slash commands. Whoever calls this has checked that the sender owns the account."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from sqlalchemy import Row

from seed_agents.protocol import commands as c
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.teams import Team
from seed_agents.server.definitions import Draft
from seed_agents.server.runs import calls, deletion, endings, queue
from seed_agents.server.runs.billing import billed
from seed_agents.server.store import events, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams import command_log, generation, teams
from seed_agents.server.teams.command_log import escaped
from seed_agents.server.teams.pipeline import run as pipeline
from seed_agents.server.teams.roster import Persona, Roster, load, of_session
from seed_agents.server.text import headline

if TYPE_CHECKING:
    from seed_agents.server.server import Server

CREATION = "definition"
"""The kind of run that `/agent create` is."""


def run_in_project(tx: Transaction, account: str, project_id: str | None, text: str) -> JsonMap:
    """Returns `ok`, `text` and, if an agent's files are left to erase, `deletedAgentId`."""

    def carry_out(typed: c.Typed) -> JsonMap:
        if typed.command in c.NEED_A_CHAT:
            raise Refusal("Send that command in a chat: it runs there, on that chat's model.")
        return _at_once(tx, load(tx, account, project_id), typed, None)

    return _answered(text, carry_out)


def run_in_session(tx: Transaction, session_id: str, messages: list[JsonMap]) -> JsonMap:
    """Logs the command. Returns as `run_in_project` does, with the answer's `eventId`; or else a `runId`."""
    session = sessions.require(tx, session_id)
    text, turn = "\n\n".join(message["rawMarkdown"] for message in messages), session.last_seq + 1
    for message in messages:
        events.append(tx, session_id, turn, command_log.typed(message))
    # A model names the chat once something has been said to it.
    stands_in = session.title_source == sessions.TitleSource.MESSAGE and c.is_command(session.title)
    title = (
        {}
        if session.title and not stands_in
        else {"title": headline(text), "title_source": sessions.TitleSource.MESSAGE}
    )

    def carry_out(typed: c.Typed) -> JsonMap:
        roster = of_session(tx, session)
        if typed.command is c.TEAM_RUN:
            work = pipeline.order(roster, typed, messages[0].get("attachments", []))
        elif typed.command is c.AGENT_CREATE:
            work = {"kind": CREATION, "input": [typed.text, roster.project.id]}
        else:
            return _at_once(tx, roster, typed, session)
        run = queue.enqueue(tx, session, title, turn=turn, title=headline(typed.text), **work)
        return {"runId": run.id, "queued": run.status == "queued"}

    outcome = _answered(text, carry_out)
    if "text" in outcome:
        answer = command_log.answer(outcome["text"], ok=outcome["ok"])
        outcome["eventId"] = events.append(tx, session_id, turn, answer)
        sessions.change_to(tx, session_id, **title)
    return outcome | {"sessionId": session_id}


async def create_agent(server: "Server", run: Row) -> None:
    """The one step of `/agent create`."""

    purpose, project_id = run.input

    def finish(tx: Transaction, draft: Draft) -> None:
        current = queue.executing(tx, run.id)
        text = f"Created {_described(generation.save(tx, run.account, draft, None, project_id))}"
        event_id = calls.record(tx, current, command_log.answer(text))
        endings.succeed(tx, current, {"text": text}, reply_event_id=event_id)

    try:
        async with billed(server.db, run, "Writing a definition") as bills:
            draft = await generation.write(
                server, run.account, purpose, bills, project_id=project_id, session_id=run.session_id
            )
        await server.db.write(finish, draft)
    except Refusal as error:
        await server.db.write(
            endings.fail_if_executing, run.id, {"code": "command-failed", "message": str(error)}
        )


def _answered(text: str, carry_out: Callable[[c.Typed], JsonMap]) -> JsonMap:
    try:
        typed = c.parse(text)
    except Malformed as usage:
        return {"ok": False, "text": str(usage)}
    try:
        return {"ok": True} | carry_out(typed)
    except Refusal as refusal:
        return {"ok": False, "text": escaped(refusal.message)}


def _at_once(tx: Transaction, roster: Roster, typed: c.Typed, session: Row | None) -> JsonMap:
    def now() -> Roster:
        return load(tx, roster.project.account, roster.project.id)

    match typed.command:
        case c.AGENT_LIST:
            return {"text": _agents(roster)}
        case c.AGENT_DELETE:
            return _delete_agent(tx, roster.require(typed.names[0]), session)
        case c.TEAM_LIST:
            return {"text": _teams(roster)}
        case c.TEAM_CREATE:
            name = teams.create(tx, roster, typed.names[0], typed.names[1:])
            members = _members(now().team(name))
            return {"text": f"Created the team **{escaped(name)}**, which is now in use: {members}."}
        case c.TEAM_USE:
            teams.use(tx, roster, typed.names[0])
            return {"text": _in_use(now())}
        case _:
            name = roster.team(typed.names[0]).name
            teams.delete(tx, roster, name)
            return {"text": f"Deleted the team **{escaped(name)}**. {_in_use(now())}"}


def _delete_agent(tx: Transaction, persona: Persona, session: Row | None) -> JsonMap:
    if persona.agent is None:
        raise Refusal(f"“{persona.name}” is built in, and cannot be deleted.")
    if session and session.agent_id == persona.id:
        raise Refusal(f"This chat is with “{persona.name}”, and would go with it. Delete it from elsewhere.")
    deletion.delete_agent(tx, persona.agent)
    return {
        "text": f"Deleted **{escaped(persona.name)}**, with its chats and memory.",
        "deletedAgentId": persona.id,
    }


def _agents(roster: Roster) -> str:
    sections = []
    for heading, is_own in (("Your agents", True), ("Built-in roles", False)):
        if lines := [
            f"- {_described(each)}" for each in roster.personas if (each.agent is not None) is is_own
        ]:
            sections.append("\n".join([f"{heading}:", "", *lines]))
    return "\n\n".join([*sections, *([_in_use(roster)] if roster.active else [])])


def _described(persona: Persona) -> str:
    return f"**{escaped(persona.name)}**" + (
        f": {escaped(persona.description)}" if persona.description else ""
    )


def _teams(roster: Roster) -> str:
    def line(team: Team) -> str:
        facts = f"{team.source}, in use" if team.active else team.source
        return f"- **{escaped(team.name)}** ({facts}): {_members(team)}"

    return "\n".join(map(line, roster.teams)) or f"There are no teams. Make one with `{c.TEAM_CREATE.usage}`."


def _members(team: Team) -> str:
    notes = ((each.name, each.stage if each.definition_id else "missing") for each in team.members)
    return ", ".join(escaped(name) + (f" ({note})" if note else "") for name, note in notes)


def _in_use(roster: Roster) -> str:
    if team := roster.active:
        return f"The team **{escaped(team.name)}** is in use: {_members(team)}."
    return "No team is in use, so delegation can reach every agent."
