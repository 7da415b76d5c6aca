"""The dialog that moves an agent to another server."""

import asyncio
from typing import Any

import reflex as rx
from reflex.event import EventSpec

from seed_agents.client import Refusal
from seed_agents.client.move import OriginalRemains, move_agent
from seed_agents.protocol.actions import GetAgent
from seed_agents.state import routes
from seed_agents.state.agent.feed import AgentRef, open_agent
from seed_agents.state.carrying import carries
from seed_agents.state.connections import connect, find_server
from seed_agents.state.handlers import PROBLEMS, explain, publish
from seed_agents.state.identity import current_sign_in
from seed_agents.state.model_picking import PICKING, ModelForm, ModelPicking
from seed_agents_ui.agents.model_fields import ModelPicker

_SECONDS_BETWEEN_REPORTS = 0.2


class _Submitted(ModelForm):
    keep_original: Any = None


@carries("agent_id", "server_label", *PICKING)
class MoveState(ModelPicking, rx.State):
    agent_id: rx.Field[str] = rx.field("")
    """Whose page the dialog is open on."""
    server_label: rx.Field[str] = rx.field("")
    progress: rx.Field[str] = rx.field("")
    """Empty unless a move is under way."""
    problem: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def open(self, server_url: str, agent_id: str) -> None:
        await publish(self, agent_id=agent_id, problem="", picker=ModelPicker(loading=True))
        try:
            server = await find_server(await current_sign_in(self), server_url)
            await publish(self, server_label=server.label)
            await self._offer_providers(server.url, prefer="")
            if not self.picker.providers:
                raise Refusal(
                    "You have no model provider on that server. Add one from the Servers menu first."
                )
        except PROBLEMS as error:
            await publish(self, problem=explain(error))

    @rx.event
    def close(self) -> None:
        if not self.progress:
            self.agent_id = ""

    @rx.event(background=True)
    async def move(self, fields: dict[str, Any], ref: AgentRef) -> EventSpec | None:
        async with self:
            if self.progress:
                return None
            self.progress, self.problem = "Creating the copy", ""
        try:
            url = await self._move(_Submitted.model_validate(fields), ref)
        except PROBLEMS as error:
            reassurance = "" if isinstance(error, OriginalRemains) else " The original is unchanged."
            return await publish(self, problem=f"{explain(error).rstrip('.')}.{reassurance}")
        finally:
            await publish(self, progress="")
        await publish(self, agent_id="")
        return rx.redirect(url, replace=True)

    async def _move(self, form: _Submitted, ref: AgentRef) -> str:
        target = await connect(self, self._source[0])
        reports: list[str] = [self.progress]
        async with open_agent(self, ref) as feed:
            if feed.role != "owner" or feed.client is target:
                raise Refusal("Only its owner can move an agent, and only to another server.")
            agent = (await feed.client.send(GetAgent(agent_id=feed.agent_id))).agent
            moving = asyncio.create_task(
                move_agent(
                    feed.client,
                    agent.id,
                    target,
                    agent.definition.model_copy(update=self._chosen(form)),
                    keep_original=bool(form.keep_original),
                    on_progress=reports.append,
                )
            )
            while not (await asyncio.wait([moving], timeout=_SECONDS_BETWEEN_REPORTS))[0]:
                await publish(self, progress=reports[-1])
        return routes.agent_url(target.address.url, moving.result())
