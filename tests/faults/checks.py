"""What must be true once the faults are over."""

from seed_agents.protocol import actions as a
from tests.support.delegation import results_in

RUNS_PER_MESSAGE = {"chat": 1, "upload": 1, "delegation": 3, "script": 4}


async def check_visit(client, visit):
    listed = (await client.send(a.ListSessions(agent_id=visit.agent_id))).sessions
    [session] = [each for each in listed if each.parent_session_id is None]
    assert (session.id, session.status) == (visit.session_id, "idle"), session
    records = await _whole_log(client, session.id)
    assert visit.watched == records, f"The watcher of {visit} did not see exactly the log."
    assert sorted(_said(records, "user")) == sorted(visit.messages), "A message was lost or doubled."
    await _check_runs(client, visit)
    if visit.file:
        wanted = a.ReadSessionAttachment(session_id=session.id, attachment_id=visit.attachment_id)
        assert (await client.send(wanted)).data == visit.file
        stored = await client.send(a.ReadAgentMemoryFile(agent_id=visit.agent_id, path="file.bin"))
        assert stored.file.data == visit.file


def check_store(server, visits):
    """Nothing is there that nobody asked for, and nothing is left to do."""
    assert server.sql("SELECT id, status, error FROM run WHERE status != 'succeeded'") == []
    expected = {
        "agent": len(visits),
        "attachment": sum(bool(visit.file) for visit in visits),
        "run": sum(RUNS_PER_MESSAGE[visit.kind] * len(visit.messages) for visit in visits),
    }
    found = {table: server.sql(f"SELECT count(*) FROM {table}")[0][0] for table in expected}
    assert found == expected, (found, expected)
    assert server.sql("SELECT run_id FROM journalentry GROUP BY run_id HAVING count(*) != max(seq)") == []


async def _check_runs(client, visit):
    for root in (await client.send(a.ListRuns(session_id=visit.session_id))).runs:
        for run in (await client.send(a.ListRuns(root_run_id=root.id))).runs:
            assert run.status == "succeeded", run
            if run.session_id and run.id != root.id:
                await _whole_log(client, run.session_id)


async def _whole_log(client, session_id):
    """It has no gaps, one result for each call, and one answer for each message."""
    records = (await client.send(a.GetSession(session_id=session_id))).events
    assert [record.seq for record in records] == [*range(1, len(records) + 1)], records
    results = await results_in(client, session_id)
    assert not any(result.error for result in results), results
    owed = [f"The answer to {text[1 : text.index('>')]}." for text in _said(records, "user")]
    assert _said(records, "assistant") == owed, (_said(records, "assistant"), owed)
    return records


def _said(records, role):
    messages = [record.event for record in records if record.event.type == "message"]
    return [each.content for each in messages if each.role == role and each.actor != "system"]
