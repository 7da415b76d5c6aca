"""The docs' code blocks, run as written, with only addresses, ids and folders swapped for the test's own.

A test claims blocks with `@runs(page, text in them)`. The first test fails for a block that none has claimed.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from ast import PyCF_ALLOW_TOP_LEVEL_AWAIT
from asyncio import to_thread
from contextlib import closing
from inspect import isawaitable

import httpx2
import pytest
from playwright.async_api import async_playwright, expect

from seed_agents.client import AgentsClient
from seed_agents.net import Policy
from seed_agents.protocol import actions as a
from seed_agents.protocol.keyfile import write_key_file
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.records import ProviderConfig
from tests.support.agents_server import create_agent, create_session, log_of, message, refusal
from tests.support.chromium import launch_for_tests
from tests.support.delegation import ended
from tests.support.host_site import HostSite
from tests.support.manual import BLOCKS
from tests.support.postgres import shared_postgres
from tests.support.product import SEED_AGENTS, Command, ForkedCommand, closed_url, free_ports
from tests.support.scripts import ScriptRun
from tests.support.terminal import Terminal
from tests.support.triggers import Trigger

NOT_RUN = {
    ("README", "make run"): "It installs from the registries, and `make test` is what runs this.",
    ("accessibility", "make screenshots"): "It takes minutes.",
    ("performance", "make bench"): "They take minutes.",
    ("components", "reflex run"): "It starts Vite. The browser tests build and drive the same app.",
    ("mount", "reflex run"): "Likewise.",
}
NOT_CODE = {"", "markdown", "json"}
SERVER_URL, DATABASE_URL = "http://127.0.0.1:3050", "postgresql://seed@db/seed"
_claims = list(NOT_RUN)


def blocks(page, text):
    return [each for each in BLOCKS if each.page == page and text in each.code]


def runs(page, text, name="code"):
    """Gives the test each block of `page` that holds `text`, as its argument `name`."""
    _claims.append((page, text))
    return pytest.mark.parametrize(name, [each.code for each in blocks(page, text)], ids=lambda _: page)


def swapped(code, swaps):
    return re.sub("|".join(map(re.escape, swaps)), lambda found: str(swaps[found[0]]), code)


async def python(code, **names):
    """Returns the names that it leaves."""
    if isawaitable(result := eval(compile(code, "docs", "exec", flags=PyCF_ALLOW_TOP_LEVEL_AWAIT), names)):
        await result
    return names


async def shell(code, folder, **env):
    env |= {"PATH": f"{SEED_AGENTS.parent}{os.pathsep}{os.environ['PATH']}"}
    options = {"cwd": folder, "env": env, "input": "", "capture_output": True, "text": True}
    done = await to_thread(subprocess.run, ["bash", "-eo", "pipefail", "-c", code], **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def start(line, data_dir, **env):
    """A line that runs `seed-agents`, perhaps after variables. Tests listen on loopback alone."""
    words = shlex.split(line.replace("0.0.0.0", "127.0.0.1"), comments=True)
    at = words.index("seed-agents")
    env |= dict(zip(("SEED_AGENTS_PORT", "SEED_AGENTS_HTTP_PORT"), free_ports(2), strict=True))
    env |= {"SEED_AGENTS_DATA_DIR": data_dir, "SEED_AGENTS_NO_BROWSER": 1}
    env |= dict(word.split("=", 1) for word in words[:at])
    kind = ForkedCommand if words[at + 1] in ("server", "backup", "restore", "move-to-postgres") else Command
    command = kind(*words[at + 1 :], env=env)
    command.site_url = f"http://127.0.0.1:{env['SEED_AGENTS_PORT']}"
    command.server_url = f"http://127.0.0.1:{env['SEED_AGENTS_HTTP_PORT']}"
    return command


@pytest.fixture
def data_dir(server, client, tmp_path):
    """Its local account is `client`'s, and its server is `server`."""
    (tmp_path / "account.hmkey.json").write_text(write_key_file(client.signer.key))
    (tmp_path / "server.origin").write_text(server.url)
    return tmp_path


