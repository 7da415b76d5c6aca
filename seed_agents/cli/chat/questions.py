"""What a waiting run asks of a person, and their answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from seed_agents.cli.chat.screen import one_line
from seed_agents.protocol import actions as a
from seed_agents.protocol.approvals import as_text
from seed_agents.protocol.runs import RunInfo, RunWait

_YES_OR_NO = {"y": True, "yes": True, "n": False, "no": False}


@dataclass(frozen=True)
class Question:
    key: tuple[str, str]
    text: str
    prompt: str
    action_for: Callable[[str], a.Action[Any] | None]
    """None asks again."""


def questions_of(run: RunInfo) -> Iterator[Question]:
    for approval in run.approvals or ():

        def decide(typed: str, approval_id: str = approval.id) -> a.Action[Any] | None:
            if (approve := _YES_OR_NO.get(typed.lower())) is None:
                return None
            return a.DecideApproval(run_id=run.id, approval_id=approval_id, approve=approve)

        text = f"The agent asks to run {as_text(approval.tool, approval.input)}"
        yield Question((run.id, approval.id), text, "Approve? [y/n] ", decide)

    def resume(typed: str) -> a.Action[Any] | None:
        if (goes_on := _YES_OR_NO.get(typed.lower())) is None:
            return None
        return a.SignalRun(run_id=run.id, signal="resume") if goes_on else a.CancelRun(run_id=run.root_run_id)

    match run.wait:
        case RunWait(reason="budget-pause", label=label):
            # The runs of a tree pause together, and resume together.
            text = one_line(label or "Paused at the end of its budget")
            yield Question((run.root_run_id, text), text, "Go on? [y/n] ", resume)
        case RunWait(reason="event", label=label, answer_with=str(signal)):
            yield Question(
                (run.id, str(run.updated_at)),
                one_line(label or "The run is waiting for an answer."),
                "Answer (text or JSON): ",
                lambda typed: a.SignalRun(run_id=run.id, signal=signal, payload=_payload(typed)),
            )


def _payload(typed: str) -> Any:
    try:
        return from_json(typed, allow_inf_nan=False)
    except ValueError:
        return typed or None
