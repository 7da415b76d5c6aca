"""Backups taken while the server works, and data that moves between SQLite and Postgres."""

import asyncio
import tarfile

import pytest

from seed_agents.accounts.servers import ServerLists
from seed_agents.accounts.tables import open_accounts
from seed_agents.cli.backup.archive import back_up, restore
from seed_agents.cli.checks import LaunchError
from seed_agents.protocol import actions as a
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.records import ProviderConfig
from seed_agents.settings import Settings
from tests.support.agents_server import (
    PROVIDER,
    AgentsServer,
    create_agent,
    create_session,
    log_of,
    message,
    session_reaches,
)
from tests.support.model_server import Gate, Reply, ToolCall, scripted_model
from tests.support.postgres import shared_postgres
from tests.support.product import ForkedCommand, free_ports
from tests.support.searching import found


async def run(*arguments):
    with ForkedCommand(*arguments) as command:
        assert await asyncio.to_thread(command.wait) == 0, command.stderr


def server_lists(folder, database_url=None):
    return ServerLists(open_accounts(Settings(data_dir=folder, database_url=database_url)))


async def test_data_goes_from_sqlite_to_postgres_and_back_and_work_goes_on(tmp_path):
    owner, gate, first, second = KeyPair.generate(), Gate(), tmp_path / "first", tmp_path / "second"
    delegating = Reply(calls=[ToolCall("delegate", {"title": "Soil", "brief": "Test the soil"})])
    model = scripted_model(delegating, "Clay.", "A1", Reply("Lost", gate=gate), api_key="sk-garden")
    with AgentsServer(first) as server:
        async with server.client(owner) as client:
            agent_id = await create_agent(client, model)
            await client.send(a.SetSecret(name="key", value=b"sk-garden"))
            keyed = ProviderConfig(type="custom", base_url=model.base_url, secret_refs={"apiKey": "key"})
            await client.send(a.SetModelProvider(name=PROVIDER, provider=keyed))
            await client.send(
                a.WriteAgentMemoryFile(agent_id=agent_id, path="beds/한.origin", content="Kale")
            )
            (first / "server" / "memory" / agent_id / "link").symlink_to(first / "server" / "secret.key")
            # Naming an untitled chat would add to the run's timeline at some later moment.
            session_id = await create_session(client, agent_id, title="Beds")
            await client.send(message(session_id, "Q1"))
            turn = asyncio.create_task(client.send(message(session_id, "Q2")))
            await gate.wait_async()
            before = await log_of(client, session_id)
            assert await found(client, "clay") == ["[Clay]."]
            [answered] = [
                run
                for run in (await client.send(a.ListRuns(session_id=session_id))).runs
                if run.status == "succeeded"
            ]
            timeline = await client.send(spans := a.GetRunSpans(run_id=answered.id))
            assert timeline.runs
            server_lists(first).add(owner.account_id, "https://agents.example")
            await run("backup", tmp_path / "1.tar.gz", "--data-dir", first)
            await client.send(a.StopSession(session_id=session_id))
            await turn
    assert (tmp_path / "1.tar.gz").stat().st_mode & 0o077 == 0

    async def check(server, *said):
        async with server.client(owner) as client:
            await session_reaches(client, session_id, status="idle")
            log = await log_of(client, session_id)
            assert (log[: len(before)], [event.content for event in log[len(before) :]]) == (before, [*said])
            children = await client.send(a.ListSessions(parent_session_id=session_id))
            assert [child.title for child in children.sessions] == ["Soil"]
            assert await found(client, "clay") == ["[Clay]."]
            assert await found(client, "soil", titles_only=True) == ["[Soil]"]
            assert await client.send(spans) == timeline
            assert (
                sum(day.requests for day in (await client.send(a.GetAgentCost(agent_id=agent_id))).days) > 3
            )
            saved = await client.send(a.ReadAgentMemoryFile(agent_id=agent_id, path="beds/한.origin"))
            assert saved.file.content == "Kale"
            assert (server.data_dir / "server" / "memory" / agent_id / "link").is_symlink()
            listed = server_lists(server.data_dir, server.database_url).read(owner.account_id)
            assert listed.urls == ["https://agents.example"]
            await client.send(message(session_id, f"Q{len(said)}"))

    url = shared_postgres().new_database()
    await run("restore", tmp_path / "1.tar.gz", "--data-dir", second)
    for row in (
        "channelbinding (id, agent_id, platform, channel_id, credential, audience, status, created_at, "
        "updated_at, account) "
        f"VALUES ('b', '{agent_id}', 'kakao', '', '', '', '', 0, 0, '{owner.account_id}')",
        "channelchat (id, binding_id, person, heard_at) VALUES ('c', 'b', '', 0)",
        "channelpost (id, chat_id, created_at, parts, sent, asks) VALUES (7, 'c', 0, x'80', 0, 0)",
    ):
        AgentsServer(second, database_url=None).sql(f"INSERT INTO {row}")
    await run("move-to-postgres", "--data-dir", second, "--database-url", url)
    with pytest.raises(LaunchError, match="are in Postgres: give its --database-url"):
        back_up(Settings(data_dir=second), tmp_path / "stale.tar.gz")
    for name in ("server", "web"):
        with ForkedCommand(name, "--port", *free_ports(1), "--data-dir", second) as forgetful:
            assert "are in Postgres: give its --database-url" in await asyncio.to_thread(forgetful.refusal)
    server = AgentsServer(second, database_url=url)
    assert server.sql("SELECT nextval(pg_get_serial_sequence('channelpost', 'id'))") == [(8,)]
    server.sql("DELETE FROM channelbinding")
    with server:
        await check(server, "OK.")
        back_up(Settings(data_dir=second, database_url=url), tmp_path / "2.tar.gz")

    with pytest.raises(LaunchError, match="already holds"):
        restore(Settings(data_dir=tmp_path / "third", database_url=url), tmp_path / "2.tar.gz")
    restore(Settings(data_dir=tmp_path / "third"), tmp_path / "2.tar.gz")
    with AgentsServer(tmp_path / "third") as server:
        await check(server, "OK.", "Q1", "OK.")


def test_nothing_is_overwritten_and_no_damaged_backup_is_taken(tmp_path):
    folder, file, empty = Settings(data_dir=tmp_path / "data"), tmp_path / "b.tar.gz", tmp_path / "empty"
    with pytest.raises(LaunchError, match="nothing to back up"):
        back_up(folder, file)
    open_accounts(folder)
    back_up(folder, file)
    with pytest.raises(LaunchError, match="exists already"):
        back_up(folder, file)
    with pytest.raises(LaunchError, match="is not empty"):
        restore(folder, file)

    whole = file.read_bytes()
    tarfile.open(tmp_path / "other.tar.gz", "w:gz").close()
    for damaged in (whole[:-20], whole[:-6] + b"\0" * 6, b"text", (tmp_path / "other.tar.gz").read_bytes()):
        file.write_bytes(damaged)
        with pytest.raises(LaunchError, match="not a whole backup"):
            restore(Settings(data_dir=empty), file)
        assert list(empty.iterdir()) == []
