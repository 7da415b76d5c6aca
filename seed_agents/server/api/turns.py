"""Actions that start, stop and list runs."""

from asyncio import CancelledError, to_thread
from contextlib import suppress

from sqlalchemy import Row

from seed_agents.hypermedia.markdown import to_markdown
from seed_agents.protocol import actions as a
from seed_agents.protocol.commands import is_command
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api import agents, attachments
from seed_agents.server.api.call import Call, page_size
from seed_agents.server.runs import queue
from seed_agents.server.runs.continuation import CONTINUED_TO
from seed_agents.server.safety import visitors
from seed_agents.server.store import runs, user_calls
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.teams import commands
from seed_agents.server.text import check_size

MAX_TEXT_PARTS = 64
MAX_CONTEXT_LINES = 64


def with_contents(action: a.MessageSession) -> tuple[a.MessageSession, list[str]]:
    """What the model reads of each text part: its blocks, if it has any."""
    texts = [part for part in action.content if isinstance(part, a.TextPart)]
    return action, [to_markdown(part.blocks or []) for part in texts]


async def prepare(action: a.MessageSession) -> tuple[a.MessageSession, list[str]]:
    """Only blocks take long enough to be worth a thread."""
    if any(isinstance(part, a.TextPart) and part.blocks for part in action.content):
        return await to_thread(with_contents, action)
    return with_contents(action)


def message(tx: Transaction, call: Call, prepared: tuple[a.MessageSession, list[str]]) -> JsonMap:
    action, contents = prepared
    call.charge_visitor(tx, visitors.MESSAGES)
    user_calls.refuse_if_open(tx, action.session_id)
    messages = message_events(call, action, contents, attachments.of_message(tx, action))
    if is_command(messages[0]["rawMarkdown"]):
        if call.account != call.owner:
            raise Refusal("Only this agent's owner can run /agent and /team commands.", 403)
        return commands.run_in_session(tx, action.session_id, messages)
    return _started(queue.submit(tx, action.session_id, messages))


def retry(tx: Transaction, call: Call, action: a.RetrySession) -> JsonMap:
    call.charge_visitor(tx, visitors.MESSAGES)
    user_calls.refuse_if_open(tx, action.session_id)
    return _started(queue.retry(tx, action.session_id))


def _started(run: Row) -> JsonMap:
    return {"sessionId": run.session_id, "runId": run.id, "queued": run.status == "queued"}


async def at_rest(call: Call, started: JsonMap) -> Row | None:
    """Waits for what a message or a command set off, and returns its run if that has ended or parked."""
    if "deletedAgentId" in started:
        await agents.erase_files(call, started["deletedAgentId"])
    if "runId" in started and not started["queued"]:
        # Only a shutdown cancels a request. The turn resumes later, so answer as if it were queued.
        with suppress(CancelledError):
            return await call.server.runner.outcome(started["runId"])
    return None


async def hold(call: Call, started: JsonMap) -> JsonMap:
    """Answer when the turn is over or has parked. The turn itself does not depend on this request."""
    run = await at_rest(call, started)
    if run and run.status == "failed":
        # Always 502, whatever the cause: a client reads 4xx as "the message was not stored".
        raise Refusal(run.error["message"], 502)
    ended = run if run and run.finished_at else None
    return present(
        sessionId=started["sessionId"],
        assistantEventId=(ended and ended.reply_event_id) or started.get("eventId", ""),
        continuedToSessionId=ended and (ended.output or {}).get(CONTINUED_TO),
    )


def named(_tx: Transaction, call: Call, _action: object) -> Row:
    return call.resource


async def stop_session(call: Call, session: Row) -> JsonMap:
    stopped = await call.server.wrench.stop(session.id)
    stopped |= await call.server.runner.cancel(session.account, home_session_id=session.id)
    return {"sessionId": session.id, "stopped": stopped}


async def cancel_run(call: Call, run: Row) -> JsonMap:
    return {"runId": run.id, "canceled": await call.server.runner.cancel(run.account, id=run.id)}


def get_run(_tx: Transaction, call: Call, _action: a.GetRun) -> JsonMap:
    return {"run": runs.info(call.resource)}


def list_runs(tx: Transaction, call: Call, action: a.ListRuns) -> JsonMap:
    scope = present(root_run_id=action.root_run_id, session_id=action.session_id, agent_id=action.agent_id)
    if len(scope) != 1:
        raise Refusal("ListRuns takes exactly one of rootRunId, sessionId and agentId.")
    query = runs.tree if action.root_run_id else runs.newest_roots
    found = query(
        tx, page_size(action.limit), **scope, **present(status=action.status, visitor=call.visitor(tx))
    )
    return {"runs": [runs.info(run) for run in found]}


def message_events(
    call: Call, action: a.MessageSession, contents: list[str], attached: list[JsonMap]
) -> list[JsonMap]:
    texts = [part for part in action.content if isinstance(part, a.TextPart)]
    lines = [line for part in action.content if isinstance(part, a.ContextPart) for line in part.lines]
    if not texts or not all(part.text.strip() for part in texts):
        raise Refusal("A message needs some text.")
    if len(texts) > MAX_TEXT_PARTS:
        raise Refusal(f"A message can have at most {MAX_TEXT_PARTS} text parts.")
    if len(lines) > MAX_CONTEXT_LINES:
        raise Refusal(f"A message can have at most {MAX_CONTEXT_LINES} lines of context.")
    check_size("The message", "".join(part.text for part in texts), 64)
    check_size("The message", "".join(contents), 64)
    for line in lines:
        check_size("A line of context", line, 2)
    return [
        present(
            type="message",
            role="user",
            content=content or part.text,
            rawMarkdown=part.text,
            blocks=[node.to_wire() for node in part.blocks] if part.blocks else None,
            contextLines=lines if lines and part is texts[0] else None,
            attachments=attached if attached and part is texts[0] else None,
            clientMessageId=part.client_message_id,
            meta={"accountId": call.account, "signerId": call.envelope.signer_id},
        )
        for part, content in zip(texts, contents, strict=True)
    ]