def test_every_block_is_run_or_excused():
    assert [claim for claim in _claims if not blocks(*claim)] == []
    claimed = {block for claim in _claims for block in blocks(*claim)}
    assert [each for each in BLOCKS if each.language not in NOT_CODE and each not in claimed] == []
    assert all(json.loads(each.code) for each in BLOCKS if each.language == "json")


@runs("client", "asyncio.run(")
async def test_the_first_program(code, server, model, agent_id, data_dir, monkeypatch, capsys):
    monkeypatch.setenv("SEED_AGENTS_DATA_DIR", str(data_dir))
    model.script("Gardening.")
    await to_thread(exec, code.replace(SERVER_URL, server.url), {})
    assert capsys.readouterr().out == "Gardening."


@runs("client", "client.watch(", "watching")
@runs("search", "SearchSessions(", "searching")
@runs("forks", "ForkSession(", "forking")
async def test_watching_searching_and_forking(watching, searching, forking, server, client, agent_id, capsys):
    chat = await create_session(client, agent_id, title="Kale soup")
    for turn in range(4):
        await client.send(message(chat, f"Question {turn}"))
    known = {"AgentsClient": AgentsClient, "server_url": server.url, "key": client.signer}
    await python(watching, session_id=chat, **known)
    await python(searching, client=client)
    assert capsys.readouterr().out == "1 message\nKale soup [Kale] soup\n"
    sending = re.sub(r"(?m)^ForkSession.*", r"forks.append(await client.send(\g<0>))", forking)
    forks = (await python(sending, client=client, chat=chat, key="once", forks=[]))["forks"]
    assert [(await log_of(client, each.session_id))[6].content for each in forks] == [
        *("Question 3", "Question 3", "And in winter?")
    ]


@runs("memory", "await download(", "downloading")
@runs("export", "export_agent(", "copying")
async def test_downloading_and_copying_memory(downloading, copying, server, client, model, agent_id):
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="data/big.csv", content="a,b"))
    async with server.client() as other:
        provider = ProviderConfig(type="custom", base_url=model.base_url)
        await other.send(a.SetModelProvider(name="local", provider=provider))
        await (await python(copying))["duplicate"](client, agent_id, other)
        [copy] = (await other.send(a.ListAgents())).agents
        assert (await python(downloading, client=other, agent_id=copy.id))["chunk"] == b"a,b"


@runs("teams", "SpawnSubagent(")
async def test_spawning(code, client, agent_id):
    names = await python(code, client=client)
    assert len(names["rows"]) == 1
    assert (await ended(client, names["spawned"].run_id)).status == "succeeded"


@runs("seed-network", "site.publish(")
async def test_publishing(code, seed_site, capsys):
    key, swaps = KeyPair.generate(), {'"https://hyper.media", PUBLIC': "url, policy"}
    assert code.count("hyper.media") == code.count(*swaps) == 1
    policy = Policy(frozenset([seed_site.host]))
    names = await python(swapped(code, swaps), key=key, url=seed_site.url, policy=policy)
    assert capsys.readouterr().out == f"{seed_site.document(names['address']).version}\n"


@runs("scripts", "export default")
async def test_the_script(code, client, model, agent_id, session_id):
    run = ScriptRun(client, session_id)
    await run.start(model, "\n".join(code.splitlines()[1:-1]), input={"topics": ["pears"]})
    await run.journals(kind="wait")
    await run.signal("approve", True)
    assert await run.output() == {"saved": True}
    assert (await client.send(a.ReadAgentMemoryFile(agent_id=agent_id, path="notes.md"))).file.content


