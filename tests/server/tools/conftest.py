import pytest

from tests.support.agents_server import log_of, message
from tests.support.model_server import Reply
from tests.support.tool_calls import by_hand


@pytest.fixture
def results_of(client, model, session_id):
    """Has the model make the calls in one reply, and checks that the chat goes on."""

    async def run(*calls, session_id=session_id, **reply):
        model.script(Reply(calls=calls, **{"chunk": 1000} | reply), "Done.")
        await client.send(message(session_id, "Go"))
        log = await log_of(client, session_id)
        assert (log[-1].content, model.objections) == ("Done.", [])
        results = {event.tool_call_id: event for event in log if event.type == "tool_result"}
        return [results[event.id] for event in log if event.type == "tool_call"][-len(calls) :]

    return run


@pytest.fixture
def use(client, session_id):
    """Makes one call as a person, and returns the reply."""
    return lambda tool_call: client.send(by_hand(session_id, tool_call))
