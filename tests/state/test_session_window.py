from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.records import SessionCursor, SessionInfo
from seed_agents.state.directory.window import SessionWindow, merge, position


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.lists(st.integers(1, 20), max_size=12), st.integers(1, 12)), min_size=1, max_size=4)
)
def test_a_merged_list_is_always_a_prefix_of_the_true_order(servers):
    everything, windows = [], []
    for number, (times, read) in enumerate(servers):
        sessions = [
            SessionInfo(
                id=f"{index}-{number}",
                account="a",
                agent_id="g",
                status="idle",
                created_at=0,
                updated_at=time,
            )
            for index, time in enumerate(times)
        ]
        sessions.sort(key=position, reverse=True)
        everything += sessions
        window = SessionWindow(sessions={session.id: session for session in sessions[:read]})
        if read < len(sessions):
            window.cursor = SessionCursor(
                updated_before=sessions[read - 1].updated_at, id_before=sessions[read - 1].id
            )
        windows.append(window)

    shown = [session for _, session in merge(windows)]
    assert shown == sorted(everything, key=position, reverse=True)[: len(shown)]
    assert len(shown) == len(everything) or any(window.cursor for window in windows)
