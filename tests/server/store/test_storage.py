import pytest

import seed_agents.server.api.table  # noqa: F401 (it loads every module that defines tables)
from seed_agents.database import connect, sqlite_url
from seed_agents.protocol import cbor
from seed_agents.server.live.hub import Hub
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store import agents
from seed_agents.server.store.database import STORE, Database
from seed_agents.server.store.tables import metadata
from seed_agents.server.store.vault import Vault
from tests.support.migrations import differences


def test_the_migrations_build_the_tables(server):
    settings = ServerSettings(data_dir=server.data_dir, database_url=server.database_url)
    engine = connect(STORE.url(settings.data_dir, settings.database_url))
    assert differences(engine, metadata) == []
    engine.dispose()


async def test_a_failed_write_leaves_nothing_and_tells_nobody(tmp_path):
    db, told = Database(sqlite_url(tmp_path / "store.db"), Hub()), []

    def fail_late(tx):
        agents.create(tx, "someone", definition=cbor.encode({}), prompt="", model_choice={})
        tx.after_commit(told.append, "created")
        raise LookupError

    with pytest.raises(LookupError):
        await db.write(fail_late)
    assert (await db.read(agents.owned_by, "someone"), told) == ([], [])
    db.close()


def test_a_secret_opens_only_under_its_own_key_and_name(tmp_path):
    sealed = Vault(tmp_path / "key").seal("someone", "name", b"value")
    reopened = Vault(tmp_path / "key")
    assert reopened.open("someone", "name", sealed) == b"value"
    assert reopened.open("another", "name", sealed) is None
    assert Vault(tmp_path / "other-key").open("someone", "name", sealed) is None
    assert [reopened.open("someone", "name", sealed[:length]) for length in (0, 10, 30)] == [None] * 3
