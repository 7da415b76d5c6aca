"""One believable account on a running product, with a newcomer and a reader beside it."""

import json
from contextlib import ExitStack, closing, contextmanager

import anyio
from anyio.from_thread import start_blocking_portal

from seed_agents.client.transfer import export_agent
from seed_agents.protocol import actions as a
from seed_agents.protocol.records import McpConfig, ToolDocument
from seed_agents.state import routes
from seed_agents.state.directory.views import SHORTLIST
from tests.support.account import Account
from tests.support.agents_server import create_agent, create_session, message, provider_for, refusal
from tests.support.approving import ask_first, asking
from tests.support.delegation import converse, finish, run_where, start
from tests.support.host_site import HostSite
from tests.support.identities import import_key
from tests.support.model_script import PATIENCE
from tests.support.model_server import scripted_model
from tests.support.product import Product, closed_url, environment_for, free_ports
from tests.support.rosters import new_project, spawned
from tests.support.seed_site import SeedSite
from tests.support.sharing import invite, share
from tests.support.tool_calls import picture
from tests.support.tour.chats import BRIEF, CONVERSATIONS
from tests.support.triggers import Trigger, scheduled, weekly

_PROMPT = "You plan releases.\n\n- Follow `checklist.md`\n- Ask before anything reaches **production**"
_MEMORY = {
    "checklist.md": "# Release checklist\n\n1. Tests pass\n2. Notes are written\n3. Staging is healthy\n",
    "briefs/search.md": BRIEF,
    "briefs/banner.png": picture((320, 120), colour="slateblue"),
}
WORD_COUNT = ToolDocument(
    name="word_count",
    description="Counts the words in a text.",
    input={"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
    runtime="python",
    source="def main(input):\n    return len(input['text'].split())\n",
)
_TEAMS = {"agents": {"teams": {"docs": ["planner", "critic"], "delivery": ["executor", "critic"]}}}


@contextmanager
def open_world(data_dir):
    """Its product lets another site embed the panel, and lets a space name the built-in server."""
    with ExitStack() as stack:
        seed_site, host = (stack.enter_context(closing(each())) for each in (SeedSite, HostSite))
        ports = _, server_port = free_ports(2)
        settings = seed_site.server_settings | {"allowed_hosts": f"127.0.0.1:{server_port}"}
        env = environment_for(settings)
        product = stack.enter_context(Product(data_dir, "--embed-origins", host.url, ports=ports, env=env))
        portal = stack.enter_context(start_blocking_portal())

        def new_account():
            account = Account(product.server_url, portal)
            stack.callback(account.run, account.client.aclose)
            return account

        world = World(product, new_account)
        host.product_url, world.addresses["host"] = product.url, host.url
        owner = world.accounts["owner"]
        seed_site.publish_document(owner.key, "", name="Release desk", agentServerUrl=closed_url())
        yield world


class World:
    """`addresses` fills the `{names}` in a stop's address."""

    def __init__(self, product, new_account):
        self.product = product
        self.accounts = {name: new_account() for name in ("owner", "reader", "newcomer")}
        self.addresses = {"origin": product.url, "nowhere": closed_url()}
        self._client = self.accounts["owner"].client
        self._model = scripted_model(names=("demo-model",), title="Ticket follow-up")
        converse(self._model, CONVERSATIONS)
        self.accounts["owner"].run(self._fill_or_fail)

    async def _fill_or_fail(self):
        with anyio.fail_after(PATIENCE):
            await self._fill()

    async def _fill(self):
        triage = await self._agent("triage", "Support triage")
        researcher = await self._agent("researcher", "Researcher")
        planner = await self._agent("planner", "Release planner", system_prompt=_PROMPT)
        for agent_id in (researcher, planner):
            for path, content in _MEMORY.items():
                await self._client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path=path, content=content))
        await self._equip(planner)
        await self._organise(planner, triage)
        await self._share(planner, researcher)
        await self._talk(planner, researcher, triage)
        self.agent_file = (await export_agent(self._client, planner, with_memory=True)).content

    async def _agent(self, key, name, **fields):
        agent_id = await create_agent(self._client, self._model, name=name, **fields)
        self.addresses[key] = routes.agent_url(self.product.server_url, agent_id)
        return agent_id

    async def _chat(self, key, agent_id, title):
        return self._name(key, agent_id, await create_session(self._client, agent_id, title=title))

    def _name(self, key, agent_id, session_id):
        self.addresses[key] = routes.session_url(self.product.server_url, session_id, agent_id)
        self.addresses[f"{key}_in_panel"] = self.addresses[key].replace(routes.INDEX, routes.PANEL, 1)
        return session_id

    async def _equip(self, agent_id):
        client = self._client
        await client.send(a.SaveAgentTool(agent_id=agent_id, tool=WORD_COUNT))
        await client.send(a.SetMcpServer(name="wiki", config=McpConfig(url=f"{closed_url()}/mcp")))
        await import_key(client, label="Release notes")
        # It is off, so that it cannot fire during a tour.
        digest = {"name": "Morning digest", "prompt": "List what is left.", "enabled": False}
        await Trigger.create(client, agent_id, scheduled(**weekly("09:00", days=range(1, 6))), **digest)
        hook = await Trigger.create(client, agent_id, name="Failed build", prompt="Check the failed build.")
        await hook.post({"branch": "main"})
        [firing] = (await hook.fired("created")).firings
        self.addresses["webhook"] = hook.id
        self.addresses["triggered"] = routes.session_url(self.product.server_url, firing.session_id, agent_id)

    async def _organise(self, planner, triage):
        client = self._client
        await client.send(a.SetAgentHandle(agent_id=planner, handle="planner"))
        await new_project(client, "Docs site")
        settings = self.product.data_dir / (await client.send(a.GetRoster())).project.settings_path
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(json.dumps(_TEAMS))
        await spawned(client, "planner", "Review the release notes.")
        credential = {"platform": "kakao", "token": "a-secret-for-the-tour", "accounts": [client.account_id]}
        (self.product.data_dir / "server" / "credentials.json").write_text(json.dumps({"help": credential}))
        bot = client.account_id.encode().hex()[-24:]
        await client.send(a.BindChannel(agent_id=triage, platform="kakao", channel_id=bot, credential="help"))

    async def _share(self, planner, researcher):
        reader = self.accounts["reader"].client
        await share(self._client, planner, reader, "reader")
        await invite(self._client, researcher, reader, "writer")
        await self._client.send(a.SetAgentPublicRead(agent_id=planner, public_read=True))
        await self._client.send(a.SetAgentPublicChat(agent_id=planner, public_chat=True))
        # More agents than the sidebar lists, which brings out the finder.
        await reader.send(provider_for(self._model))
        for quarter in range(SHORTLIST):
            name = f"Report {2024 + quarter // 4} Q{quarter % 4 + 1}"
            await create_agent(reader, self._model, name=name)

    async def _talk(self, planner, researcher, triage):
        client = self._client
        failed = await self._chat("failed", triage, "Last year’s tickets")
        await refusal(client, message(failed, "Summarise every ticket from last year."))
        moved = await self._chat("moved", triage, "Last week’s tickets")
        await finish(client, moved, "Close last week and start afresh.")
        [successor] = [
            each for each in (await client.send(a.ListSessions())).sessions if "This w" in each.title
        ]
        self.addresses["successor"] = routes.session_url(self.product.server_url, successor.id, triage)
        await self._chat("blank", planner, "Ideas for 2.5")

        await ask_first(client, triage, "write")
        approval = await self._chat("approval", triage, "A reply about refunds")
        await asking(client, await start(client, approval, "Save a reply about refunds."))
        rollout = await start(client, await self._chat("waiting", planner, "Roll out 2.4"), "Roll out 2.4.")
        await run_where(client, rollout, lambda run: run.wait and run.wait.reason == "event")

        notes = await self._chat("notes", planner, "Release notes for 2.4")
        await client.send(message(notes, "Draft the release notes for 2.4."))
        self._name("fork", planner, (await client.send(a.ForkSession(session_id=notes, seq=1))).session_id)
        search = await self._chat("plan", researcher, "Search for the docs site")
        await finish(client, search, "Which search backend should the docs site use?")
        self.addresses["lost_chat"] = routes.session_url(self.product.server_url, "gone", planner)
        self.addresses["lost_agent"] = routes.agent_url(self.product.server_url, "gone")
        self.addresses["server"] = routes.server_page_url(self.product.server_url)
        self.addresses["far_chat"] = routes.session_url(closed_url(), "far", "far")
        self.addresses["far_agent"] = routes.agent_url(closed_url(), "far")
