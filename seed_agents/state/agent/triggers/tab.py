"""The tab's state: the list, and the trigger that the address names."""

import asyncio
from dataclasses import replace
from typing import Any

import reflex as rx
from reflex.event import EventSpec

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.signing import now_ms
from seed_agents.protocol.trigger_rules import FieldProblem
from seed_agents.protocol.triggers import TriggerInfo, TriggerInput
from seed_agents.state import routes
from seed_agents.state.agent.feed import AgentFeed, AgentRef, open_agent
from seed_agents.state.agent.page import follow_tab
from seed_agents.state.agent.triggers import addresses, drafts, views
from seed_agents.state.carrying import carries, request_id
from seed_agents.state.handlers import PROBLEMS, LongText, explain, publish, reporting, route_query
from seed_agents.state.long_lists import LongList
from seed_agents.state.runs.answers import answer, decide
from seed_agents.state.runs.forest import MOST_LISTED
from seed_agents.state.runs.tree import Tree
from seed_agents.state.runs.waits import waits_in
from seed_agents_ui.runs import Wait
from seed_agents_ui.triggers import (
    FiringView,
    FormProblem,
    SchedulePreview,
    TriggerDraft,
    TriggerOffer,
    TriggerRow,
    WebhookView,
)

NEW = "new"
# Seed's own servers announce a firing only as its new session.
HINTS = ("trigger-created", "trigger-updated", "trigger-deleted", "session-created", "session-deleted")


@carries("saves", "_previewed")
class TriggersState(rx.State):
    rows_held: rx.Field[list[TriggerRow]] = rx.field(default_factory=list)
    rows_now: rx.Field[list[TriggerRow | int]] = rx.field(default_factory=list)
    problem: rx.Field[str] = rx.field("")
    asked_for: rx.Field[str] = rx.field("")
    """The `trigger` of the address that the vars below were read for."""
    opened: rx.Field[TriggerRow] = rx.field(default_factory=TriggerRow)
    draft: rx.Field[TriggerDraft] = rx.field(default_factory=TriggerDraft)
    offer: rx.Field[TriggerOffer] = rx.field(default_factory=TriggerOffer)
    webhook: rx.Field[WebhookView] = rx.field(default_factory=WebhookView)
    firings: rx.Field[list[FiringView]] = rx.field(default_factory=list)
    run_problem: rx.Field[str] = rx.field("")
    preview: rx.Field[SchedulePreview] = rx.field(default_factory=SchedulePreview)
    form_problem: rx.Field[FormProblem] = rx.field(default_factory=FormProblem)
    saving: rx.Field[bool] = rx.field(False)
    saves: rx.Field[int] = rx.field(0)
    _saved: TriggerInfo | None = None
    _names: dict[str, str] | None = None
    """Read once for each address."""
    _previewed: TriggerDraft | None = None

    @rx.event(background=True)
    async def watch(self) -> None:
        asked_for = self._in_address()
        await publish(self, problem="", run_problem="", form_problem=FormProblem(), _names=None)
        await follow_tab(self, "triggers", lambda feed: self._show(feed, asked_for), *HINTS)

    @rx.event
    def preview_schedule(self, values: dict[str, str]) -> None:
        self._previewed = drafts.filled(TriggerDraft(), values)
        self._refresh_preview()

    @rx.event(background=True)
    async def save(
        self, values: dict[str, str], changed: list[str], trigger_id: str, ref: AgentRef
    ) -> EventSpec | None:
        async with self:
            if self.saving:
                return None
            self.saving, self.form_problem = True, FormProblem()
        try:
            async with open_agent(self, ref) as feed:
                values = await addresses.resolved(values)
                if trigger_id == NEW:
                    created = await _create(feed, drafts.filled(TriggerDraft(), values))
                    await publish(self, saves=self.saves + 1)
                    return rx.redirect(_tab_url(feed, trigger=created.id), replace=True)
                await _update(feed, trigger_id, values, changed)
                await self._show(feed, trigger_id)
            await publish(self, saves=self.saves + 1)
        except PROBLEMS as error:
            await publish(self, form_problem=FormProblem(explain(error), _field_of(error)))
        finally:
            await publish(self, saving=False)
        return None

    @rx.event(background=True)
    async def switch(self, trigger_id: str, enabled: bool, ref: AgentRef) -> None:
        async with reporting(self), open_agent(self, ref) as feed:
            await feed.client.send(
                a.UpdateAgentTrigger(trigger_id=trigger_id, patch=TriggerInput(enabled=enabled))
            )

    @rx.event(background=True)
    async def stop(self, run_id: str, ref: AgentRef) -> None:
        async with reporting(self, "run_problem"), open_agent(self, ref) as feed:
            await feed.client.send(a.CancelRun(run_id=run_id))

    @rx.event(background=True)
    async def signal(self, run_id: str, signal: str, payload: LongText, ref: AgentRef) -> None:
        async with reporting(self, "run_problem"), open_agent(self, ref) as feed:
            await answer(feed.client, run_id, signal, payload)

    @rx.event(background=True)
    async def decide(self, run_id: str, approval_id: str, approve: bool, ref: AgentRef) -> None:
        async with reporting(self, "run_problem"), open_agent(self, ref) as feed:
            await decide(feed.client, run_id, approval_id, approve)

    @rx.event(background=True)
    async def remove(self, trigger_id: str, ref: AgentRef) -> EventSpec | None:
        async with reporting(self), open_agent(self, ref) as feed:
            await feed.client.send(a.DeleteAgentTrigger(trigger_id=trigger_id))
            return rx.redirect(_tab_url(feed), replace=True)
        return None

    def _in_address(self) -> str:
        return route_query(self, "trigger")

    def _refresh_preview(self) -> None:
        if self._previewed:
            self.preview = views.preview_of(self._previewed, self._saved, now_ms())

    async def _show(self, feed: AgentFeed, asked_for: str) -> None:
        triggers, names = await asyncio.gather(_triggers_of(feed), self._agent_names(feed))
        rows = {each: views.row_of(feed.client.address.url, triggers[each], names) for each in triggers}
        saved = triggers.get(asked_for)
        shown = await _details_of(feed, saved, names) if saved or asked_for == NEW else {}
        opened = rows.get(asked_for, TriggerRow())
        async with self:
            # A save can end after the person has gone elsewhere.
            if self._in_address() != asked_for:
                return
        await publish(
            self, rows=LongList([*rows.values()]), asked_for=asked_for, opened=opened, _saved=saved, **shown
        )
        async with self:
            self._refresh_preview()

    async def _agent_names(self, feed: AgentFeed) -> dict[str, str]:
        """The agents whose runs this person can have a trigger watch."""
        names = self.get_value("_names") if feed.role == "owner" else {}
        if names is None:
            listed = (await feed.client.send(a.ListAgents(without_prompts=True))).agents
            names = {each.id: each.definition.name for each in listed if each.account == feed.agent.account}
            await publish(self, _names=names)
        own = {feed.agent_id: feed.agent.definition.name}
        return own | names | own


