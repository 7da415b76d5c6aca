"""Every HTTP route there is, and what changes when the site is hosted."""

import httpx2
import pytest
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from seed_agents.accounts import paths, shared_sign_ins
from seed_agents.database import connect
from seed_agents.state import connections
from seed_agents.web import sockets
from seed_agents.web.edge import edge
from seed_agents.web.ready import READY
from seed_agents.web.throttle import SIGN_IN_BURST
from tests.support.product import closed_url
from tests.support.recovery import WORDS
from tests.web.conftest import SITE, Site, behind_the_edge

PUBLIC = {
    *("/", "/embed.js", READY),
    *(paths.LINK, paths.STATUS, paths.NEW_WORDS, paths.WORDS, paths.KEY_FILE, paths.SIGN_OUT),
    *(paths.VAULT, paths.VAULT_CALLBACK, paths.FRAME, paths.GUEST),
}
FIELDS = (
    "server session agent draft id name path seq link version code state data page words file label space"
)
UNREACHABLE = 502
HOSTED = "https://agents.example"


@pytest.fixture
def app(tmp_path, monkeypatch):
    (tmp_path / "build/client").mkdir(parents=True)
    (tmp_path / "build/client/embed.js").write_text("")
    monkeypatch.setenv("REFLEX_WEB_WORKDIR", str(tmp_path))
    monkeypatch.setenv("SEED_AGENTS_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("SEED_AGENT_SERVER_URL", closed_url())
    caches = (shared_sign_ins, connections.site_servers, connections._connections)
    for each in caches:
        each.cache_clear()
    yield edge(behind_the_edge)
    for each in caches:
        each.cache_clear()


def browser_of(app, url=SITE, address="127.0.0.1"):
    transport = httpx2.ASGITransport(app, client=(address, 1))
    return httpx2.AsyncClient(transport=transport, base_url=url, headers={"origin": url})


def endpoints_of(app):
    return sorted({(route.path, method) for route in app._router.routes for method in route.methods})


async def test_only_the_public_routes_answer_without_a_cookie(app):
    answering = set()
    for path, method in endpoints_of(app):
        if (await browser_of(app).request(method, path, data={"host": SITE})).status_code != 401:
            answering.add(path)
    assert answering == PUBLIC


async def test_no_route_answers_another_origin(app):
    browser = browser_of(app)
    await browser.post(paths.WORDS, data={"words": WORDS})
    for path, method in endpoints_of(app):
        reply = await browser.request(method, path, headers={"origin": "https://elsewhere.example"})
        assert reply.status_code == 403, path


@pytest.mark.parametrize("value", ["\0\u202e%ff", "x" * 3000], ids=["odd", "long"])
async def test_no_route_fails_on_odd_arguments(app, value):
    browser, fields = browser_of(app), dict.fromkeys(FIELDS.split(), value)
    bodies = [
        {"data": fields | {"host": SITE}},
        {"files": fields},
        {"json": [fields]},
        {"content": b"x" * 70_000},
    ]
    for path, method in endpoints_of(app):
        if not (await browser.get(paths.STATUS)).json()["signedIn"]:
            await browser.post(paths.WORDS, data={"words": WORDS})
        for query in (fields, fields | {"server": ""}):
            for body in bodies if method == "POST" else [{}]:
                reply = await browser.request(method, path, params=query, **body)
                assert reply.status_code < 500 or reply.status_code == UNREACHABLE, (path, reply.text)


async def test_the_site_is_ready_while_its_database_answers(app, monkeypatch):
    assert (await browser_of(app).get(READY)).status_code == 200
    gone = connect(closed_url().replace("http", "postgresql+psycopg"))
    monkeypatch.setattr(shared_sign_ins(), "engine", gone)
    assert (await browser_of(app).get(READY)).status_code == 503


def test_signed_out_tabs_arrive_at_a_limited_rate(app, monkeypatch):
    monkeypatch.setattr(sockets, "ARRIVAL_BURST", 2)
    monkeypatch.setattr(sockets, "ARRIVALS_PER_SECOND", 0)
    limited = sockets.SocketLimits(behind_the_edge)

    def arrive(address):
        with TestClient(limited, client=(address, 1)).websocket_connect("/_event/") as socket:
            return socket.receive_json()["path"]

    assert [arrive(each) for each in ("192.0.2.1", "192.0.2.1", "192.0.2.2")] == ["/_event/"] * 3
    with pytest.raises(WebSocketDisconnect):
        arrive("192.0.2.1")


async def test_a_site_that_does_not_know_of_its_proxy_refuses_it(visitor):
    reply = await visitor.get("/hm/agents", headers={"x-forwarded-for": "192.0.2.1"})
    assert (reply.status_code, "--public-url" in reply.text) == (403, True)
    assert "strict-transport-security" not in (await visitor.get("/hm/agents")).headers


async def test_a_hosted_site_refuses_its_own_name_without_tls(tmp_path):
    browser = Site(tmp_path, public_url=HOSTED).visitor(HOSTED)
    for origin, status in ((HOSTED, 204), ("http://agents.example", 403)):
        assert (await browser.post(paths.SIGN_OUT, headers={"origin": origin})).status_code == status


async def test_sign_ins_are_limited_for_each_address_which_only_the_proxy_can_name(tmp_path, monkeypatch):
    monkeypatch.setattr("seed_agents.web.throttle.SIGN_INS_PER_SECOND", 0)
    app = ProxyHeadersMiddleware(Site(tmp_path, public_url=HOSTED).app)

    async def statuses(address):
        browser = browser_of(app, HOSTED, address)
        claims = ({"x-forwarded-for": f"192.0.2.{n}"} for n in range(SIGN_IN_BURST + 1))
        found = [(await browser.post(paths.WORDS, headers=claim)).status_code for claim in claims]
        assert (await browser.post(paths.SIGN_OUT)).status_code == 204
        return found

    assert await statuses("198.51.100.1") == [400] * SIGN_IN_BURST + [429]
    assert await statuses("127.0.0.1") == [400] * (SIGN_IN_BURST + 1)
