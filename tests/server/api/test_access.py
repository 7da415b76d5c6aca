"""Every action in the handler table, tried by someone who has no part in what it names."""

import pytest

from seed_agents.protocol import actions as a
from seed_agents.server.api import access
from seed_agents.server.api.table import HANDLERS
from tests.support.agents_server import PROVIDER, create_agent, definition, log_of, message, refusal

NAMING_SOMETHING = [(action, field) for action, entry in HANDLERS.items() for field in entry.access.fields]
OTHER_FIELDS = {
    "provider": PROVIDER,
    "definition": definition(),
    "seq": 1,
    "tool": {
        "name": "count",
        "description": "Counts.",
        "input": {"type": "object"},
        "runtime": "python",
        "source": "def main(input): pass",
    },
    "signal": "answer",
    "content": [a.TextPart(text="Hi")],
    "verb": "read",
    "input": {},
    "path": "notes.md",
    "url": "not a URL",
    "name": "notes.md",
    "attachment_id": "0",
    "account_id": "0",
    "role": "reader",
    "public_read": True,
    "public_chat": True,
    "trigger": {"name": "Hook", "source": {"type": "webhook"}, "prompt": "Look."},
    "patch": {"enabled": False},
}
HOLDING_A_FILE = (a.WriteAgentMemoryFile, a.UploadSessionAttachment)


@pytest.mark.parametrize("action", HANDLERS)
def test_every_id_in_an_action_is_checked(action):
    ids = {name for name in action.model_fields if name.endswith("_id") and not name.startswith("client_")}
    # An attachment is looked up within its session, and an upload among the caller's own.
    own = {"agent_id"} if action in (a.AcceptAgentInvite, a.DeclineAgentInvite) else set()
    assert set(HANDLERS[action].access.fields) == ids - {"attachment_id", "upload_id", "account_id", *own}


async def test_what_belongs_to_another_account_looks_missing(server, client, model, agent_id, session_id):
    await client.send(message(session_id, "Hello"))
    [run] = (await client.send(a.ListRuns(session_id=session_id))).runs
    ids = {access.AGENT: agent_id, access.SESSION: session_id, access.RUN: run.id}
    created = await client.send(a.CreateAgentTrigger(agent_id=agent_id, trigger=OTHER_FIELDS["trigger"]))
    ids[access.TRIGGER] = created.trigger.id

    async with server.client() as stranger:
        await create_agent(stranger, model)
        for action, field in NAMING_SOMETHING:
            others = {name: value for name, value in OTHER_FIELDS.items() if name in action.model_fields}
            others |= {"content": b"x"} if action in HOLDING_A_FILE else {}
            hidden = await refusal(stranger, action(**others, **{field: ids[access.KIND_OF_FIELD[field]]}))
            missing = await refusal(stranger, action(**others, **{field: "no-such-id"}))
            assert (hidden.status, hidden.message) == (404, missing.message), action
    assert len(await log_of(client, session_id)) == 2


async def test_lists_and_names_are_each_accounts_own(server, client, session_id):
    async with server.client() as stranger:
        assert (await stranger.send(a.ListAgents())).agents == []
        assert (await stranger.send(a.ListSessions())).sessions == []
        assert (await stranger.send(a.ListModelProviders())).providers == []
        for action in (a.ListProviderModels(provider=PROVIDER), a.DeleteModelProvider(name=PROVIDER)):
            assert (await refusal(stranger, action)).status == 404
        for action in (a.CreateAgent(definition=definition()), a.ListRuns()):
            assert (await refusal(stranger, action)).status == 400
    assert [session.id for session in (await client.send(a.ListSessions())).sessions] == [session_id]
