import asyncio
import threading
from contextlib import closing
from io import BytesIO

import pytest
from PIL import Image

from seed_agents import net
from seed_agents.accounts import paths
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.words import new_words
from seed_agents.state import connections, file_urls, profiles
from tests.support.agents_server import AgentsServer
from tests.support.seed_site import SeedSite
from tests.support.tool_calls import picture
from tests.web.conftest import Site


@pytest.fixture
def signed_in(tmp_path, seed_site, monkeypatch):
    async def open_site(**settings):
        site = Site(tmp_path, hm_server_url=seed_site.url, ipfs_server_url=seed_site.url, **settings)
        monkeypatch.setattr(connections, "shared_sign_ins", lambda: site.sign_ins)
        visitor = site.visitor()
        (await visitor.post(paths.WORDS, data={"words": new_words()})).raise_for_status()
        return visitor

    return open_site


async def ask(visitor, key, **query):
    reply = await visitor.get(file_urls.PROFILES, params={"id": key.account_id, **query})
    return reply.raise_for_status().json()[key.account_id]


async def settled(visitor, key, **query):
    async with asyncio.timeout(30):
        while (profile := await ask(visitor, key, **query))["pending"]:
            pass
    return profile


async def test_a_name_is_one_line_and_an_icon_is_redrawn(signed_in, seed_site):
    photo = seed_site.publish_file(picture((900, 600), "JPEG") + b"<script>")
    key = seed_site.publish_account("Ada\n\u202eLovelace" + "!" * 500, avatar=photo)
    visitor = await signed_in()

    profile = await settled(visitor, key)
    assert profile["name"] == "Ada Lovelace".ljust(80, "!")
    icon = await visitor.get(profile["icon"])
    image = Image.open(BytesIO(icon.content))
    assert (icon.headers["content-type"], image.format, image.size) == ("image/webp", "WEBP", (96, 96))

    requests = len(seed_site.requests)
    assert await ask(visitor, key) == profile
    assert not [each for each in seed_site.requests[requests:] if key.account_id in str(each)]
    visitor.cookies.clear()
    assert (await visitor.get(profile["icon"])).status_code == 401
    assert (await visitor.get(file_urls.PROFILES, params={"id": key.account_id})).status_code == 401


@pytest.mark.parametrize(
    "content",
    [
        b"<svg xmlns='http://www.w3.org/2000/svg'/>",
        picture()[:50],
        picture((65, 64)),
        picture() + bytes(2000),
        None,
    ],
    ids=["svg", "cut short", "too many pixels", "too many bytes", "a web address"],
)
async def test_anything_but_a_bounded_picture_gives_no_icon(signed_in, seed_site, monkeypatch, content):
    monkeypatch.setattr(profiles, "MAX_ICON_BYTES", 2000)
    monkeypatch.setattr(profiles, "MAX_ICON_PIXELS", 64 * 64)
    avatar = seed_site.publish_file(content) if content else f"{seed_site.url}/not-to-be-fetched.png"
    key, visitor = seed_site.publish_account("Eve", avatar=avatar), await signed_in()

    assert await settled(visitor, key) == {"name": "Eve", "icon": "", "pending": False}
    assert (await visitor.get(file_urls.ICON, params={"id": key.account_id})).status_code == 404
    assert "not-to-be-fetched" not in str(seed_site.requests)


async def test_a_name_is_renewed_and_outlasts_a_slow_or_dead_site(signed_in, seed_site, monkeypatch):
    monkeypatch.setattr(profiles, "FRESH_SECONDS", 0)
    key, visitor = seed_site.publish_account("Ada"), await signed_in()
    assert (await settled(visitor, KeyPair.generate()))["name"] == ""
    assert (await settled(visitor, key))["name"] == "Ada"
    with seed_site.off():
        assert (await settled(visitor, key))["name"] == "Ada"

    seed_site.publish_account("Countess", key)
    may_answer = threading.Event()
    monkeypatch.setattr(
        seed_site, "before_reply", lambda path: path == "/api/Account" and may_answer.wait(30)
    )
    assert await ask(visitor, key) == {"name": "Ada", "icon": "", "pending": True}
    may_answer.set()
    assert (await settled(visitor, key))["name"] == "Countess"


async def test_bad_requests_are_refused(signed_in):
    visitor = await signed_in()
    for ids in (["../x"], [KeyPair.generate().account_id] * 51):
        assert (await visitor.get(file_urls.PROFILES, params={"id": ids})).status_code == 400


async def test_a_servers_own_site_is_asked_if_it_is_public_or_allowed(
    signed_in, seed_site, tmp_path, monkeypatch
):
    key = seed_site.publish_account("On ours")
    with closing(SeedSite()) as theirs, AgentsServer(tmp_path / "server", **theirs.server_settings) as server:
        theirs.publish_account("On theirs", key)
        monkeypatch.setenv("SEED_AGENT_SERVER_URL", server.url)
        monkeypatch.setattr(connections, "site_servers", connections.site_servers.__wrapped__)
        async with net.http_client(net.ANYWHERE) as pool:
            monkeypatch.setattr(connections, "_connections", lambda _: pool)

            assert (await settled(await signed_in(), key, server=server.url))["name"] == ""
            assert key.account_id not in str(theirs.requests)
            visitor = await signed_in(allowed_hosts=theirs.host)
            assert (await settled(visitor, key, server=server.url))["name"] == "On theirs"
            assert (await settled(visitor, key))["name"] == "On ours"
