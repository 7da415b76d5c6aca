"""Approvals, as a channel shows and answers them."""

import re

from sqlalchemy import Row

from seed_agents.protocol.approvals import as_text
from seed_agents.server.channels import intake, outbox
from seed_agents.server.channels.link import Buttons, Press
from seed_agents.server.runs.approvals import decide
from seed_agents.server.store import approvals, bindings, chats, runs
from seed_agents.server.store.database import Transaction

QUESTION = "Allow that call? With no answer, it is denied."
ON_THE_SITE = "The agent is waiting for its owner to approve a step on the site."
TOO_LONG = "The agent wants to make a call that is too long to show here. It can be approved on the site."
NOT_YOURS = "Only the user bound to this channel can answer."
TOO_LATE = "That request has already been answered, or has expired."
REFUSALS = (NOT_YOURS, TOO_LATE)
UNSENT = "The request could not be sent to the channel."
ANSWER = re.compile(r"(Approve|Deny) ([0-9a-f]{8})")
"""A button's data. It reads well because KakaoTalk shows it as the person's own message."""


def post_new(tx: Transaction, chat: Row) -> None:
    if not bindings.find(tx, chat.binding_id):
        return
    posted = {post.approval_id for post in chats.posts_of(tx, chat.id)}
    for approval in approvals.pending_in(tx, chat.id):
        if approval.id not in posted:
            parts = _request(chat, approval) if _is_ours(tx, chat, approval) else [ON_THE_SITE]
            chats.post(tx, chat.id, parts, approval.id, asks=parts[-1] == QUESTION)


def buttons_for(post: Row) -> Buttons:
    return {label: f"{label} {post.approval_id[:8]}" for label in ("Approve", "Deny")}


def answer(tx: Transaction, binding_id: str, press: Press) -> str:
    """Returns what to tell the person who pressed."""
    binding = bindings.find(tx, binding_id)
    if not binding or press.user_id != binding.user_id:
        return NOT_YOURS
    chat = chats.of(tx, binding.id, intake.person_of(binding, press.user_id))
    if not chat or not (given := ANSWER.fullmatch(press.data)):
        return TOO_LATE
    approve, by = given[1] == "Approve", f"{binding.platform}:{press.user_id}"
    for post in chats.posts_of(tx, chat.id):
        meant = post.asks and post.approval_id.startswith(given[2])
        if meant and decide(tx, post.approval_id, approve=approve, by=by):
            return "Approved." if approve else "Denied."
    return TOO_LATE


def give_up(tx: Transaction, post: Row) -> None:
    """Drop a post that cannot be sent. If it is about an approval, that is denied."""
    if post.approval_id:
        decide(tx, post.approval_id, approve=False, by=None, reason=UNSENT)
    chats.remove_post(tx, post)


def verdict(approval: Row | None) -> str:
    """What takes the question's place."""
    if approval is None or not approval.decided_by:
        return "Not run: it was stopped, or nobody answered in time."
    return "Approved." if approval.status == "approved" else "Denied."


def _is_ours(tx: Transaction, chat: Row, approval: Row) -> bool:
    """Whether the channel may see the call. A turn's end can trigger another agent, whose work is private."""
    has_bound_user = chat.user_id and chat.person in ("", chat.user_id)
    return bool(has_bound_user) and runs.get(tx, approval.run_id).agent_id == chat.agent_id


def _request(chat: Row, approval: Row) -> list[str]:
    call = as_text(approval.tool, approval.input)
    if chat.platform == "discord":
        # Outside a code block its markdown could hide part of the call, and backticks could end the block.
        call = "```\n" + call.replace("``", "`⟨U+0060⟩") + "\n```"
    parts = outbox.parts_of(chat, f"The agent wants to run:\n{call}")
    return [TOO_LONG] if parts[outbox.MOST_PARTS :] else [*parts, QUESTION]
