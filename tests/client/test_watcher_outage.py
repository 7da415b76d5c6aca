import pytest

from seed_agents.client import watcher
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.frames import Subscribed


async def test_only_a_final_refusal_of_the_catching_up_ends_a_watch(monkeypatch):
    statuses = [404, 429, 503]

    async def refuse(*_):
        raise Refusal("No.", statuses.pop())

    monkeypatch.setattr(watcher, "QUIET_SECONDS", 0)
    reader = watcher.Watcher("sessions/1", 0, refuse)
    reader.put(subscribed := Subscribed(key="sessions/1", account_id="a"))
    assert [await reader.next_frames() for _ in range(3)] == [[subscribed], [], []]
    with pytest.raises(Refusal):
        await reader.next_frames()
