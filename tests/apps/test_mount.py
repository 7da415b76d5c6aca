"""Hosts that `mount` refuses, or warns. The browser tests of the examples drive one that it takes."""

import json
import sys
from textwrap import dedent

import pytest

from tests.support.agents_server import AgentsServer
from tests.support.product import Command

# Reflex allows one app in a process, and takes seconds to load. So each host is a fork.
_EACH_HOST = """
import json, os, sys
import reflex as rx
from reflex.config import get_config
from starlette.applications import Starlette
from starlette.routing import Route
from starlette.testclient import TestClient
from seed_agents.apps.mount import MountError, mount

def page(route):
    app.add_page(lambda: rx.text("Mine"), route=route)

def api(path):
    return Starlette(routes=[Route(path, print)])

def go_public(server):
    os.environ["SEED_AGENTS_PUBLIC_URL"] = "https://shop.example"
    mount(app, server=os.environ[server])
    start()
    client = TestClient(app.api_transformer[0](app._api), "https://shop.example")
    status = client.get("/auth/status")
    print("Serving:", status.text, "HSTS:", status.headers.get("strict-transport-security"))

def start():
    get_config().plugins[-1].post_compile(app=app)

for code in json.loads(sys.argv[1]):
    if os.fork() == 0:
        app = rx.App()
        try:
            exec(code)
        except MountError as error:
            print("Refused:", error)
        print(end="\\0", flush=True)
        os._exit(0)
    os.wait()
"""
_RXCONFIG = """
import reflex as rx
config = rx.Config(app_name="host", telemetry_enabled=False, plugins=[rx.plugins.RadixThemesPlugin()])
"""
_PANEL_ONLY = """
    page("/agents")
    class Mine(rx.State):
        session_id: str = ""
    mount(app, pages=False)
    start()
    client = TestClient(app.api_transformer[0](app._api), "http://localhost", client=("127.0.0.1", 1))
    chat = client.get("/hm/agents/session/7?server=x", follow_redirects=False)
    absent = [client.get(f"/hm/agents/settings{page}") for page in ("", "/models", "/project")]
    assert all("not part of this app" in each.text for each in absent)
    print(chat.headers["location"], absent[0].status_code, "hm/agents" in app._unevaluated_pages)
"""
_PAGES_ONLY = """
    mount(app, panel=False)
    print("Panel:", "hm/agents/panel" in app._unevaluated_pages, (4, "SeedAgentsDock") in app.app_wraps)
"""
_WITH_AGENT = """
    mount(app, agent="a&b")
    print(app.app_wraps[4, "SeedAgentsDock"](True).url)
"""
_ON_THE_ROOT_STATE = """
    import asyncio
    from reflex.event import Event
    from seed_agents.web.handler_guard import HandlerGuard
    @rx.event
    def wave(state: rx.State): ...
    name = f"{rx.State.get_full_name()}.{wave.fn.__name__}"
    print("Dropped:", asyncio.run(HandlerGuard().preprocess(app, None, Event(name=name))) is not None)
"""
HOSTS = {
    "go_public('LOCAL')": "must not trust everyone who reaches it",
    "go_public('HOSTED')": 'Serving: {"signedIn":false} HSTS: None',
    "mount(app); start()": "has no agents server. Start one with `seed-agents server`",
    "mount(app); mount(app)": "Refused: Seed Agents is already mounted",
    "mount(app, panel=False, pages=False)": "nothing to mount",
    "mount(app, server='ftp://x')": "Refused: The agents server's address is not valid",
    "os.environ['SEED_AGENTS_PUBLIC_URL'] = 'shop'; mount(app)": "A SEED_AGENTS_ variable is not valid",
    "get_config().plugins.clear(); mount(app)": "add rx.plugins.RadixThemesPlugin()",
    "get_config().frontend_path = '/shop'; mount(app)": "frontend_path",
    "page('/agents'); mount(app)": "Refused: Your page /agents is at a path that Seed Agents uses",
    "mount(app); page('/hm/agents/mine'); get_config().plugins[-1].pre_compile()": "page /hm/agents/mine",
    "mount(app); page('/auth/link'); start()": "Refused: Seed Agents needs /auth/link",
    "mount(app); app.api_transformer = api('/files/{name}'); start()": "needs /files/",
    "mount(app); os.environ['REFLEX_ENV_MODE'] = 'prod'; start()": "served apart from the backend",
    dedent(_PANEL_ONLY): "/hm/agents/panel/session/7?server=x 404 False",
    dedent(_PAGES_ONLY): "Panel: False False",
    dedent(_WITH_AGENT): "/hm/agents/panel?agent=a%26b",
    dedent(_ON_THE_ROOT_STATE): "Dropped: False",
}


@pytest.fixture(scope="module")
def said(tmp_path_factory, server):
    folder = tmp_path_factory.mktemp("hosts")
    (folder / "rxconfig.py").write_text(_RXCONFIG)
    program = sys.executable, "-c", _EACH_HOST
    with AgentsServer(tmp_path_factory.mktemp("hosted"), public_url="https://agents.example") as hosted:
        env = {"SEED_AGENTS_DATA_DIR": folder / "data", "LOCAL": server.url, "HOSTED": hosted.url}
        with Command(json.dumps(list(HOSTS)), program=program, env=env, cwd=folder) as hosts:
            output = hosts.process.stdout.read()
    assert "Traceback" not in hosts.stderr, hosts.stderr
    return dict(zip(HOSTS, output.split("\0"), strict=False))


@pytest.mark.parametrize("host", HOSTS, ids=lambda host: HOSTS[host][-30:])
def test_a_developer_is_told_what_to_change(said, host):
    assert HOSTS[host] in said[host]
