import httpx2
import pytest
from starlette.responses import JSONResponse
from starlette.websockets import WebSocket

from seed_agents.accounts import SignIns
from seed_agents.settings import WebSettings
from seed_agents.web.edge import Edge

SITE = "http://127.0.0.1:3000"


async def behind_the_edge(scope, receive, send):
    """Takes Reflex's place, and tells what reached it."""
    seen = {"path": scope["path"], "query": scope["query_string"].decode()}
    if scope["type"] == "http":
        return await JSONResponse(seen)(scope, receive, send)
    socket = WebSocket(scope, receive, send)
    await socket.accept()
    return await socket.send_json(seen)


class Site:
    """The edge, called in this process."""

    def __init__(self, data_dir, host="127.0.0.1", **settings):
        self.sign_ins = SignIns(WebSettings(data_dir=data_dir, host=host, **settings))
        self.settings = self.sign_ins.settings
        self.app = Edge(behind_the_edge, self.sign_ins, {"x-content-type-options": "nosniff"})

    def visitor(self, url=SITE):
        return httpx2.AsyncClient(
            transport=httpx2.ASGITransport(self.app), base_url=url, headers={"origin": url}
        )

    async def sign_in_of(self, visitor):
        return await self.sign_ins.find(visitor.build_request("GET", "/").headers)


@pytest.fixture
def site(tmp_path, accounts_url):
    return Site(tmp_path / "data", database_url=accounts_url)


@pytest.fixture
def public_site(tmp_path, accounts_url):
    """Its settings say that it is open to other computers; it binds nothing."""
    return Site(tmp_path / "data", host="0.0.0.0", database_url=accounts_url)


@pytest.fixture
def visitor(site):
    return site.visitor()