_IN_A_REFLEX_APP = """
import importlib, pathlib
import reflex as rx
from seed_agents.state.transcript.fields import Fields
from seed_agents_ui.identities import IdentityView, author_as

class State(rx.State):
    granted: list[IdentityView] = []
    others: list[IdentityView] = []
    def grant(self, name: str): ...
    def revoke(self, name: str): ...
    def new(self): ...
    def archive(self): ...

app = rx.App()
for file in sorted(pathlib.Path().glob("components_*.py")):
    code = file.read_text()
    assert str(importlib.import_module(file.stem).example()) if "def example" in code else not exec(code)
for page in ("chat", "keyboard", "identities", "mount"):
    exec(pathlib.Path(f"{page}_0.py").read_text())
print(VIEWS["weather"](Call(Fields({"town": "Lisbon"}), Fields({}), None)).subject)
print(*app._unevaluated_pages, *(route.path for route in app._api.routes))
"""
_WITH_REFLEX = [
    *[("components", "import reflex"), ("chat", "VIEWS["), ("keyboard", "**command(")],
    *[("identities", "author_as("), ("mount", "mount(app")],
]
_claims += _WITH_REFLEX


def test_the_reflex_examples(tmp_path):
    """In one process of their own, since Reflex allows one app in each."""
    for page, text in _WITH_REFLEX:
        for number, block in enumerate(blocks(page, text)):
            (tmp_path / f"{page}_{number}.py").write_text(block.code.replace(SERVER_URL, closed_url()))
    (tmp_path / "rxconfig.py").write_text(
        "import reflex as rx\n"
        "config = rx.Config(app_name='host', telemetry_enabled=False,"
        " plugins=[rx.plugins.RadixThemesPlugin()])"
    )
    program, env = (sys.executable, "-c", _IN_A_REFLEX_APP), {"SEED_AGENTS_DATA_DIR": tmp_path / "data"}
    with Command(program=program, env=env, cwd=tmp_path) as app:
        said = app.process.stdout.read().split()
    assert {"Lisbon", "index", "help", "hm/agents/panel"} <= set(said), app.stderr
    assert any(each.startswith("/_uploads/") for each in said)


@runs("commands", "seed-agents chat")
async def test_the_terminal_client(code, client, model, data_dir):
    await create_agent(client, model, name="Reviewer")
    prompt, *others = code.splitlines()
    with Terminal(*shlex.split(prompt, comments=True)[2:], "--data-dir", data_dir) as terminal:
        await to_thread(terminal.expect, "›")
        terminal.type("\x04")
        assert await to_thread(terminal.process.wait) == 0
    model.script("Review.", "Nothing.", '{"tasks": []}')
    out = await shell("\n".join(["git() { echo +kale; }", *others]), data_dir, SEED_AGENTS_DATA_DIR=data_dir)
    assert out.startswith("Review.\n") and "The team **writers** finished" in out
    assert (data_dir / "review.md").read_text() == "Nothing.\n"


@runs("export", "seed-agents export")
async def test_exporting(code, server, client, session_id, data_dir):
    await client.send(message(session_id, "Pears?"))
    swaps = {
        "SESSION_ID": session_id,
        "https://agents.example.org": server.url,
        "me.json": "account.hmkey.json",
    }
    await shell(swapped(code, swaps), data_dir, SEED_AGENTS_DATA_DIR=data_dir)
    assert all("Pears?" in (data_dir / name).read_text() for name in ("chat.md", "chat.json"))


@runs("triggers", "curl ", "webhook")
@runs("sandbox", "curl ", "health")
async def test_curl(webhook, health, server, client, agent_id, tmp_path):
    trigger = await Trigger.create(client, agent_id)
    swaps = {SERVER_URL: server.url, "<trigger id>": trigger.id, "<secret>": trigger.secret, "apt ": "true "}
    assert json.loads(await shell(swapped(webhook, swaps), tmp_path))["accepted"]
    assert "shell" in json.loads(await shell(swapped(health, swaps), tmp_path))["codeExecRuntimes"]


