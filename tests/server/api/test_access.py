"""Every action in the handler table and every socket key, tried on the wire by every role."""

import inspect
from contextlib import AsyncExitStack

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.server.api.socket import KIND_OF_SCOPE
from seed_agents.server.api.table import HANDLERS
from tests.server.api.role_table import KEYS, ROLES, ROWS
from tests.support.agents_server import create_agent, create_session, refusal, watching
from tests.support.delegation import start
from tests.support.sharing import invite, share

WORLD_IDS = ("agent_id", "session_id", "run_id")
SOCKET_REFUSALS = {"not found": 404, "only to itself": 403, "A key starts with": 400}


class World:
    """An agent with one finished chat, and a caller who has `role` on it."""

    def __init__(self, server, site, model, owner, caller, role):
        self.server, self.site, self.model, self.owner, self.caller = server, site, model, owner, caller
        self.role = role
        self.send_as = None
        """A row may name a key to send its action with, in place of the caller's."""

    async def renew(self):
        role, _, own_chat = self.role.partition(", ")
        self.agent_id = await create_agent(self.owner, self.model)
        if own_chat:
            await share(self.owner, self.agent_id, self.caller, "visitor")
        opener = self.caller if own_chat else self.owner
        self.session_id = await create_session(opener, self.agent_id, title="Pears")
        self.run_id = await start(opener, self.session_id, "Hello")
        if role == "invitee":
            await invite(self.owner, self.agent_id, self.caller, "writer")
        elif role not in ("owner", "stranger"):
            await share(self.owner, self.agent_id, self.caller, role)

    async def action_for(self, row):
        built = row.build(self) if row.build else {}
        fields = {name: getattr(self, name) for name in WORLD_IDS} | (
            await built if inspect.isawaitable(built) else built
        )
        return row.action(
            **{name: value for name, value in fields.items() if name in row.action.model_fields}
        )

    async def status_of(self, action):
        key, self.send_as = self.send_as, None
        async with AsyncExitStack() as stack:
            sender = await stack.enter_async_context(self.server.client(key)) if key else self.caller
            try:
                await sender.send(action)
            except Refusal as refused:
                return refused.status
        return 200


@pytest.fixture
async def world(server, site, model, client, other, role):
    made = World(server, site, model, client, client if role == "owner" else other, role)
    await made.renew()
    return made


def test_every_action_and_kind_of_key_has_a_row():
    assert {row.action for row in ROWS} == HANDLERS.keys(), "Add a row to tests/server/api/role_table.py."
    assert {key.partition("/")[0] for key in KEYS} >= {"account", *KIND_OF_SCOPE}


@pytest.mark.parametrize("role", ROLES)
async def test_each_action_answers_each_role_as_written(world, role):
    wrong = []
    for row in ROWS:
        action = await world.action_for(row)
        status, expected = await world.status_of(action), row.statuses[ROLES.index(role)]
        if status != expected:
            wrong.append(f"{action!r} gave {status}, not {expected}")
        if row.spoils and status == 200:
            await world.renew()
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("role", ROLES)
async def test_each_key_answers_each_role_as_written(world, role):
    async def status_of(key):
        try:
            async with watching(world.caller, key.format_map(vars(world))):
                return 200
        except Refusal as refused:
            return next(status for text, status in SOCKET_REFUSALS.items() if text in refused.message)

    expected = {key: statuses[ROLES.index(role)] for key, statuses in KEYS.items()}
    assert {key: await status_of(key) for key in KEYS} == expected


@pytest.mark.parametrize("role", ["stranger", "visitor"])
async def test_what_is_hidden_looks_the_same_as_what_is_missing(world, role):
    reads = [(a.GetSession, "session_id"), (a.GetRun, "run_id")]
    for action, field in reads + [(a.GetAgent, "agent_id")] * (role == "stranger"):
        hidden = await refusal(world.caller, action(**{field: getattr(world, field)}))
        missing = await refusal(world.caller, action(**{field: "no-such-id"}))
        assert (hidden.status, hidden.message) == (404, missing.message)


@pytest.mark.parametrize("role", ["stranger", "invitee", "visitor, own chat"])
async def test_account_wide_lists_hold_nothing_of_an_agent_that_was_not_joined(world):
    assert (await world.caller.send(a.ListAgents())).agents == []
    assert (await world.caller.send(a.ListSessions())).sessions == []
    assert (await world.caller.send(a.ListModelProviders())).providers == []
    assert (await refusal(world.caller, a.ListRuns())).status == 400
