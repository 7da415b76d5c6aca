"""What the command palette cannot find among the few agents and chats that the page has."""

import asyncio
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import reflex as rx

from seed_agents.client import SeedAgentsError
from seed_agents.state import routes
from seed_agents.state.directory import views
from seed_agents.state.directory.live import server_feeds
from seed_agents.state.handlers import publish, route_is, route_server
from seed_agents.state.identity import current_sign_in
from seed_agents.state.search.finding import search
from seed_agents.state.wording import dotted
from seed_agents_ui.agents.avatar import AgentView
from seed_agents_ui.palette import Found, Place
from seed_agents_ui.search import HitView, Piece

MOST_AGENTS = 50
MOST_OF_A_KIND = 6
"""Where commands, agents, chats and messages share the list."""
_TITLES_TO_RANK = 30
_LONGEST_LEAD = 20
"""Of a message's text before the match, which must fit on a phone's line."""
_OF_A_NEW_CHAT = ("new", "chat", "with", "sessions")


class PaletteState(rx.State):
    found: rx.Field[Found] = rx.field(default_factory=Found)

    @rx.event(background=True, supersedes=True)
    async def find(self, asked: str, query: str, view: str) -> None:
        found = Found(asked)
        try:
            agents = await self._agents(view)
            if view == "all":
                # A guest has no page outside the panel.
                with_pages = not (await current_sign_in(self)).is_guest
                found = agents_and_pages(found, agents, query, with_pages=with_pages)
                await publish(self, found=found)
                found = await self._with_chats(found, query)
            else:
                found = _only_agents(found, agents, query)
        except SeedAgentsError as error:
            found = replace(found, note=str(error))
        await publish(self, found=replace(found, is_complete=True))

    async def _agents(self, view: str) -> list[AgentView]:
        async with server_feeds(self) as feeds:
            is_one_server = view in ("agents", "recipient") and route_is(self, routes.SERVER)
            agents = views.agent_views(views.at(route_server(self), feeds) if is_one_server else feeds)
        return [each for each in agents if each.can_chat or view in ("all", "agents")]

    async def _with_chats(self, found: Found, query: str) -> Found:
        # Titles are asked for apart, or newer messages would crowd an old chat out.
        titles, everything = await asyncio.gather(
            search(self, query, _TITLES_TO_RANK, titles_only=True), search(self, query, 2 * MOST_OF_A_KIND)
        )
        chats = (Place(hit.title, hit.href, hit.agent_name, at=hit.at) for hit in titles.hits)
        return replace(
            found,
            chats=_best_first(chats, query)[:MOST_OF_A_KIND],
            messages=[_message(hit) for hit in everything.hits if not hit.is_title][:MOST_OF_A_KIND],
            search_href=routes.search_url(query),
            note=" ".join([*everything.notes, *everything.stops]),
        )


def agents_and_pages(found: Found, agents: list[AgentView], query: str, *, with_pages: bool) -> Found:
    """A name alone finds agents, and the pages of the best. With more words it finds pages: `cook mem`."""
    if named := _named(agents, query):
        best = next(each for each in agents if each.href == named[0].href)
        return replace(found, agents=named[:MOST_OF_A_KIND], pages=list(_pages(best)) if with_pages else [])
    words, pages = _words(query), list[Place]()
    for agent in agents if with_pages else ():
        name = _fold(agent.name)
        rest = [word for word in words if word not in name]
        if len(rest) < len(words):
            pages += _pages(agent, rest)
    return replace(found, agents=sorted(pages, key=lambda page: len(page.agent))[:MOST_OF_A_KIND])


def _pages(agent: AgentView, words: Sequence[str] = ()) -> Iterator[Place]:
    for tab in routes.AGENT_TABS:
        is_chat = tab == "sessions" and agent.can_chat
        if all(
            any(each.startswith(word) for each in (_OF_A_NEW_CHAT if is_chat else [tab])) for word in words
        ):
            label = f"New chat with {agent.name}" if is_chat else f"{agent.name} · {tab.title()}"
            yield replace(_place(agent), label=label, href=f"{agent.href}&tab={tab}")


def _only_agents(found: Found, agents: list[AgentView], query: str) -> Found:
    named = _named(agents, query)
    more = len(named[MOST_AGENTS:])
    return replace(
        found, agents=named[:MOST_AGENTS], note=f"{more} more. Type to narrow them down." if more else ""
    )


def _named(agents: list[AgentView], query: str) -> list[Place]:
    words = _words(query)
    return _best_first(
        (_place(each) for each in agents if all(map(_fold(each.name).__contains__, words))), query
    )


def _best_first(places: Iterable[Place], query: str) -> list[Place]:
    whole = " ".join(_words(query))
    return sorted(places, key=lambda it: (_fold(it.label) != whole, not _fold(it.label).startswith(whole)))


def _place(agent: AgentView) -> Place:
    detail = dotted("built-in" * agent.is_built_in, agent.server_label)
    return Place(agent.name, agent.href, detail, agent=agent.name, color=agent.color)


def _message(hit: HitView) -> Place:
    pieces = list(hit.snippet)
    if len(pieces) > 1 and not pieces[0].marked and len(pieces[0].text) > _LONGEST_LEAD:
        pieces[0] = Piece(f"…{pieces[0].text[-_LONGEST_LEAD:].split(' ', 1)[-1]}", False)
    return Place("", hit.href, hit.title, at=hit.at, pieces=pieces)


def _words(query: str) -> list[str]:
    return _fold(query).split()


def _fold(text: str) -> str:
    parts = unicodedata.normalize("NFKD", text).casefold()
    return "".join(part for part in parts if not unicodedata.combining(part))
