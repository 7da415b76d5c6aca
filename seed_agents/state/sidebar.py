"""What every page shows beside its content."""

import reflex as rx

from seed_agents.state import routes
from seed_agents.state.carrying import awaited
from seed_agents.state.directory import views
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.live import follow
from seed_agents.state.directory.window import PAGE_SIZE
from seed_agents.state.handlers import publish, route_id, route_query
from seed_agents.state.long_lists import LongList
from seed_agents.state.projects.choice import ProjectsState, stored_choice
from seed_agents.state.projects.places import chosen_among, places
from seed_agents_ui.agents.avatar import AgentView
from seed_agents_ui.servers import ServerView
from seed_agents_ui.sessions import SessionView

_BEST_FIRST = ("online", "checking", "unreachable")


@awaited("status", until=lambda state: state.status != "checking")
class SidebarState(rx.State):
    status: rx.Field[str] = rx.field("checking")
    """The best of the servers' statuses, or `none`."""
    servers: rx.Field[list[ServerView]] = rx.field(default_factory=list)
    agents: rx.Field[list[AgentView]] = rx.field(default_factory=list)
    more_agents: rx.Field[int] = rx.field(0)
    chats_held: rx.Field[list[SessionView]] = rx.field(default_factory=list)
    chats_now: rx.Field[list[SessionView | int]] = rx.field(default_factory=list)

    @rx.event(background=True)
    async def watch(self) -> None:
        key = await stored_choice(self)
        if self.router.url.path.startswith(routes.SESSION.partition("[")[0]):
            await publish(self, ProjectsState, last_chat=route_id(self))

        async def show(feeds: list[ServerFeed]) -> None:
            project = chosen_among(feeds, key)
            await publish(self, ProjectsState, projects=places(feeds), current=project)
            servers = [views.server_view(feed) for feed in feeds]
            statuses = {server.status for server in servers}
            everyone = views.agent_views(feeds)
            open_ids = {route_id(self), route_query(self, "agent")}
            agents = views.shortlist(everyone, feeds, open_ids)
            await publish(
                self,
                status=next((best for best in _BEST_FIRST if best in statuses), "none"),
                servers=servers,
                agents=agents,
                more_agents=views.count_left_out(everyone, agents),
                chats=LongList(views.session_views(feeds, PAGE_SIZE, project=project)),
            )

        await follow(self, show)
