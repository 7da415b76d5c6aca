"""However a log reaches a tab, in pages and live appends, the tab ends up with the same rows."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.events import SessionEvent
from seed_agents.state.transcript import feed as feed_module
from seed_agents.state.transcript import viewer as viewer_module
from seed_agents.state.transcript.feed import SessionFeed
from seed_agents.state.transcript.rows import MAX_TOOL_TEXT, to_rows
from seed_agents.state.transcript.viewer import Viewer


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


CALL_IDS = st.sampled_from("abc")
PAYLOADS = st.one_of(
    st.just(said("user")),
    st.just(said("user", actor="system")),
    st.integers(0, 5000).map(lambda ms: said("assistant", meta={"durationMs": ms})),
    st.just(said("assistant", "")),
    CALL_IDS.map(call),
    st.builds(result, CALL_IDS, output=st.integers(0, 99)),
    st.just({"type": "error", "message": "No."}),
    st.just({"type": "from_the_future"}),
)


class PagingServer:
    """Answers `GetSession` from a list. One of protocol 1 ignores the request's bounds."""

    def __init__(self, events, protocol):
        self.events, self.protocol = events, protocol

    async def send(self, action):
        events = [each for each in self.events if each.seq > (action.after_seq or 0)]
        page = events
        if self.protocol > 1:
            page = events = [each for each in events if not action.before_seq or each.seq < action.before_seq]
            page = events[-action.limit :] if action.limit else events
        session = SimpleNamespace(status="idle")
        return SimpleNamespace(session=session, events=page, has_more_before=len(page) < len(events))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(PAYLOADS, max_size=30), st.integers(1, 6), st.sampled_from([1, 2]), st.data())
async def test_any_split_into_pages_and_appends_gives_the_same_rows(payloads, page_size, protocol, data):
    events = logged(*payloads)
    server = PagingServer(events[: data.draw(st.integers(0, len(events)))], protocol)
    feed = SessionFeed(server, "s")
    viewer, shown, patches = Viewer(feed, "chat"), {}, []

    def deliver():
        if patch := viewer.next_patch():
            assert patch.snapshot or patch.seq == patches[-1].seq + 1
            if patch.snapshot:
                shown.clear()
            shown.update({row.key: row for row in patch.rows})
            patches.append(patch)

    def first_order():
        return min((row.order for row in shown.values()), default=0)

    with pytest.MonkeyPatch.context() as patched:
        for module in (feed_module, viewer_module):
            patched.setattr(module, "PAGE_SIZE", page_size)
        await feed.load()
        deliver()
        assert len(shown) <= page_size
        for step in data.draw(st.lists(st.sampled_from(["append", "earlier", "resync", "deliver"]))):
            match step:
                case "append":
                    server.events = events[: len(server.events) + 1]
                    await feed.catch_up()
                case "earlier":
                    await viewer.show_earlier(first_order())
                case "resync":
                    await viewer.start_over(first_order() or None)
                case "deliver":
                    deliver()
        server.events = events
        await feed.catch_up()
        for _ in range(len(events) + 1):
            deliver()
            if patches[-1].has_earlier:
                await viewer.show_earlier(first_order())

    assert not patches[-1].has_earlier
    assert sorted(shown.values(), key=lambda row: row.order) == to_rows(events)


def test_the_actor_decides_a_rows_kind_before_the_role():
    rows = to_rows(
        logged(
            said("user", "for the model", rawMarkdown="as typed", clientMessageId="m1"),
            said("user", "Finish the plan.", actor="system"),
            said("assistant", "Half", reasoning="Hmm", meta={"interrupted": True}),
            {"type": "error", "message": "No."},
        )
    )
    assert [(row.kind, row.text) for row in rows] == [
        ("user", "as typed"),
        ("system", "Finish the plan."),
        ("assistant", "Half"),
        ("error", "No."),
    ]
    assert (rows[0].message_id, rows[2].reasoning, rows[2].interrupted) == ("m1", "Hmm", True)


def test_a_result_joins_the_latest_call_with_its_id():
    search = {"tool": "web_search", "input": {"query": "kale"}}
    rows = to_rows(
        logged(
            call("0", input={"address": "~/a"}),
            result("0", output="x" * (MAX_TOOL_TEXT + 5)),
            call("0", "call", search),
            call("1", "odd", ["not", b"a map"]),
            result("0", error="Down."),
        )
    )
    assert [(row.tool.kind, row.tool.subject, row.tool.status, row.tool.output[-21:]) for row in rows] == [
        ("read", "~/a", "done", "and 5 more characters"),
        ("search", "kale", "failed", "Down."),
        ("other", "", "running", ""),
    ]


def test_a_reply_stands_above_the_messages_sent_while_it_streamed():
    events = logged(said("user", "1"), said("user", "2"), said("assistant", "A", meta={"durationMs": 1900}))
    assert [row.text for row in to_rows(events)] == ["1", "A", "2"]
