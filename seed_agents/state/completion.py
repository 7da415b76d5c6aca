"""What the composer offers once a slash is typed. It is read then, so it needs no watcher to be current."""

from contextlib import suppress

import reflex as rx

from seed_agents.client.completion import offers_in
from seed_agents.protocol.actions import GetAgent, GetSession
from seed_agents.state.carrying import carries
from seed_agents.state.connections import connect
from seed_agents.state.handlers import PROBLEMS, publish
from seed_agents_ui.composing import Completions


@carries("offered_in", "offers")
class CompletionState(rx.State):
    offered_in: rx.Field[str] = rx.field("")
    """The composer's `conversation`, as these vars outlive a page."""
    offers: rx.Field[list[Completions]] = rx.field(default_factory=list)

    @rx.event(background=True, supersedes=True)
    async def read(
        self, conversation: str, server_url: str, agent_id: str, session_id: str, project_id: str
    ) -> None:
        """Without a session, for a new chat of that agent and project."""
        offers = []
        # A command can still be typed whole, and its answer will say what is wrong.
        with suppress(*PROBLEMS):
            client = await connect(self, server_url)
            if session_id:
                session = (await client.send(GetSession(session_id=session_id, limit=1))).session
                owner, project = session.account, session.project_id
            else:
                owner, project = (await client.send(GetAgent(agent_id=agent_id))).agent.account, project_id
            if owner == client.account_id:
                offers = [
                    Completions(each.after, each.choices) for each in await offers_in(client, project or None)
                ]
        await publish(self, offered_in=conversation[:1024], offers=offers)
