"""What an operator sees of a server: its probe, metrics and log, and how it stops."""

import asyncio
import json
import logging

import httpx2

from seed_agents.cli.logs import ScrubbingHandler
from seed_agents.protocol import actions as a
from tests.support.agents_server import AgentsServer, create_agent, create_session, message
from tests.support.model_server import Gate, Reply
from tests.support.product import free_ports
from tests.support.triggers import Trigger


async def test_a_server_reports_on_itself_and_finishes_its_step_before_it_stops(tmp_path, model):
    [port], gate = free_ports(1), Gate()
    settings = {"metrics_port": port, "log_format": " JSON", "log_level": "info", "drain_seconds": 60}
    with AgentsServer(tmp_path, **settings) as server:
        async with server.client() as client, httpx2.AsyncClient(trust_env=False) as http:
            agent_id = await create_agent(client, model)
            await client.send(a.SetSecret(name="key", value=b"sk-garden"))
            hook = await Trigger.create(client, agent_id, enabled=False)
            await hook.post({})
            model.script(Reply("The whole answer", gate=gate))
            turn = asyncio.create_task(
                client.send(message(await create_session(client, agent_id), "Rhubarb"))
            )
            await gate.wait_async()
            assert (await http.get(f"{server.url}/api/ready")).text == "ready"
            assert (await http.get(f"{server.url}/metrics")).status_code == 404
            metrics = (await http.get(f"http://127.0.0.1:{port}/metrics")).text.splitlines()

            server.command.process.terminate()
            # The request is answered as the server closes its port, ahead of the turn's end.
            await turn
            gate.release()
            assert await asyncio.to_thread(server.command.wait) == 0

    assert 'seed_agents_request_seconds_count{action="CreateAgent",status="200"} 1.0' in metrics
    assert {"seed_agents_runs_executing 1.0", "seed_agents_leader 1.0"} <= set(metrics)
    assert server.sql("SELECT status FROM run") == [("succeeded",)]
    lines = [json.loads(line) for line in server.command.stderr.splitlines()[1:]]
    facts = {"level": "INFO", "action": "SetSecret", "status": 200, "account": client.account_id}
    assert any(facts.items() <= line.items() for line in lines)
    assert not any(secret in server.command.stderr for secret in ("sk-garden", "Rhubarb", hook.secret))


def test_a_secret_that_a_library_quotes_is_hidden():
    quoted = (
        "at postgresql://seed:pw1@db/x, Bearer pw2, http://a/bot12:pw3/send or http://a/b?key=pw4&c=pw5 now"
    )
    logged = ScrubbingHandler().format(logging.makeLogRecord({"msg": quoted}))
    assert "pw" not in logged
    assert logged.endswith("http://a/b?[hidden] now")
