"""What stops when an agent's owner leaves the operator's list, and what comes back."""

import asyncio
import json

from seed_agents.protocol import actions as a
from seed_agents.protocol.keys import KeyPair
from seed_agents.server.safety.admission import OWNER_LEFT
from tests.server.channels.conftest import Gateway
from tests.support.agents_server import AgentsServer, create_agent
from tests.support.model_server import Gate, Reply


async def test_a_run_fails_and_channels_are_closed_until_the_owner_is_listed_again(
    tmp_path, platforms, model
):
    owner, gate = KeyPair.generate(), Gate()
    discord, kakao = platforms.new_bot("discord"), platforms.new_bot("kakao")

    def admitting(key):
        return AgentsServer(tmp_path, admit=key.account_id, drain_seconds=0, **platforms.server_settings)

    async def rows_become(server, query, wanted):
        async with asyncio.timeout(60):
            while server.sql(query) != wanted:
                await asyncio.sleep(0.05)

    with admitting(owner) as server:
        async with server.client(owner) as client:
            gateway = Gateway(server, client, await create_agent(client, model), discord)
            entries = {
                bot.platform: bot.credential | {"accounts": [owner.account_id]} for bot in (discord, kakao)
            }
            (tmp_path / "server" / "credentials.json").write_text(json.dumps(entries))
            await gateway.bind(credential="discord")
            gateway.bot = kakao
            skill_path = (await gateway.bind(credential="kakao")).webhook_path
            model.script(Reply("Never said", gate=gate))
            discord.say("Is it spring?")
            await gate.wait_async()

    asked, connections = len(model.turns), discord.connections
    with admitting(KeyPair.generate()) as server:
        await rows_become(server, "SELECT status FROM run", [("failed",)])
        await rows_become(server, "SELECT status, problem FROM channelbinding", [("failed", OWNER_LEFT)] * 2)
        kakao.skill_url = server.url + skill_path
        await asyncio.to_thread(kakao.say, "Anyone there?")
        assert kakao.texts == [OWNER_LEFT]
        assert server.sql("SELECT count(*) FROM run") == [(1,)]
    assert (len(model.turns), discord.connections) == (asked, connections)

    with admitting(owner) as server:
        async with server.client(owner) as client:
            [run] = (await client.send(a.ListRuns(agent_id=gateway.agent_id))).runs
            assert run.error.message == OWNER_LEFT
            await rows_become(server, "SELECT status FROM channelbinding", [("connected",)] * 2)
            model.script("It is.")
            discord.say("And now?")
            await asyncio.to_thread(discord.reads, "It is.")
