"""One step of a turn: ask the model, stream its reply, and log it."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import Row
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from seed_agents.protocol.costs import unknown
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools.work import CONTINUE_SESSION, RETURN_RESULT
from seed_agents.server.live import replies
from seed_agents.server.live.replies import REASONING, REPLY_OVER, TEXT
from seed_agents.server.live.turn import LiveTurn
from seed_agents.server.models import Bill, ModelFailure, cut_short, usage_of, warm_up
from seed_agents.server.runs import billing, calls, endings, obligations, verbs
from seed_agents.server.runs.endings import Unfinished
from seed_agents.server.runs.prompt import PROMPT_EMBED_SECONDS
from seed_agents.server.runs.queue import RunOver, executing
from seed_agents.server.runs.setup import Setup, read_setup
from seed_agents.server.runs.tool_step import logged_call
from seed_agents.server.safety import visitors
from seed_agents.server.store import runs
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.teams.roles import role_in
from seed_agents.server.tools.context import context_for

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse

    from seed_agents.server.runs.request import Request
    from seed_agents.server.server import Server

LONGEST_RETRY_WAIT_SECONDS = 60
MOST_CALLS = 256


@dataclass(frozen=True)
class Reply:
    """A whole reply, ready to log."""

    message: JsonMap | None
    calls: list[JsonMap]
    meta: JsonMap
    provider_form: bytes
    cut_short: str | None
    is_last: bool
    """Its role has used up its rounds, so it was asked only to report."""


async def ask_model(server: Server, live: LiveTurn) -> bool:
    """Whether the turn goes on."""
    try:
        live.show("thinking")
        async with billing.billed(server.db, live.run) as bills:
            reply = await _get_reply(server, live, bills)
            live.flush()
            # They go in the reply's own transaction, which a Stop cannot take out of the queue.
            logged = server.db.write(_log_reply, live, reply, bills.copy())
            bills.clear()
        return await logged
    except Refusal as problem:
        error = {"code": "config-error", "message": problem.message}
    except ModelFailure as problem:
        error = {"code": "provider-error", "message": str(problem)}
    await server.db.write(endings.fail_if_executing, live.run.id, error)
    return False


def unfinished_reply(heard: replies.Reply) -> Unfinished | None:
    if (message := _streamed_message(heard)) is None:
        return None
    meta = {"interrupted": True, "durationMs": round((time.monotonic() - heard.began) * 1000)}
    meta |= {"runId": heard.source.run_id, "cost": unknown("unfinished").to_wire()}
    return Unfinished(heard.source.rounds, message | {"meta": meta})


async def _get_reply(server: Server, live: LiveTurn, bills: list[Bill]) -> Reply:
    # It reads settings files, and a registered folder may be on a slow mount.
    read = server.db.read if server.settings.project_folders else server.db.glance
    setup = await read(read_setup, server.endpoints, live.run)
    await warm_up(setup.endpoint.type)
    from seed_agents.server.runs import history

    offered = verbs.offered(setup.session, live.run, setup.delegation)
    instructions = await server.embeds.inline(setup.system_prompt, seconds=PROMPT_EMBED_SECONDS)
    context = await context_for(server, live.run)
    request = await history.next_request(context, setup.session, instructions, offered)
    role = role_in(setup.session)
    if is_last := role is not None and live.run.rounds >= role.rounds:
        request = history.for_a_report(request)
    response = await _stream(live, setup, request, server.settings.model_retries, bills)
    made = [logged_call(part) for part in response.tool_calls]
    # Having nothing to add after using tools is normal; having nothing to say at all is not.
    if not (made or (response.text or "").strip() or live.run.rounds):
        raise ModelFailure("The model sent an empty reply. Retry, or choose another model.")
    cost = bills[-1].span.cost
    meta = present(
        model=setup.model,
        provider=setup.endpoint.type,
        reasoningLevel=setup.reasoning_level,
        usage=usage_of(response).to_wire(),
        cost=cost and cost.to_wire(),
        runId=live.run.id,
        durationMs=live.step_ms,
        interrupted=True if cut_short(response) else None,
    )
    return Reply(
        _streamed_message(live), made, meta, history.provider_form(response), cut_short(response), is_last
    )


async def _stream(
    live: LiveTurn, setup: Setup, request: Request, retries: int, bills: list[Bill]
) -> ModelResponse:
    def worth_retrying(error: BaseException) -> bool:
        return (
            isinstance(error, ModelFailure)
            and error.retryable
            and (error.retry_after or 0) <= LONGEST_RETRY_WAIT_SECONDS
            # Subscribers cannot take back what they have been sent.
            and not (live.streamed(TEXT) or live.streamed(REASONING))
        )

    def announce_wait(state: RetryCallState) -> None:
        when = f"Trying again in {math.ceil(state.upcoming_sleep)} s ({state.attempt_number} of {retries})."
        live.show("thinking", detail=f"{_failure(state)} {when}")

    def clear_announcement(state: RetryCallState) -> None:
        if state.attempt_number > 1:
            live.show("thinking")

    retrying = AsyncRetrying(
        retry=retry_if_exception(worth_retrying),
        stop=stop_after_attempt(retries + 1),
        wait=_seconds_to_wait,
        before=clear_announcement,
        before_sleep=announce_wait,
        reraise=True,
    )
    return await retrying(
        request.stream,
        setup.endpoint,
        setup.model,
        reasoning_level=setup.reasoning_level,
        on_text=live.add_text,
        on_reasoning=live.add_reasoning,
        bills=bills,
    )


def _failure(state: RetryCallState) -> ModelFailure:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, ModelFailure)
    return failure


def _seconds_to_wait(state: RetryCallState) -> float:
    asked = _failure(state).retry_after
    return min(2 ** (state.attempt_number - 1), LONGEST_RETRY_WAIT_SECONDS) if asked is None else asked


def _streamed_message(live: LiveTurn | replies.Reply) -> JsonMap | None:
    """Exactly what subscribers saw. A response's own text joins its parts in another way."""
    text, reasoning = live.streamed(TEXT), live.streamed(REASONING)
    if not (text.strip() or reasoning.strip()):
        return None
    return present(type="message", role="assistant", content=text, reasoning=reasoning or None)