@runs("security", "--admit", "admitting")
@runs("teams", "SEED_AGENTS_PROJECT_FOLDERS", "offering")
async def test_a_server_that_names_accounts(admitting, offering, tmp_path):
    key = KeyPair.generate()
    for folder in ("handbook", "site"):
        (tmp_path / folder).mkdir()
    swaps = {"z6Mk…": key.account_id, "/srv": tmp_path}
    with start(swapped(admitting, swaps), tmp_path / "data") as server:
        async with (
            AgentsClient(server.read_link(), key) as listed,
            AgentsClient(server.server_url, KeyPair.generate()) as other,
        ):
            await listed.send(a.CreateProject(name="Mine"))
            assert (await refusal(other, a.CreateProject(name="Mine"))).code == "not_admitted"
    with start(swapped(offering, swaps), tmp_path / "data") as server:
        async with AgentsClient(server.read_link(), key) as client:
            assert {"handbook", "site"} <= {
                each.name for each in (await client.send(a.ListProjects())).projects
            }


@runs("hosting", "seed-agents web --public-url https://agents.example\n", "one_site")
@runs("hosting", "seed-agents backup", "backing_up")
@runs("hosting", "seed-agents move-to-postgres", "moving")
@runs("hosting", "seed-agents server", "servers")
@runs("hosting", "SEED_AGENT_SERVER_URL=", "sites")
def test_hosting(one_site, backing_up, moving, servers, sites, tmp_path):
    folder = tmp_path / "agents"
    swaps = {
        "/srv": tmp_path,
        "monday": tmp_path / "monday",
        "\\\n": "",
        "https://agents.example:3050": closed_url(),
    }
    swaps[DATABASE_URL] = shared_postgres().new_database()

    def is_ready(command, url):
        return (
            command.process.stdout.readline() and httpx2.get(f"{url}/api/ready", trust_env=False).is_success
        )

    with start(one_site, folder) as site:
        assert is_ready(site, site.site_url), site.stderr
    for line in swapped(backing_up + moving, swaps).splitlines():
        with start(line, folder) as job:
            assert job.wait() == 0, job.stderr
    assert (tmp_path / "restored" / "accounts.sqlite").exists()
    with start(swapped(servers, swaps), folder) as server, start(swapped(sites, swaps), folder) as site:
        assert is_ready(server, server.server_url), server.stderr
        assert is_ready(site, site.site_url), site.stderr


@runs("embed", "--embed-origins", "starting")
@runs("embed", "<script", "tag")
@runs("embed", "setContext(", "context")
async def test_the_embed(starting, tag, context, model, tmp_path):
    with (
        closing(HostSite()) as host,
        start(starting.replace("https://blog.example", host.url), tmp_path) as product,
    ):
        product.read_link()
        async with AgentsClient(product.server_url, KeyPair.generate()) as owner:
            agent_id = await create_agent(owner, model)
            await owner.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=True))
            await owner.send(a.SetAgentPublicChat(agent_id=agent_id, public_chat=True))
        host.product_url = product.site_url
        host.html = swapped(tag, {"https://agents.example": product.site_url, "AGENT_ID": agent_id})
        async with async_playwright() as driver, await launch_for_tests(driver) as browser:
            page = await browser.new_page()
            await page.goto(host.url)
            await page.evaluate(context)
            await page.get_by_role("button", name="Assistant").click()
            panel = page.frame_locator("iframe")
            await panel.get_by_role("button", name="Chat as a guest").click()
            await panel.get_by_role("textbox", name="Message").fill("What do I owe?")
            await panel.get_by_role("textbox", name="Message").press("Enter")
            await expect(panel.get_by_role("log")).to_contain_text("OK.", timeout=30_000)
    told = model.turns[0].messages[-1]["content"]
    assert "Open invoice: 1042" in told and host.url not in told
