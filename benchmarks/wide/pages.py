"""The site and the panel in Chromium: opening a page, and one thing changing while it is open."""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any

from playwright.sync_api import Page

from benchmarks.browser.meter import Traffic, main_thread
from benchmarks.wide.wire import long_script
from benchmarks.wide.world import Cost, Row, World
from seed_agents.accounts.servers import ServerLists
from seed_agents.accounts.tables import ACCOUNTS
from seed_agents.database import connect
from seed_agents.protocol import actions as a
from seed_agents.protocol.triggers import TriggerInput
from seed_agents.state import file_urls, routes
from tests.support.agents_server import AgentsServer
from tests.support.product import closed_url

_QUIET_MS = 300
_CHATS = ".sa-session-list li"


class Tab:
    def __init__(self, world: World) -> None:
        self.world = world
        context = world.held.enter_context(world.browser().new_context(base_url=world.product.url))
        context.set_default_timeout(120_000)
        self.page: Page = context.new_page()
        self._traffic = Traffic(self.page)
        self._path = ""
        world.account.sign_in(context, world.product.url)
        self.open(routes.INDEX, _CHATS)

    def open(self, path: str, awaited: str) -> Cost:
        self._path = path
        self.page.goto("about:blank")
        return self.doing(partial(self.page.goto, path, wait_until="commit"), awaited)

    def at(self, path: str, awaited: str) -> "Tab":
        if path != self._path:
            self.open(path, awaited)
        return self

    def doing(self, step: Callable[[], object], awaited: str) -> Cost:
        """Until the selector matches, and then until the page's socket is quiet."""
        frames = self._traffic.frames_received
        self._traffic.clear()
        with self.world.measuring("server", "web") as cost, main_thread(self.page) as work:
            began = time.monotonic()
            step()
            self.page.locator(awaited).first.wait_for(state="attached")
            cost.wait_ms, heard = 1000 * (time.monotonic() - began), -1
            while heard != len(frames):
                heard = len(frames)
                self.page.wait_for_timeout(_QUIET_MS)
        cost.cpu_ms["browser"] = 1000 * work.cpu_seconds
        cost.sent_kb = sum(map(len, frames)) / 1000
        cost.note = f"{self.page.evaluate('document.body.querySelectorAll(`*`).length'):,} elements"
        return cost

    def hearing(self, action: a.Action[Any], awaited: str) -> Cost:
        return self.doing(partial(self.world.send, action), awaited)


tab_of = cache(Tab)
Place = tuple[Callable[[World], str], str]
"""A page's path, and a selector that matches once it shows its data."""


def _agent_tab(**query: str) -> Callable[[World], str]:
    return lambda world: routes.agent_url(world.product.server_url, world.ids.agent_id, **query)


def _run_page(world: World) -> str:
    return routes.session_url(world.product.server_url, long_script(world)[0].session_id, world.ids.agent_id)


def _long_chat(world: World) -> str:
    return routes.session_url(world.product.server_url, world.ids.session_id, world.ids.agent_id)


def _in_panel(path: str) -> str:
    return path.replace(routes.INDEX, routes.PANEL, 1)


_INDEX: Place = (lambda _: routes.INDEX, _CHATS)
_PANEL: Place = (lambda _: routes.PANEL, _CHATS)
_SESSIONS: Place = (_agent_tab(), _CHATS)
_ROSTER: Place = (lambda _: routes.AGENTS, ".sa-ticks label")
_SERVER: Place = (lambda world: routes.server_page_url(world.product.server_url), ".sa-agent-list a")
_MEMORY: Place = (_agent_tab(tab="memory"), ".sa-memory [title=inbox]")
_TRIGGERS: Place = (_agent_tab(tab="triggers"), "a[href*='trigger='][href*='-']:not([href$=new])")
_COST: Place = (_agent_tab(tab="cost"), ".sa-cost-models")
_LONG_CHAT: Place = (_long_chat, ".sa-row[data-kind=assistant]")
_RUN: Place = (_run_page, ".sa-run-wait")
_PANEL_LONG_CHAT: Place = (lambda world: _in_panel(_long_chat(world)), _LONG_CHAT[1])
_PANEL_RUN: Place = (lambda world: _in_panel(_run_page(world)), _RUN[1])


