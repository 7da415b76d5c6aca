"""What needs a server with other settings, or one that can be killed."""

import asyncio
import threading
from contextlib import closing

import pytest

from tests.support.agents_server import AgentsServer, log_of, message, session_reaches
from tests.support.model_server import Reply
from tests.support.seed_site import SeedSite
from tests.support.tool_calls import read, write


@pytest.fixture(scope="module")
def other():
    with closing(SeedSite()) as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory, seed_site, other):
    settings = seed_site.server_settings | {"allowed_web_hosts": other.host}
    with AgentsServer(tmp_path_factory.mktemp("server"), **settings) as running:
        yield running


async def test_another_site_is_asked_for_what_ours_lacks(ok, refused, other, ada):
    other.registered = ada.account_id
    page = other.publish_document(ada, "/far", "Far away", name="Far")
    for link in (f"{other.url}/far", page.on_site(other.url)):
        found = await ok(read(link))
        assert (found["id"], found["server"]) == (str(page), other.url)

    with closing(SeedSite()) as private:
        assert "private or local address" in await refused(read(f"{private.url}/far"))
        assert "was not found" in await refused(read(page.on_site(private.url)))
    assert private.requests == []


async def test_a_publish_is_not_repeated_after_a_crash(
    server, client, model, session_id, seed_site, ada, monkeypatch
):
    page, stored, killed = seed_site.publish_document(ada, "/orchard"), threading.Event(), threading.Event()

    def hold(path):
        if path == "/api/PublishBlobs" and seed_site.comments(page):
            stored.set()
            killed.wait(60)

    monkeypatch.setattr(seed_site, "before_reply", hold)
    model.script(Reply(calls=[write(str(page), "Once", action="comment")], chunk=1000), "Done.")
    turn = asyncio.create_task(client.send(message(session_id, "Comment")))
    assert await asyncio.to_thread(stored.wait, 60)
    server.kill()
    killed.set()
    await asyncio.gather(turn, asyncio.to_thread(server.start), return_exceptions=True)
    await session_reaches(client, session_id, status="idle")

    [result] = [each for each in await log_of(client, session_id) if each.type == "tool_result"]
    assert "may have taken effect" in result.error
    assert len(seed_site.comments(page)) == 1
