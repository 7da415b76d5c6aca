"""Letting a waiting run go on."""

from typing import Any

from pydantic_core import from_json

from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol.actions import DecideApproval, SignalRun
from seed_agents.state.carrying import request_id


async def answer(client: AgentsClient, run_id: str, signal: str, payload: str) -> None:
    """`payload` is JSON as the person typed it, or empty."""
    action = SignalRun(run_id=run_id, signal=signal, payload=_read_payload(payload))
    if not (await client.send(action)).delivered:
        raise Refusal(f"It is not waiting for the signal “{signal}”.")


async def decide(client: AgentsClient, run_id: str, approval_id: str, approve: bool) -> None:
    action = DecideApproval(
        run_id=run_id, approval_id=approval_id, approve=approve, client_request_id=request_id()
    )
    if not (await client.send(action)).decided:
        raise Refusal("That call no longer waits: it was answered already, or its time ran out.")


def _read_payload(payload: str) -> Any:
    try:
        return from_json(payload, allow_inf_nan=False) if payload.strip() else None
    except ValueError as error:
        raise Refusal(f"The payload is not JSON: {error}.") from None