def _interface(place: Place) -> str:
    return "panel" if place in (_PANEL, _PANEL_LONG_CHAT, _PANEL_RUN) else "site"


def _opening(group: str, label: str, place: Place) -> Row:
    def measure(world: World) -> Cost:
        path = place[0](world)
        return tab_of(world).open(path, place[1])

    return Row(group, label, _interface(place), measure)


def _on(group: str, label: str, place: Place, change: Callable[[Tab], Cost]) -> Row:
    def measure(world: World) -> Cost:
        return change(tab_of(world).at(place[0](world), place[1]))

    return Row(group, label, _interface(place), measure)


def _fresh_name(tab: Tab) -> str:
    """It sorts first, so it is in view."""
    return f"A {tab.world.prose.randrange(10**9)}"


def _retitle(tab: Tab) -> Cost:
    title = _fresh_name(tab)
    action = a.UpdateSession(session_id=tab.world.ids.session_id, title=title)
    return tab.hearing(action, f"{_CHATS} strong:has-text('{title}')")


def _load_more(tab: Tab) -> Cost:
    shown = tab.page.locator(_CHATS).count()
    button = tab.page.locator("button:has-text('Load more')")
    return tab.doing(button.click, f"{_CHATS}:nth-child({shown + 1})")


def _rename(tab: Tab) -> Cost:
    agent = tab.world.send(a.GetAgent(agent_id=tab.world.ids.other_agent_id)).agent
    renamed = agent.definition.model_copy(update={"name": (name := _fresh_name(tab))})
    return tab.hearing(a.UpdateAgent(agent_id=agent.id, definition=renamed), f"nav a:has-text('{name}')")


def _open_menu(tab: Tab) -> Cost:
    cost = tab.doing(tab.page.locator(".sa-agents-title button").click, ".sa-agents-menu bdi")
    tab.page.keyboard.press("Escape")
    return cost


def _fork(tab: Tab) -> Cost:
    reply = tab.page.locator(_LONG_CHAT[1]).last
    reply.hover()
    button = reply.get_by_role("button", name="Fork from here")
    cost = tab.doing(button.click, f"body:has([aria-label='Forks: Fork']) {_LONG_CHAT[1]}")
    [fork] = tab.world.send(a.ListSessions(forked_from_id=tab.world.ids.session_id)).sessions
    tab.open(routes.INDEX, _CHATS)
    tab.world.send(a.DeleteSession(session_id=fork.id))
    return cost


def _export(world: World) -> Cost:
    requests = tab_of(world).page.request
    with world.measuring("server", "web") as cost:
        reply = requests.get(file_urls.chat_url(world.product.server_url, world.ids.session_id))
    assert reply.ok
    cost.sent_kb = len(reply.body()) / 1000
    return cost


def _ask_palette(tab: Tab) -> Cost:
    agent = tab.world.send(a.GetAgent(agent_id=tab.world.ids.agent_id)).agent

    def ask() -> None:
        tab.page.keyboard.press("Control+k")
        tab.page.keyboard.type(agent.definition.name.split()[0])

    cost = tab.doing(ask, ".sa-palette [role=option]:has(mark)")
    tab.page.keyboard.press("Escape")
    return cost


def _open_timeline(tab: Tab) -> Cost:
    toggle = tab.page.get_by_role("button", name="Timeline").first.click
    cost = tab.doing(toggle, ".sa-timeline-name")
    toggle()  # The browser remembers an open one.
    return cost