async def _triggers_of(feed: AgentFeed) -> dict[str, TriggerInfo]:
    reply = await feed.client.send(a.ListAgentTriggers(agent_id=feed.agent_id))
    return {each.id: each for each in sorted(reply.triggers, key=lambda each: each.created_at)}


async def _details_of(feed: AgentFeed, saved: TriggerInfo | None, names: dict[str, str]) -> dict[str, Any]:
    address, firings, webhook = feed.client.address, [], WebhookView()
    draft = await asyncio.to_thread(drafts.draft_of, saved) if saved else TriggerDraft()
    if saved:
        secret = None
        # The reply would carry the secret.
        if not (draft.type == "webhook" and feed.can_write and not address.can_carry_secrets):
            reply = await feed.client.send(a.GetAgentTrigger(trigger_id=saved.id))
            running = [each.run_id for each in reply.firings if each.status == "running" and each.run_id]
            waits = await asyncio.gather(*(_questions_of(feed, run_id) for run_id in running))
            history = views.history_of(
                address.url, reply, dict(zip(running, waits, strict=True)), feed.can_write
            )
            firings, secret = list(history), reply.webhook_secret
        if draft.type == "webhook":
            webhook = views.webhook_of(address, saved.id, secret)
    tools = (await feed.client.send(a.ListAgentTools(agent_id=feed.agent_id))).tools if feed.can_write else []
    usable = [tool.name for tool in tools if tool.granted and tool.enabled]
    return {
        "draft": draft,
        "firings": firings,
        "webhook": webhook,
        "offer": views.offer_of(feed, saved, names, usable),
    }


async def _questions_of(feed: AgentFeed, run_id: str) -> list[Wait]:
    """What a firing's run, and those below it, need from a person."""
    tree = Tree((await feed.client.send(a.ListRuns(root_run_id=run_id, limit=MOST_LISTED))).runs)
    waits = waits_in(tree, tree.runs[run_id]) if run_id in tree.runs else []
    # No journal is read, so only their text keeps a half-typed answer from passing to the next question.
    return [
        replace(wait, key=f"{wait.key}/{wait.text}", run_id=wait.run_id if feed.can_write else "")
        for wait in waits
        if wait.kind in ("budget", "approval") or wait.signal
    ]


async def _create(feed: AgentFeed, draft: TriggerDraft) -> TriggerInfo:
    if draft.type == "webhook" and not feed.client.address.can_carry_secrets:
        raise FieldProblem("type", views.PLAIN_HTTP)
    trigger = drafts.new_trigger(draft, now_ms())
    action = a.CreateAgentTrigger(agent_id=feed.agent_id, trigger=trigger, client_request_id=request_id())
    return (await feed.client.send(action)).trigger


async def _update(feed: AgentFeed, trigger_id: str, values: dict[str, str], changed: list[str]) -> None:
    if (trigger := (await _triggers_of(feed)).get(trigger_id)) is None:
        raise Refusal("This trigger has been deleted.")
    patch = await asyncio.to_thread(drafts.patch_of, trigger, values, changed, now_ms())
    if patch.to_wire():
        await feed.client.send(a.UpdateAgentTrigger(trigger_id=trigger_id, patch=patch))


def _field_of(error: Exception) -> str:
    if isinstance(error, FieldProblem):
        return error.field
    return "script" if str(error).startswith("The script ") else ""


def _tab_url(feed: AgentFeed, **query: str) -> str:
    return routes.agent_url(feed.client.address.url, feed.agent_id, tab="triggers", **query)