def _log_reply(tx: Transaction, live: LiveTurn, reply: Reply, bills: list[Bill]) -> bool:
    try:
        run = executing(tx, live.run.id)
    except RunOver:
        billing.charge(tx, live.run, bills)
        return False
    # Told with the stored event, so that a newcomer gets one of the two.
    tx.tell(REPLY_OVER, run.id)
    tx.after_commit(live.start_reply)
    message_id = _append_events(tx, run, reply)
    allowed, why = reply.calls[:MOST_CALLS], f"one reply can make {MOST_CALLS} calls"
    if reply.is_last:
        results = [call for call in allowed if call["name"] == RETURN_RESULT.name]
        allowed, why = results if run.output_schema is not None else [], "the role has used up its rounds"
    visitors.end_round(tx, run, reply.meta["usage"]["total"])
    run = runs.change_to(
        tx,
        run.id,
        rounds=run.rounds + 1,
        **billing.book(tx, run, bills),
        # A continuation goes last, so that it knows what the reply's other calls did.
        open_calls=sorted(allowed, key=lambda call: call["name"] == CONTINUE_SESSION.name),
        reply_event_id=message_id or run.reply_event_id,
    )
    kept = set(map(id, allowed))
    for call in reply.calls:
        if id(call) not in kept:
            calls.record_result(tx, run, call, {"error": f"Not run: {why}."})
    return bool(allowed) or obligations.conclude(
        tx, run, reply.message["content"] if reply.message else "", has_tools=not reply.is_last
    )


def _append_events(tx: Transaction, run: Row, reply: Reply) -> str | None:
    """Returns the id of the reply's message. The first event carries its usage and provider form."""
    payloads = [reply.message] if reply.message else []
    payloads += [{"type": "tool_call", **call} for call in reply.calls]
    if reply.cut_short:
        payloads.append({"type": "error", "message": reply.cut_short})
    if not payloads:
        return None
    first, *rest = sorted(payloads, key=calls.is_logged, reverse=True)
    first_id = calls.record(tx, run, first | {"meta": reply.meta}, reply.provider_form)
    for payload in filter(calls.is_logged, rest):
        calls.record(tx, run, payload)
    return first_id if reply.message else None
