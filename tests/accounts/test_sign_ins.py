import asyncio
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from seed_agents.accounts import SignIns, local_account, local_sign_in_path, sign_ins
from seed_agents.accounts.tables import Table, open_accounts
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keys import KeyPair
from seed_agents.settings import WebSettings
from tests.support.migrations import differences


@pytest.fixture
def settings(tmp_path, accounts_url):
    return WebSettings(data_dir=tmp_path / "data", database_url=accounts_url)


async def signed_in(store, account=None):
    cookie = await store.begin(Signer.delegated(account or KeyPair.generate()))
    return {"cookie": f"{store.cookie_name({})}={cookie}"}


def test_the_migrations_match_the_tables(settings):
    assert {"sign_ins", "vault_requests"} <= set(Table.metadata.tables)
    assert differences(open_accounts(settings), Table.metadata) == []


async def test_the_data_folder_and_repr_give_no_secret_away(tmp_path):
    settings = WebSettings(data_dir=tmp_path / "data")
    store, account = SignIns(settings), KeyPair.generate()
    headers = await signed_in(store, account)
    code = local_sign_in_path(settings).partition("=")[2]
    sign_in = await SignIns(settings).find(headers)
    assert sign_in.account_id == account.account_id
    files = [path for path in settings.data_dir.iterdir() if path.stat().st_size]
    stored = b"".join(path.read_bytes() for path in files)
    assert account.account_id.encode() in stored
    for secret in (
        account.seed,
        sign_in.signer.key.seed,
        store.cookies_in(headers)[0].encode(),
        code.encode(),
    ):
        assert secret not in stored
        assert repr(secret) not in repr(sign_in)
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}


def test_instances_on_one_host_have_their_own_cookies(tmp_path):
    stores = [SignIns(WebSettings(data_dir=tmp_path / folder)) for folder in "ab"]
    names = {store.cookie_name({"host": f"localhost:{port}"}) for store in stores for port in (3000, 3001)}
    assert len(names) == 4


async def test_a_sign_in_expires(settings, monkeypatch):
    store = SignIns(settings)
    headers = await signed_in(store)
    monkeypatch.setattr(sign_ins, "LIFETIME", timedelta(0))
    assert await store.find(headers) is None


async def test_a_sign_out_in_another_process_is_seen(settings, monkeypatch):
    monkeypatch.setattr(sign_ins, "RECHECK_SECONDS", 0.01)
    here, there = SignIns(settings), SignIns(settings)
    headers = await signed_in(here)
    sign_in = await here.find(headers)
    waiting = asyncio.create_task(here.wait_until_ended(sign_in.id))
    assert not (await asyncio.wait([waiting], timeout=0.05))[0]
    await there.end(sign_in.id)
    assert await here.find(headers) is None
    await waiting


def test_simultaneous_first_starts_agree_on_the_local_account(settings):
    with ThreadPoolExecutor(8) as pool:
        accounts = list(pool.map(local_account, [settings] * 8))
    assert len({account.key.account_id for account in accounts}) == 1


@pytest.mark.parametrize("contents", ["", '{"keyB64": "abcd"}'])
def test_a_broken_local_account_is_named_and_left_alone(settings, contents):
    settings.data_dir.mkdir()
    path = settings.data_dir / "account.hmkey.json"
    path.write_text(contents)
    with pytest.raises(Malformed, match=r"account\.hmkey\.json\. Restore"):
        local_sign_in_path(settings)
    assert path.read_text() == contents
