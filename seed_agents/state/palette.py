"""What the command palette cannot find among the few agents and chats that the page has."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import reflex as rx

from seed_agents.client import SeedAgentsError
from seed_agents.state import routes
from seed_agents.state.directory import views
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.live import server_feeds
from seed_agents.state.handlers import publish, route_is, route_server
from seed_agents.state.identity import current_sign_in
from seed_agents_ui.agents.avatar import AgentView
from seed_agents_ui.palette import Found, Place

MOST_AGENTS = 50
MOST_OF_A_KIND = 6
"""Where commands, agents, chats and messages share the list."""
_LONGEST_QUERY = 200


class PaletteState(rx.State):
    found: rx.Field[Found] = rx.field(default_factory=Found)

    @rx.event(background=True, supersedes=True)
    async def find(self, asked: str, query: str, view: str) -> None:
        query = query[:_LONGEST_QUERY]
        try:
            async with server_feeds(self) as feeds:
                if view == "all":
                    found = await self._everything(feeds, query)
                else:
                    is_one_server = view in ("agents", "recipient") and route_is(self, routes.SERVER)
                    agents = views.agent_views(
                        views.at(route_server(self), feeds) if is_one_server else feeds
                    )
                    found = _only_agents(
                        [each for each in agents if each.can_chat or view == "agents"], query
                    )
        except SeedAgentsError as error:
            found = Found(note=str(error))
        await publish(self, found=replace(found, asked=asked, is_complete=True))

    async def _everything(self, feeds: list[ServerFeed], query: str) -> Found:
        # A guest has no page outside the panel.
        with_pages = not (await current_sign_in(self)).is_guest
        agents = agent_places(views.agent_views(feeds), query, with_pages=with_pages)
        return Found(agents=agents, chats=_chats_heard_of(feeds, query))


def agent_places(agents: list[AgentView], query: str, *, with_pages: bool) -> list[Place]:
    """Agents by name, with the best one's pages. Words beside a name choose among those: `cook mem`."""
    named, words = _best_first(agents, query), _words(query)
    places = list(map(_place, named[:MOST_OF_A_KIND]))
    if not with_pages:
        return places
    if named:
        return places + list(_pages(named[0])) if len(named) == 1 else places
    for agent in agents:
        name = _fold(agent.name)
        rest = [word for word in words if word not in name]
        if len(rest) < len(words) and len(places) < MOST_OF_A_KIND:
            places += _pages(agent, rest)
    return places


def _pages(agent: AgentView, words: list[str] | None = None) -> Iterator[Place]:
    for tab in routes.AGENT_TABS:
        is_chat = tab == "sessions"
        about = ["new", "chat", "with", "sessions"] if is_chat else [tab]
        if all(any(each.startswith(word) for each in about) for word in words or ()):
            label = (
                f"New chat with {agent.name}"
                if is_chat and agent.can_chat
                else f"{agent.name} · {tab.title()}"
            )
            yield replace(_place(agent), label=label, href=f"{agent.href}&tab={tab}")


def _only_agents(agents: list[AgentView], query: str) -> Found:
    named = _best_first(agents, query)
    more = len(named[MOST_AGENTS:])
    note = f"{more} more. Type to narrow them down." if more else ""
    return Found(agents=list(map(_place, named[:MOST_AGENTS])), note=note)


def _chats_heard_of(feeds: list[ServerFeed], query: str) -> list[Place]:
    words = _words(query)
    held = [(feed, each) for feed in feeds for window in feed.windows() for each in window.sessions.values()]
    matching = [(feed, each) for feed, each in held if _has_all(each.title or "", words)]
    matching.sort(key=lambda entry: entry[1].updated_at, reverse=True)
    chats = (
        views.session_view(feed.server.url, each, feed.agents.get(each.agent_id))
        for feed, each in matching[:MOST_OF_A_KIND]
    )
    return [Place(chat.title, chat.href, chat.agent_name, at=chat.updated_at) for chat in chats]


def _best_first(agents: list[AgentView], query: str) -> list[AgentView]:
    words = _words(query)
    whole = " ".join(words)
    named = [each for each in agents if _has_all(each.name, words)]
    return sorted(named, key=lambda each: (_fold(each.name) != whole, not _fold(each.name).startswith(whole)))


def _place(agent: AgentView) -> Place:
    return Place(agent.name, agent.href, agent.server_label, agent=agent.name, color=agent.color)


def _has_all(text: str, words: list[str]) -> bool:
    folded = _fold(text)
    return all(word in folded for word in words)


def _words(query: str) -> list[str]:
    return _fold(query).split()


def _fold(text: str) -> str:
    parts = unicodedata.normalize("NFKD", text).casefold()
    return "".join(part for part in parts if not unicodedata.combining(part))
