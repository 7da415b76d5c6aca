"""Session logs written out by hand."""

from seed_agents.protocol.events import SessionEvent
from seed_agents.state.transcript.rows import pair_results, row_at


def said(role, content="text", **fields):
    return {"type": "message", "role": role, "content": content, **fields}


def call(call_id, name="read", input=None):
    return {"type": "tool_call", "id": call_id, "name": name, "input": input}


def result(call_id, **fields):
    return {"type": "tool_result", "toolCallId": call_id, "name": "read", **fields}


def logged(*payloads):
    return [
        SessionEvent.from_wire(
            {"id": f"e{seq}", "sessionId": "s", "seq": seq, "createdAt": seq * 1000, "event": payload}
        )
        for seq, payload in enumerate(payloads, 1)
    ]


def to_rows(events, scene):
    """Every row worked out afresh, which is what a `Log` must agree with."""
    results = pair_results(events)
    rows = (row_at(index, events, results, scene) for index in range(len(events)))
    return sorted(filter(None, rows), key=lambda row: row.order)
