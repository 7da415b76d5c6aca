"""The file routes, between a real sign-in and a real agents server."""

import asyncio
import tracemalloc
from urllib.parse import unquote

import httpx2
import pytest

from seed_agents import net
from seed_agents.accounts import paths
from seed_agents.client import AgentsClient
from seed_agents.protocol import actions as a
from seed_agents.protocol.words import key_from_words, new_words
from seed_agents.room import Room
from seed_agents.state import connections
from seed_agents.state.file_urls import AGENT, ATTACHMENT, EVENT, MEMORY
from seed_agents.web import files
from tests.support.agents_server import AgentsServer, message

FILES = {
    "회의록_봄.txt": b"spring",
    "회의록_밤.txt": b"\xef\xbb\xbfnight\r\n",
    'plan #2 (50%) "a";+.txt': b"\xff",
    "0": b"",
}
MEGABYTE = 2**20


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The shared one needs a fixture whose name, `site`, means the edge in this folder."""
    with AgentsServer(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
async def client(server, site, visitor, monkeypatch):
    """Acts as the account that `visitor` is signed in to."""
    monkeypatch.setenv("SEED_AGENT_SERVER_URL", server.url)
    monkeypatch.setattr(connections, "shared_sign_ins", lambda: site.sign_ins)
    connections.site_servers.cache_clear()
    connections._connections.cache_clear()
    words = new_words()
    (await visitor.post(paths.WORDS, data={"words": words})).raise_for_status()
    async with AgentsClient(server.url, key_from_words(words)) as client:
        yield client
    await connections._connections(net.ANYWHERE).aclose()
    connections.site_servers.cache_clear()
    connections._connections.cache_clear()


def name_of(response):
    return unquote(response.headers["content-disposition"].partition("filename*=UTF-8''")[2])


async def test_files_come_back_with_their_own_names_and_bytes(visitor, agent_id, session_id):
    for name, content in FILES.items():
        in_memory = {"agent": agent_id, "path": f"notes/{name}"}
        (await visitor.post(MEMORY, params=in_memory, content=content)).raise_for_status()
        attached = await visitor.post(
            ATTACHMENT, params={"session": session_id, "name": name}, content=content
        )
        for response in (
            await visitor.get(MEMORY, params=in_memory),
            await visitor.get(ATTACHMENT, params={"session": session_id, "id": attached.json()["id"]}),
        ):
            assert (name_of(response), response.content) == (name, content)


@pytest.mark.parametrize(
    ("name", "served_as", "disposition"),
    [
        ("a.png", "image/png", "inline"),
        ("a.mp4", "video/mp4", "inline"),
        ("a.svg", "application/octet-stream", "attachment"),
        ("a.html", "application/octet-stream", "attachment"),
        ("a.js", "application/octet-stream", "attachment"),
    ],
)
async def test_only_raster_images_and_media_keep_their_type(visitor, agent_id, name, served_as, disposition):
    where = {"agent": agent_id, "path": name}
    await visitor.post(MEMORY, params=where, content=b"<script>1</script>")
    headers = (await visitor.get(MEMORY, params=where)).headers
    assert headers["content-type"] == served_as
    assert headers["content-disposition"].startswith(disposition)
    assert headers["content-security-policy"].startswith("sandbox")
    assert headers["x-content-type-options"] == "nosniff"


async def test_ranges_and_versions_of_a_memory_file(visitor, agent_id):
    where = {"agent": agent_id, "path": "a.mp4"}
    absent = await visitor.head(MEMORY, params=where)
    saved = await visitor.post(MEMORY, params=where | {"version": absent.headers["etag"]}, content=b"012345")
    tag = saved.headers["etag"]
    assert (absent.status_code, (await visitor.head(MEMORY, params=where)).headers["etag"]) == (404, tag)
    for asked, status, content_range, content in [
        ({"range": "bytes=1-2"}, 206, "bytes 1-2/6", b"12"),
        ({"range": "bytes=4-", "if-range": tag}, 206, "bytes 4-5/6", b"45"),
        ({"range": "bytes=-1"}, 206, "bytes 5-5/6", b"5"),
        ({"range": "bytes=3-99"}, 206, "bytes 3-5/6", b"345"),
        ({"range": "bytes=6-"}, 416, "bytes */6", b""),
        ({"range": "bytes=0-1,3-4"}, 200, None, b"012345"),
        ({"range": "bytes=4-", "if-range": '"older"'}, 200, None, b"012345"),
        ({"if-none-match": tag}, 304, None, b""),
    ]:
        got = await visitor.get(MEMORY, params=where, headers=asked)
        assert (got.status_code, got.headers.get("content-range"), got.content) == (
            status,
            content_range,
            content,
        )
    twice = [await visitor.post(MEMORY, params=where | {"version": tag}, content=b"x") for _ in range(2)]
    assert [each.status_code for each in twice] == [204, 412]


async def test_a_large_upload_passes_through_in_little_memory(visitor, client, agent_id):
    async def content():
        for _ in range(64):
            yield bytes(MEGABYTE)

    tracemalloc.start()
    try:
        length = {"content-length": str(64 * MEGABYTE)}
        await visitor.post(
            MEMORY, params={"agent": agent_id, "path": "big"}, content=content(), headers=length
        )
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (await client.send(a.ListAgentMemory(agent_id=agent_id))).total_bytes == 64 * MEGABYTE
    assert peak < 20 * MEGABYTE


async def test_abandoned_uploads_store_nothing_and_hold_no_place(visitor, client, agent_id):
    async def abandon():
        begun = asyncio.Event()

        async def content():
            yield bytes(MEGABYTE)
            begun.set()
            await asyncio.Future()

        request = asyncio.create_task(
            visitor.post(MEMORY, params=where, content=content(), headers={"content-length": "9999999"})
        )
        await begun.wait()
        request.cancel()
        await asyncio.wait([request])

    where = {"agent": agent_id, "path": "half"}
    for _ in range(9):
        await asyncio.wait_for(abandon(), 30)
    assert (await client.send(a.ListAgentMemory(agent_id=agent_id))).entries == []
    assert (await visitor.post(MEMORY, params=where, content=b"whole")).is_success


async def test_whole_files_count_until_the_browser_has_taken_them(
    site, visitor, agent_id, session_id, monkeypatch
):
    monkeypatch.setattr(files, "_downloads", Room(MEGABYTE))
    content, begun, go_on = b"pea " * (MEGABYTE // 4), asyncio.Event(), asyncio.Event()
    await visitor.post(MEMORY, params={"agent": agent_id, "path": "peas"}, content=content)
    attached = await visitor.post(ATTACHMENT, params={"session": session_id, "name": "a"}, content=content)
    attachment = {"session": session_id, "id": attached.json()["id"]}
    export = {"agent": agent_id, "memory": "yes"}

    async def slow_line(scope, receive, send):
        async def send_later(message):
            begun.set()
            await go_on.wait()
            await send(message)

        await site.app(scope, receive, send_later)

    request = visitor.build_request("GET", AGENT, params=export)
    slow = asyncio.create_task(httpx2.ASGITransport(slow_line).handle_async_request(request))
    await begun.wait()
    assert (await visitor.get(AGENT, params=export)).status_code == 429
    assert (await visitor.get(ATTACHMENT, params=attachment)).status_code == 429
    assert (await visitor.get(AGENT, params={"agent": agent_id})).status_code == 200
    go_on.set()
    assert content in await (await slow).aread()
    assert (await visitor.get(ATTACHMENT, params=attachment)).content == content


async def test_refusals_say_why(site, visitor, agent_id, session_id):
    async def unmeasured():
        yield b"x"

    async def answer(who=visitor, content=b"x", headers=None, **changes):
        params = {"session": session_id, "name": "a.txt"} | changes
        response = await who.post(ATTACHMENT, params=params, content=content, headers=headers)
        return response.status_code, response.text

    stranger = site.visitor()
    assert await answer(stranger) == (401, "You are signed out. Sign in to continue.")
    await stranger.post(paths.WORDS, data={"words": new_words()})
    assert (await answer(stranger))[0] == 404
    assert (await answer(headers={"origin": "http://elsewhere.test"}))[0] == 403
    assert (await answer(server="http://elsewhere.test"))[0] == 403
    assert await answer(name="") == (400, "This address lacks its name.")
    assert (await answer(name="n" * 300))[0] == 400
    assert (await answer(content=unmeasured()))[0] == 411
    assert (await answer(headers={"content-length": str(101 * MEGABYTE)}))[0] == 413

    where = {"session": session_id, "id": (await answer())[1].split('"')[3]}
    assert (await visitor.get(ATTACHMENT, params=where)).content == b"x"
    assert (await stranger.get(ATTACHMENT, params=where)).status_code == 404
    assert (await site.visitor().get(ATTACHMENT, params=where)).status_code == 401


async def test_an_event_downloads_whole_and_only_for_its_readers(visitor, client, model, session_id):
    model.script(reply := "<b>씨앗</b> " * 8000)
    await client.send(message(session_id, "Go"))
    response = await visitor.get(EVENT, params={"session": session_id, "seq": 2})
    assert (name_of(response), response.content.decode().strip()) == ("message-2.txt", reply.strip())
    for seq, status in (("3", 404), ("0", 400), ("two", 400)):
        assert (await visitor.get(EVENT, params={"session": session_id, "seq": seq})).status_code == status
    (await visitor.post(paths.WORDS, data={"words": new_words()})).raise_for_status()
    assert (await visitor.get(EVENT, params={"session": session_id, "seq": 2})).status_code == 404
