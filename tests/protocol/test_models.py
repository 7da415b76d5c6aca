import pytest

from seed_agents.protocol import actions
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.events import SessionEvent, UnknownEvent
from seed_agents.protocol.frames import JournalAppended, parse_frame
from seed_agents.protocol.records import AgentDefinition


def event(payload):
    return SessionEvent.from_wire({"id": "e", "sessionId": "s", "seq": 1, "createdAt": 1, "event": payload})


def test_every_action_has_a_usable_reply_model():
    for name, action in actions.ACTIONS.items():
        assert getattr(actions, name) is action
        assert issubclass(action.reply_type, actions.Reply)
        assert action.model_json_schema()["title"] == name
    assert actions.GetSession.reply_name == "GetSessionResponse"
    assert actions.UpdateAgent.reply_name == "GetAgentResponse"


def test_absent_fields_are_left_out_and_names_are_trimmed():
    assert actions.CreateSession(agent_id=" a\n").to_wire() == {"_": "CreateSession", "agentId": "a"}


def test_none_is_sent_only_where_it_clears_and_only_when_given():
    update = actions.UpdateSession(session_id="s", title=None, model_override=None)
    assert update.to_wire() == {"_": "UpdateSession", "sessionId": "s", "modelOverride": None}
    assert actions.parse_action(update.to_wire()).model_fields_set == {"session_id", "model_override"}


def test_unknown_keys_and_values_survive_a_round_trip():
    wire = {
        "name": "A",
        "modelProvider": "p",
        "model": "m",
        "systemPrompt": "Be brief.",
        "thoroughness": "exhaustive",
        "fromTheFuture": {"keep": [1, None]},
    }
    assert AgentDefinition.from_wire(wire | {"tools": None}).to_wire() == wire


def test_an_unknown_event_is_kept():
    record = event({"type": "vote", "choice": 2})
    assert isinstance(record.event, UnknownEvent)
    assert record.to_wire()["event"] == {"type": "vote", "choice": 2}


@pytest.mark.parametrize(
    ("payload", "actor"),
    [
        ({"type": "message", "role": "user", "content": ""}, "user"),
        ({"type": "message", "role": "user", "content": "", "actor": "system"}, "system"),
        ({"type": "message", "role": "assistant", "content": ""}, "agent"),
        ({"type": "tool_call", "id": "c", "name": "read", "actor": "user"}, "user"),
        ({"type": "error", "message": "no"}, "system"),
    ],
)
def test_actor(payload, actor):
    assert event(payload).actor == actor


def test_problems_name_the_field_but_never_the_value():
    with pytest.raises(Malformed, match="name: must be at most 256 bytes") as problem:
        actions.parse_action({"_": "SetSecret", "name": "é" * 129, "value": b"hunter2"})
    assert "hunter2" not in str(problem.value) + repr(actions.SetSecret(name="n", value=b"hunter2"))
    with pytest.raises(Malformed, match=r"^Unsupported action: Dance"):
        actions.parse_action({"_": "Dance"})


def test_a_frame_is_read_by_its_kind_and_key():
    wire = {"_": "append", "key": "runs/r", "runId": "r", "seq": 1, "entry": {"kind": "log"}, "createdAt": 1}
    frame = parse_frame(wire)
    assert isinstance(frame, JournalAppended)
    assert frame.to_wire() == wire
    assert parse_frame({"_": "append", "key": "apps/a"}) is None
