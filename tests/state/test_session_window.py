from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.records import SessionCursor, SessionInfo
from seed_agents.state.directory.window import SessionWindow, behind, newest, position


def sessions_at(times, server):
    shared = {"account": "a", "agent_id": "g", "status": "idle", "created_at": 0}
    sessions = [SessionInfo(id=f"{n}-{server}", updated_at=time, **shared) for n, time in enumerate(times)]
    return sorted(sessions, key=position, reverse=True)


def window_on(sessions, read):
    window = SessionWindow(sessions={session.id: session for session in sessions[:read]})
    if read < len(sessions):
        last = sessions[read - 1]
        window.cursor = SessionCursor(updated_before=last.updated_at, id_before=last.id)
    return window


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.lists(st.integers(1, 20), max_size=12), st.integers(1, 12)), min_size=1, max_size=4
    ),
    st.integers(1, 30),
)
def test_one_deeper_read_of_the_windows_that_are_behind_gives_the_true_order(servers, count):
    stored = [sessions_at(times, number) for number, (times, _) in enumerate(servers)]
    windows = [window_on(sessions, read) for sessions, (_, read) in zip(stored, servers, strict=True)]
    short = [id(window) for window in behind(windows, count)]
    windows = [
        window_on(sessions, count) if id(window) in short else window
        for sessions, window in zip(stored, windows, strict=True)
    ]

    everything = sorted((each for sessions in stored for each in sessions), key=position, reverse=True)
    assert [session for _, session in newest(windows, count)] == everything[:count]
    assert behind(windows, count) == []