def _spawn(tab: Tab) -> Cost:
    tab.world.model.script(answer := _fresh_name(tab))
    action = a.SpawnSubagent(definition=tab.world.ids.other_agent_id, task=tab.world.prose.title())
    return tab.hearing(action, f"#subagents:has-text('{answer}')")


def _add_file(tab: Tab) -> Cost:
    path = f"0 {_fresh_name(tab)}.md"
    action = a.WriteAgentMemoryFile(agent_id=tab.world.ids.agent_id, path=path, content="Beans.")
    return tab.hearing(action, f".sa-memory [title='{path}']")


def _rename_trigger(tab: Tab) -> Cost:
    patch = TriggerInput(name=(name := _fresh_name(tab)))
    action = a.UpdateAgentTrigger(trigger_id=tab.world.ids.trigger_id, patch=patch)
    return tab.hearing(action, f"main:has-text('{name}')")


@cache
def _three_more_servers(world: World) -> list[str]:
    return [world.held.enter_context(AgentsServer(world.folder / name)).url for name in "abc"]


@contextmanager
def _hanging() -> Iterator[str]:
    """It takes connections, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def _with_five_servers(label: str, place: Place, *, hangs: bool) -> Row:
    def measure(world: World) -> Cost:
        with ExitStack() as held:
            lists = ServerLists(engine := connect(ACCOUNTS.url(world.folder, None)))
            held.callback(engine.dispose)
            tab = tab_of(world)
            for url in (
                held.enter_context(_hanging()) if hangs else closed_url(),
                *_three_more_servers(world),
            ):
                lists.add(world.account.id, url)
                held.callback(lists.remove, world.account.id, url)
            # A new sign-in has no feeds yet, so it has to ask all five.
            world.account.sign_in(tab.page.context, world.product.url)
            return tab.open(place[0](world), place[1])

    return Row("servers", label, _interface(place), measure)


ROWS = [
    _opening("sessions", "Open the index", _INDEX),
    _on("sessions", "Load more", _INDEX, _load_more),
    _on("sessions", "One is renamed", _INDEX, _retitle),
    _opening("sessions", "Open their agent", _SESSIONS),
    _opening("sessions", "Open their agent's cost", _COST),
    Row("sessions", "Export a long chat", "site", _export),
    _on("sessions", "Fork it at its end", _LONG_CHAT, _fork),
    _on("sessions", "Fork it at its end", _PANEL_LONG_CHAT, _fork),
    _opening("sessions", "Open", _PANEL),
    _on("sessions", "One is renamed", _PANEL, _retitle),
    _on("agents", "One is renamed, on the index", _INDEX, _rename),
    _on("agents", "Open their menu", _INDEX, _open_menu),
    _on("agents", "Type one's name in the palette", _INDEX, _ask_palette),
    _on("agents", "Open the filter", _PANEL, _open_menu),
    _opening("agents", "Open their server's page", _SERVER),
    _opening("agents", "Open `/agents`", _ROSTER),
    _on("agents", "One is renamed, on `/agents`", _ROSTER, _rename),
    _on("subagents", "One starts and ends, on `/agents`", _ROSTER, _spawn),
    _opening("triggers", "Open the tab", _TRIGGERS),
    _on("triggers", "One is renamed", _TRIGGERS, _rename_trigger),
    _opening("memory", "Open the tab", _MEMORY),
    _on("memory", "A file is added", _MEMORY, _add_file),
    _opening("journal", "Open its run card", _RUN),
    _on("journal", "Open its timeline", _RUN, _open_timeline),
    _opening("journal", "Open its run card", _PANEL_RUN),
    _on("journal", "Open its timeline", _PANEL_RUN, _open_timeline),
    _with_five_servers("Open the index, one of five dead", _INDEX, hangs=False),
    _with_five_servers("Open the index, one hanging", _INDEX, hangs=True),
    _with_five_servers("Open `/agents`, one hanging", _ROSTER, hangs=True),
    _with_five_servers("Open, one hanging", _PANEL, hangs=True),
]
