"""The invitations that the account has not answered, on every server."""

import reflex as rx

from seed_agents.protocol.actions import AcceptAgentInvite, DeclineAgentInvite
from seed_agents.protocol.records import Invite
from seed_agents.state.connections import Server, connect
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.live import follow
from seed_agents.state.handlers import publish, reporting
from seed_agents_ui.agents.avatar import agent_color
from seed_agents_ui.sharing import InviteView


class InvitesState(rx.State):
    invites: rx.Field[list[InviteView]] = rx.field(default_factory=list)
    problem: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def watch(self) -> None:
        await publish(self, problem="")
        await follow(self, self._show)

    @rx.event(background=True)
    async def answer(self, server_url: str, agent_id: str, accepted: bool) -> None:
        async with reporting(self):
            client = await connect(self, server_url)
            if accepted:
                await client.send(AcceptAgentInvite(agent_id=agent_id))
            else:
                await client.send(DeclineAgentInvite(agent_id=agent_id))

    async def _show(self, feeds: list[ServerFeed]) -> None:
        views = [_view(each, feed.server, len(feeds) > 1) for feed in feeds for each in feed.invites]
        await publish(self, invites=views)


def _view(invite: Invite, server: Server, name_the_server: bool) -> InviteView:
    where = f" · {server.label}" if name_the_server else ""
    return InviteView(
        agent_id=invite.agent_id,
        server_url=server.url,
        agent_name=invite.agent_name,
        agent_color=agent_color(invite.agent_id),
        owner_id=invite.owner_account_id,
        detail=f"invited you as a {invite.role}{where}",
    )
