"""The real agents server in a child process, and the steps that most tests of it take."""

import sqlite3
from contextlib import aclosing, asynccontextmanager, closing

import psycopg
import pytest

from seed_agents.client import AgentsClient
from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.frames import SessionChanged, Subscribed
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.records import AgentDefinition, ProviderConfig
from tests.support.postgres import database_for
from tests.support.product import ForkedCommand, environment_for, free_ports

PROVIDER = "Scripted"


class AgentsServer:
    """`settings` are those of `ServerSettings`. It can be started again, at the same URL.

    `adjust` is called in the server's process before it starts, so it must be importable.
    """

    on_postgres = False
    """Set by pytest's `--postgres`."""

    def __init__(self, data_dir, adjust=None, **settings):
        if self.on_postgres:
            settings.setdefault("database_url", database_for(data_dir))
        self.data_dir = data_dir
        self.database_url = settings.get("database_url")
        [self.port] = free_ports(1)
        self.url = f"http://127.0.0.1:{self.port}"
        self._env, self._adjust = environment_for(settings), adjust

    def start(self):
        arguments = "server", "--port", self.port, "--data-dir", self.data_dir
        self.command = ForkedCommand(*arguments, env=self._env, adjust=self._adjust)
        self.command.read_link()

    def stop(self):
        self.command.__exit__()

    def kill(self):
        self.command.process.kill()
        self.stop()

    def sql(self, statement, engine=False):
        """Runs it on the store, or on the engine's tables. Returns its rows, or how many it changed."""
        if self.database_url:
            connection = psycopg.connect(self.database_url, options="-c search_path=public,dbos")
        else:
            connection = sqlite3.connect(self.data_dir / "server" / ("engine.db" if engine else "agents.db"))
        with closing(connection), connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else cursor.rowcount

    def stored_bytes(self):
        """All that the database holds."""
        if not self.database_url:
            return b"".join(path.read_bytes() for path in (self.data_dir / "server").glob("*.db*"))
        tables = self.sql(
            "SELECT schemaname, tablename FROM pg_tables WHERE schemaname IN ('public', 'dbos')"
        )
        rows = [row for schema, table in tables for row in self.sql(f'SELECT * FROM {schema}."{table}"')]
        return b"".join(
            each if isinstance(each, bytes) else str(each).encode() for row in rows for each in row
        )

    def client(self, signer=None):
        return AgentsClient(self.url, signer or KeyPair.generate())

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


def definition(model_name="scripted", **fields):
    usual = {
        "name": "Gardener",
        "model_provider": PROVIDER,
        "model": model_name,
        "system_prompt": "Be brief.",
    }
    return AgentDefinition(**usual | fields)


def provider_for(model):
    return a.SetModelProvider(name=PROVIDER, provider=ProviderConfig(type="custom", base_url=model.base_url))


async def create_agent(client, model, **fields):
    """Adds the scripted `model` as a provider, and returns the id of a new agent that uses it."""
    await client.send(provider_for(model))
    return (await client.send(a.CreateAgent(definition=definition(model.name, **fields)))).agent_id


async def create_session(client, agent_id, **fields):
    return (await client.send(a.CreateSession(agent_id=agent_id, **fields))).session_id


def message(session_id, text, **fields):
    return a.MessageSession(session_id=session_id, content=[a.TextPart(text=text)], **fields)


async def log_of(client, session_id):
    """The payloads of the session's events."""
    return [record.event for record in (await client.send(a.GetSession(session_id=session_id))).events]


async def refusal(client, action):
    with pytest.raises(Refusal) as caught:
        await client.send(action)
    return caught.value


class Watch:
    def __init__(self, frames):
        self._frames = frames
        self.seen = []

    async def until(self, wanted):
        """The next frame for which `wanted` is true."""
        async for frame in self._frames:
            self.seen.append(frame)
            if wanted(frame):
                return frame
        raise AssertionError("The subscription ended.")

    async def until_session(self, **fields):
        def matches(frame):
            return isinstance(frame, SessionChanged) and fields.items() <= dict(frame.value).items()

        return (await self.until(matches)).value


@asynccontextmanager
async def watching(client, key, after_seq=0):
    async with aclosing(client.watch(key, after_seq)) as frames:
        watch = Watch(frames)
        await watch.until(lambda frame: isinstance(frame, Subscribed))
        yield watch


async def session_reaches(client, session_id, **fields):
    async with watching(client, f"sessions/{session_id}") as watch:
        return await watch.until_session(**fields)
