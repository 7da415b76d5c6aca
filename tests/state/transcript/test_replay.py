"""However a log reaches a tab, in pages and live appends, the tab ends up with the same rows."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.actions import GetSessionReply
from seed_agents.protocol.records import SessionInfo
from seed_agents.state.transcript import feed as feed_module
from seed_agents.state.transcript import viewer as viewer_module
from seed_agents.state.transcript.feed import SessionFeed
from seed_agents.state.transcript.viewer import Viewer
from tests.support.logs import call, logged, result, said, to_rows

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

    address = SimpleNamespace(url="http://server")

    def __init__(self, events, protocol):
        self.events, self.protocol = events, protocol

    async def send(self, action):
        events = [each for each in self.events if each.seq > (action.after_seq or 0)]
        page = events
        if self.protocol > 1:
            page = events = [each for each in events if not action.before_seq or each.seq < action.before_seq]
            page = events[-action.limit :] if action.limit else events
        session = SessionInfo(
            id="s", account="a", agent_id="g", status="streaming", created_at=1, updated_at=1
        )
        return GetSessionReply(session=session, events=page, has_more_before=len(page) < len(events))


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

    async def find(event_id):
        for _ in range(len(events) + 1):
            await viewer.find(event_id)
            deliver()
            if found := patches[-1].found:
                break
        assert found.event_id == event_id
        assert not found.key or found.key in shown
        own = [row.key for row in to_rows(server.events, feed.log.scene) if row.event_id == event_id]
        assert own in ([], [found.key])

    def first_order():
        return min((row.order for row in shown.values()), default=0)

    with pytest.MonkeyPatch.context() as patched:
        for module in (feed_module, viewer_module):
            patched.setattr(module, "PAGE_SIZE", page_size)
        patched.setattr(viewer_module, "STRIDE", page_size)
        await feed.load()
        deliver()
        assert len(shown) <= page_size
        for step in data.draw(st.lists(st.sampled_from(["append", "earlier", "resync", "deliver", "find"]))):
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
                case "find":
                    await find(f"e{data.draw(st.integers(0, len(events)))}")
        server.events = events
        await feed.catch_up()
        for _ in range(len(events) + 1):
            deliver()
            if patches[-1].has_earlier:
                await viewer.show_earlier(first_order())

    assert not patches[-1].has_earlier
    assert sorted(shown.values(), key=lambda row: row.order) == to_rows(events, feed.log.scene)
