"""The parts of one running server, and their start and stop."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from seed_agents.hypermedia.embeds import Embeds
from seed_agents.hypermedia.site import Site
from seed_agents.net import Policy
from seed_agents.room import REPLY_BYTES, REQUEST_BYTES, Room
from seed_agents.server.activity.poller import Poller
from seed_agents.server.background import Background
from seed_agents.server.channels.keeper import Channels
from seed_agents.server.chatgpt.logins import Logins
from seed_agents.server.endpoints import Endpoints
from seed_agents.server.folders import Folders
from seed_agents.server.identities.publishing import publish_those_due
from seed_agents.server.live.hub import Hub
from seed_agents.server.live.replies import Replies
from seed_agents.server.mcp.pool import Pool
from seed_agents.server.metrics import LEADING
from seed_agents.server.models import close_connections, warm_up
from seed_agents.server.runs.eraser import Eraser
from seed_agents.server.runs.runner import Runner
from seed_agents.server.runs.timers import Timers
from seed_agents.server.safety.admission import Admission
from seed_agents.server.safety.pruning import Pruner
from seed_agents.server.safety.rates import Rates
from seed_agents.server.safety.room import SocketRoom
from seed_agents.server.safety.storage import Storage
from seed_agents.server.sandbox.limits import MIB, Limits
from seed_agents.server.sandbox.sandbox import Sandbox
from seed_agents.server.search.indexer import Indexer
from seed_agents.server.settings import ServerSettings
from seed_agents.server.signers import Signers
from seed_agents.server.store import identities, triggers
from seed_agents.server.store.database import STORE, Database, Transaction
from seed_agents.server.store.named import provider_types
from seed_agents.server.store.vault import Vault
from seed_agents.server.teams import projects
from seed_agents.server.teams.watcher import SettingsWatcher
from seed_agents.server.tools.memory import Memory
from seed_agents.server.tools.wrench import Wrench
from seed_agents.server.triggers.schedules import fire_those_due
from seed_agents.server.workers.membership import membership_of


class Server:
    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self.started_at = time.monotonic()
        self.background = Background()
        self.hub = Hub()
        self.replies = Replies(self.hub)
        self.db = Database(STORE.url(settings.data_dir, settings.database_url), self.hub, self._vet)
        self.vault = Vault(settings.server_dir / "secret.key")
        self.membership = membership_of(self.db, self.vault.fingerprint)
        self.admission = Admission(settings)
        self.signers = Signers(self.db, self.admission)
        self.rates = Rates(settings.request_rate, self.admission)
        self.request_room = Room(REQUEST_BYTES)
        self.reply_room = Room(REPLY_BYTES)
        self.socket_room = SocketRoom(settings.max_sockets, settings.sockets_each)
        self.storage = Storage(self)
        self.endpoints = Endpoints(settings, self.vault, self.db)
        self.logins = Logins(settings, self.db, self.endpoints.grants, self.endpoints.keeper)
        self.folders = Folders(settings.server_dir)
        self.web_policy = Policy(frozenset(settings.allowed_web_hosts.split(",")))
        self.site = Site.configured(settings)
        self.embeds = Embeds(self.site)
        self.sandbox = Sandbox(
            Limits(memory_bytes=settings.exec_memory_mib * MIB),
            backend=settings.exec_backend,
            network=settings.exec_allow_network,
            at_once=settings.exec_at_once,
            hidden=(settings.data_dir,),
        )
        self.mcp = Pool(self)
        self.runner = Runner(self)
        self.wrench = Wrench(self)
        self.schedules = Timers(self.db, triggers.soonest, partial(self.db.write, fire_those_due))
        self.profiles = Timers(self.db, identities.soonest, partial(publish_those_due, self))
        self.activity = Poller(self.db, self.site, settings.activity_poll_interval_ms / 1000)
        self.channels = Channels(self.db, self.hub, settings, self.admission)
        self.indexer = Indexer(self.db)
        self.eraser = Eraser(self)
        self.settings_watcher = SettingsWatcher(self.db, settings)

    async def lead(self) -> None:
        """The work that one worker does for the whole service."""
        keepers = (
            self.runner.timers,
            self.runner.engine,
            self.schedules,
            self.profiles,
            self.activity,
            self.settings_watcher,
            self.channels,
            self.indexer,
            self.eraser.rounds,
            Pruner(self.db),
        )
        work = Background()
        try:
            for keeper in keepers:
                work.start(keeper.keep())
            with LEADING.track_inprogress():
                await asyncio.Future()
        finally:
            await work.cancel()

    def _vet(self, tx: Transaction, account: str) -> None:
        self.admission.require_owner(account)
        self.storage.refuse_if_found_full(tx, account)

    def memory_of(self, agent_id: str) -> Memory:
        return Memory(self.folders.memory(agent_id))

    def warm_up(self, provider_type: str) -> None:
        """Load a provider's SDK now, so that the first message need not wait for it."""
        self.background.start(warm_up(provider_type))


@asynccontextmanager
async def running(settings: ServerSettings) -> AsyncIterator[Server]:
    settings.server_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    async with AsyncExitStack() as stack:
        server = Server(settings)
        server.background.start(server.sandbox.abilities())
        stack.callback(server.db.close)
        stack.callback(server.logins.close)
        stack.push_async_callback(server.endpoints.keeper.finish_renewals)
        stack.push_async_callback(close_connections)
        stack.push_async_callback(server.site.aclose)
        stack.push_async_callback(server.embeds.aclose)
        stack.push_async_callback(server.mcp.aclose)
        await stack.enter_async_context(server.membership.held())
        await server.db.write(projects.settle_in, settings)
        # Only now, so that a mistyped URL leaves a folder on SQLite as it was.
        if settings.database_url:
            settings.postgres_marker.touch()
        await stack.enter_async_context(server.runner.running())
        await stack.enter_async_context(server.wrench.running())
        stack.push_async_callback(server.background.cancel)
        server.background.start(asyncio.to_thread(server.folders.sweep))
        server.background.start(server.membership.whenever_leading(server.lead))
        for provider_type in await server.db.read(provider_types):
            server.warm_up(provider_type)
        yield server
