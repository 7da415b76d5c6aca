"""The Collaborators tab: an agent's members, and its public switches."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import reflex as rx
from pydantic.alias_generators import to_camel

from seed_agents.client import Refusal
from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import ACCESS_HINTS
from seed_agents.protocol.health import PRIVATE_VISITOR_CHATS
from seed_agents.protocol.ids import clean_account_id, short_account_id
from seed_agents.protocol.records import Collaborator
from seed_agents.protocol.visitors import VisitorPolicy
from seed_agents.state.agent.feed import AgentFeed, AgentRef, open_agent
from seed_agents.state.agent.page import follow_tab
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import Form, publish, reporting
from seed_agents_ui.sharing import MemberView

_ROLE_ALLOWS = {
    "owner": "Manages access, and pays for the model",
    "writer": "Can chat and edit",
    "reader": "Can read everything",
}
VISITOR_LIMITS = {
    "messages_per_hour": "Messages an hour, each",
    "all_messages_per_hour": "Messages an hour, in all",
    "tokens_per_day": "Tokens a day, each",
    "all_tokens_per_day": "Tokens a day, in all",
}
_WHOLE_NUMBER = re.compile(r"\d{1,12}|\d{1,3}([,.'\s_]\d{3}){1,3}")


class _Invitation(Form):
    account: str
    role: Literal["reader", "writer"]


@dataclass(frozen=True)
class PublicAccess:
    read: bool = False
    chat: bool = False
    keeps_visitors_apart: bool = False
    """Other servers show every chat to every visitor, and let their turns use every tool."""


@carries("invitations_sent")
class CollaboratorsState(rx.State):
    members: rx.Field[list[MemberView]] = rx.field(default_factory=list)
    public: rx.Field[PublicAccess] = rx.field(default_factory=PublicAccess)
    visitors_may: rx.Field[dict[str, bool]] = rx.field(default_factory=dict)
    visitor_limits: rx.Field[dict[str, str]] = rx.field(default_factory=dict)
    """This and the above are by the fields of `VisitorPolicy`, and empty on a server without one."""
    limits_saved: rx.Field[bool] = rx.field(False)
    visitor_problem: rx.Field[str] = rx.field("")
    inviting: rx.Field[bool] = rx.field(False)
    invitations_sent: rx.Field[int] = rx.field(0)
    member_problem: rx.Field[str] = rx.field("")
    public_problem: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def watch(self) -> None:
        await publish(self, invitations_sent=0, member_problem="", public_problem="")
        await publish(self, limits_saved=False, visitor_problem="")
        await follow_tab(self, "collaborators", self._show, *ACCESS_HINTS)

    @rx.event(background=True)
    async def invite(self, form: dict[str, Any], ref: AgentRef) -> None:
        await publish(self, inviting=True)
        async with reporting(self, "member_problem"), open_agent(self, ref) as feed:
            wanted = _Invitation.model_validate(form)
            account_id = clean_account_id(wanted.account)
            # The server would take it for a change of role, and might demote someone unnoticed.
            if listed := next((each for each in self.members if each.account_id == account_id), None):
                state = "invited as a" if listed.pending else "this agent’s"
                raise Refusal(f"{listed.name} is already {state} {listed.role}.")
            await _give_role(feed, account_id, wanted.role)
            await publish(self, invitations_sent=self.invitations_sent + 1)
        await publish(self, inviting=False)

    @rx.event(background=True)
    async def change_role(self, account_id: str, role: str, ref: AgentRef) -> None:
        async with reporting(self, "member_problem"), open_agent(self, ref) as feed:
            await _give_role(feed, account_id, role)

    @rx.event(background=True)
    async def remove(self, account_id: str, ref: AgentRef) -> None:
        async with reporting(self, "member_problem"), open_agent(self, ref) as feed:
            await feed.client.send(a.RemoveAgentCollaborator(agent_id=feed.agent_id, account_id=account_id))

    @rx.event(background=True)
    async def set_public_read(self, on: bool, ref: AgentRef) -> None:
        async with reporting(self, "public_problem"), open_agent(self, ref) as feed:
            await feed.client.send(a.SetAgentPublicRead(agent_id=feed.agent_id, public_read=on))

    @rx.event(background=True)
    async def set_public_chat(self, on: bool, ref: AgentRef) -> None:
        async with reporting(self, "public_problem"), open_agent(self, ref) as feed:
            await feed.client.send(a.SetAgentPublicChat(agent_id=feed.agent_id, public_chat=on))

    @rx.event(background=True)
    async def allow_visitors(self, power: str, on: bool, ref: AgentRef) -> None:
        async with reporting(self, "visitor_problem"), open_agent(self, ref) as feed:
            changes = {to_camel(power): on}
            await feed.client.send(a.SetVisitorPolicy(agent_id=feed.agent_id, changes=changes))

    @rx.event(background=True)
    async def limit_visitors(self, form: dict[str, Any], ref: AgentRef) -> None:
        await publish(self, limits_saved=False)
        async with reporting(self, "visitor_problem"), open_agent(self, ref) as feed:
            changes = {to_camel(name): _amount(form, name) for name in VISITOR_LIMITS}
            await feed.client.send(a.SetVisitorPolicy(agent_id=feed.agent_id, changes=changes))
            await publish(self, limits_saved=True)

    async def _show(self, feed: AgentFeed) -> None:
        listed = await feed.client.send(a.ListAgentCollaborators(agent_id=feed.agent_id))
        apart = PRIVATE_VISITOR_CHATS in feed.health.extensions
        policy = listed.visitor_policy
        chosen = policy.model_dump(include=set(VisitorPolicy.model_fields)) if policy else {}
        await publish(
            self,
            visitors_may={name: on for name, on in chosen.items() if name not in VISITOR_LIMITS},
            visitor_limits={name: f"{most:,}" for name, most in chosen.items() if name in VISITOR_LIMITS},
            members=[_member_view(each, feed.client.account_id) for each in listed.collaborators],
            public=PublicAccess(listed.public_read, listed.public_chat, apart),
        )


def _amount(form: dict[str, Any], name: str) -> int:
    if not _WHOLE_NUMBER.fullmatch(typed := str(form.get(name, "")).strip()):
        raise Refusal(f"“{VISITOR_LIMITS[name]}” must be a whole number, such as 5,000.")
    return int(re.sub(r"\D", "", typed))


async def _give_role(feed: AgentFeed, account_id: str, role: str) -> None:
    await feed.client.send(
        a.InviteAgentCollaborator(agent_id=feed.agent_id, account_id=account_id, role=role)
    )


def _member_view(member: Collaborator, own_id: str) -> MemberView:
    pending = member.status == "pending"
    return MemberView(
        account_id=member.account_id,
        name=short_account_id(member.account_id),
        role=member.role,
        detail="Has not accepted yet" if pending else _ROLE_ALLOWS.get(member.role, ""),
        pending=pending,
        is_you=member.account_id == own_id,
    )
