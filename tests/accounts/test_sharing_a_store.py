"""What web processes share. Each `SignIns` stands for one of them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest

from seed_agents.accounts import SignIns, guests, sign_ins, visits
from seed_agents.accounts.browsers import browser_name
from seed_agents.accounts.frame_codes import FrameCodes
from seed_agents.accounts.nodes import SeedNodes
from seed_agents.accounts.servers import MOST_SERVERS, ServerLists
from seed_agents.accounts.sign_ins import Framed
from seed_agents.accounts.visits import Visit
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.keys import KeyPair
from seed_agents.settings import WebSettings
from tests.support.postgres import database_for

HOST = "https://blog.example"


def two_stores(folder, url):
    return [SignIns(WebSettings(data_dir=folder, database_url=url, embed_origins=HOST)) for _ in range(2)]


@pytest.fixture
def stores(tmp_path, accounts_url):
    return two_stores(tmp_path, accounts_url)


async def sign_in_to(store, signer=None, framed=None):
    cookie = await store.begin(signer or Signer.delegated(KeyPair.generate()), framed=framed)
    return await store.find({"cookie": f"{store.cookie_name({})}={cookie}"})


def successes(action, times):
    def attempt(number):
        with suppress(Refusal):
            action(number)
            return 1
        return 0

    with ThreadPoolExecutor(8) as pool:
        return sum(pool.map(attempt, range(times)))


def test_limits_hold_when_processes_write_at_once(stores):
    lists = [ServerLists(store.engine) for store in stores]
    assert successes(lambda n: lists[n % 2].add("a", f"https://{n}.example"), 30) == MOST_SERVERS
    assert successes(lambda n: guests.admit(stores[n % 2].engine, f"192.0.2.{n}", 5), 16) == 5
    url = lists[0].read("a").urls[0]
    assert successes(lambda n: (lists[n % 2].add("a", url), lists[n % 2].prefer("a", url)), 8) == 8
    assert lists[1].read("a").default == url
    lists[1].remove("a", url)
    assert (len(lists[0].read("a").urls), lists[0].read("a").default) == (MOST_SERVERS - 1, "")
    assert successes(lambda n: SeedNodes(stores[n % 2].engine).write("a", url), 8) == 8


async def test_a_tabs_space_and_a_frames_code_count_in_every_process(stores, monkeypatch):
    here, there = stores
    sign_in = await sign_in_to(here)
    here.visits.enter(sign_in.id, "tab", " hm://space ")
    there.visits.agree(sign_in.id, "tab", HOST)
    agreed = Visit("hm://space", frozenset([HOST]))
    assert here.visits.of(sign_in.id, "tab") == here.visits.with_server(sign_in.id, HOST) == agreed
    assert there.visits.of(sign_in.id, "other tab") == there.visits.with_server("other", HOST) == Visit()

    code = FrameCodes(here.engine).issue(sign_in, HOST)
    assert [FrameCodes(store.engine).take(code, HOST) for store in (there, here)] == [sign_in, None]

    monkeypatch.setattr(visits, "MOST_TABS", 2)
    for tab in "ab":
        here.visits.enter(sign_in.id, tab, "hm://next")
    assert [there.visits.of(sign_in.id, tab).link for tab in ("tab", "a")] == ["", "hm://next"]


async def test_sign_ins_are_listed_and_expired_ones_pruned(stores, monkeypatch):
    here, there = stores
    own = await sign_in_to(here)
    frame = await sign_in_to(here, own.signer, Framed(HOST, own.id))
    await sign_in_to(here)
    listed = [(each.id, each.signer_id) for each in await there.listed(own.account_id)]
    assert listed == [(frame.id, None), (own.id, own.signer.key.account_id)]

    here.visits.enter(frame.id, "tab", "hm://space")
    with monkeypatch.context() as patch:
        patch.setattr(sign_ins, "FRAME_LIFETIME", timedelta(0))
        await sign_in_to(there)
    assert [each.id for each in await here.listed(own.account_id)] == [own.id]
    assert here.visits.of(frame.id, "tab") == Visit()


async def test_on_postgres_another_process_is_told_of_a_sign_out(tmp_path, monkeypatch):
    monkeypatch.setattr(sign_ins, "RECHECK_SECONDS", 3600)
    here, there = two_stores(tmp_path, database_for(tmp_path))
    heard = asyncio.Queue()
    here.notices.listen("news", heard.put_nowait)
    assert await heard.get() is None
    own = await sign_in_to(here)
    frame = await sign_in_to(here, own.signer, Framed(HOST, own.id))
    waiting = asyncio.gather(*map(here.wait_until_ended, (own.id, own.id, frame.id)))

    with there.engine.connect() as connection:
        connection.exec_driver_sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
    assert await heard.get() is None
    await there.notices.tell("news", "after the cut")
    assert await heard.get() == "after the cut"
    assert not waiting.done()
    await there.end(own.id)
    await asyncio.wait_for(waiting, 30)


@pytest.mark.parametrize(
    ("user_agent", "name"),
    [
        ("Mozilla/5.0 (Windows NT 10.0) Chrome/140.0.0.0 Safari/537.36 Edg/140.0.0.0", "Edge on Windows"),
        ("Mozilla/5.0 (Linux; Android 10; K) Chrome/140.0.0.0 Mobile Safari/537.36", "Chrome on Android"),
        (
            "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) Mobile/15E148 Safari/604.1",
            "Safari on iPhone",
        ),
        ("This browser <b>", ""),
    ],
)
def test_browsers_are_named_in_our_own_words(user_agent, name):
    assert browser_name(user_agent) == name
