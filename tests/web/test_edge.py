from base64 import b64encode
from hashlib import sha256
from urllib.parse import parse_qs

import pytest
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from seed_agents.accounts import paths
from seed_agents.web.guards import security_headers
from tests.support.recovery import WORDS

OWN = "http://127.0.0.1:3000"
FOREIGN = ["https://elsewhere.example", "http://127.0.0.1:3001", "http://localhost:3000", "null", None]


def query_reaching_reflex(site, headers):
    url = "ws://127.0.0.1:3000/_event/?EIO=4&token=tab"
    with TestClient(site.app).websocket_connect(url, headers=headers) as socket:
        return parse_qs(socket.receive_json()["query"])


async def test_the_root_leads_to_the_agents_and_other_pages_pass_through(visitor):
    assert (await visitor.get("/")).headers["location"] == "/hm/agents"
    page = await visitor.get("/hm/agents?x=1")
    assert page.json() == {"path": "/hm/agents", "query": "x=1"}
    assert page.headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize("origin", FOREIGN)
async def test_posts_come_only_from_our_pages(site, visitor, origin):
    await visitor.post(paths.WORDS, data={"words": WORDS})
    del visitor.headers["origin"]
    for path in (paths.SIGN_OUT, paths.WORDS, paths.KEY_FILE, paths.NEW_WORDS, "/anything"):
        response = await visitor.post(path, headers={"origin": origin} if origin else {})
        assert response.status_code == 403
    assert (await visitor.get(paths.SIGN_OUT)).status_code == 405
    assert await site.sign_in_of(visitor)


@pytest.mark.parametrize("origin", FOREIGN)
def test_sockets_come_only_from_our_pages(site, origin):
    with pytest.raises(WebSocketDisconnect):
        query_reaching_reflex(site, {"origin": origin} if origin else {})


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:3000", 200),
        ("LOCALHOST", 200),
        ("[::1]:3000", 200),
        ("agents.example:3000", 403),
        ("127.0.0.1.agents.example", 403),
        ("localhost:3000@agents.example", 403),
        ("", 403),
    ],
)
async def test_on_loopback_only_this_machines_names_are_served(site, public_site, host, status):
    for each, expected in ((site, status), (public_site, 200)):
        visitor = each.visitor()
        del visitor.headers["origin"]
        assert (await visitor.get("/hm/agents", headers={"host": host})).status_code == expected


def test_a_tab_token_names_a_different_state_under_each_cookie(site):
    name = site.sign_ins.cookie_name({"host": "127.0.0.1:3000"})
    queries = [
        query_reaching_reflex(site, {"origin": OWN, "cookie": cookie})
        for cookie in (f"{name}=a", f"other=1; {name}=a", f"{name}=b", "")
    ]
    first, again, second, anonymous = (query["token"][0] for query in queries)
    assert first == again
    assert len({first, second, anonymous, "tab"}) == 4
    assert queries[0]["EIO"] == ["4"]


def test_only_the_builds_own_inline_scripts_may_run(tmp_path):
    (tmp_path / "index.html").write_bytes(
        b'<script src="/a.js"></script><script type="module">a(\n)</script>'
    )
    policy = security_headers(tmp_path)["content-security-policy"].split("; ")
    digest = b64encode(sha256(b"a(\n)").digest()).decode()
    assert f"script-src 'self' 'sha256-{digest}'" in policy
    assert "frame-ancestors 'none'" in policy
