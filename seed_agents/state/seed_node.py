"""A person's own Seed node, which is asked to fetch what the chat they have open links to."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any

import reflex as rx
from cachetools import TTLCache

from seed_agents.accounts import shared_sign_ins
from seed_agents.accounts.guests import NotForGuests
from seed_agents.accounts.nodes import SeedNodes
from seed_agents.client import Refusal, Unreachable
from seed_agents.client.pasted import pasted_origin
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.events import Message, SessionEvent, ToolResult
from seed_agents.protocol.ids import HmId
from seed_agents.state.carrying import carries
from seed_agents.state.connections import personal_policy
from seed_agents.state.handlers import PROBLEMS, Form, explain, publish
from seed_agents.state.hub import each_change
from seed_agents.state.identity import current_sign_in
from seed_agents.state.server_list import refuse_if_forbidden
from seed_agents.state.transcript.feed import SessionFeed

MOST_LINKS_PER_EVENT = 50
_LINK = re.compile(r"(?:hm://|https?://[^\s/]{1,260}/hm/)z6Mk[^\s<>()\[\]\"'`*]{44,1000}")

_asked = TTLCache[tuple[str, str, HmId], bool](maxsize=50_000, ttl=24 * 3600)


class _Submitted(Form):
    node: str


@carries("url")
class SeedNodeState(rx.State):
    url: rx.Field[str] = rx.field("")
    problem: rx.Field[str] = rx.field("")
    status: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def load(self) -> None:
        url = ""
        with suppress(*PROBLEMS):
            url = await _node_of((await current_sign_in(self)).account_id)
        await publish(self, url=url, problem="", status="")

    @rx.event(background=True)
    async def save(self, fields: dict[str, Any]) -> None:
        try:
            if (sign_in := await current_sign_in(self)).is_guest:
                raise NotForGuests
            typed = _Submitted.model_validate(fields).node
            if url := typed and pasted_origin(typed):
                await refuse_if_forbidden(url)
            await asyncio.to_thread(_nodes().write, sign_in.account_id, url)
        except PROBLEMS as error:
            await publish(self, problem=explain(error), status="")
        else:
            await publish(self, url=url, problem="", status="Saved" if url else "No node is set")


async def fetch_linked(feed: SessionFeed) -> None:
    """Runs while a tab shows the chat. A node that is off is left alone until the next chat is opened."""
    account_id = feed.client.account_id
    if not (url := await _node_of(account_id)):
        return
    seen: set[int] = set()
    with suppress(Unreachable):
        async with (
            Site(url, personal_policy()) as node,
            aclosing(each_change(feed.changes, pause=0.25)) as changes,
        ):
            async for _ in changes:
                for event in [each for each in reversed(feed.log.events) if each.seq not in seen]:
                    seen.add(event.seq)
                    for address in _linked_by(event):
                        await _ask_once(node, account_id, address)


async def _ask_once(node: Site, account_id: str, address: HmId) -> None:
    if (key := (account_id, node.url, address)) in _asked:
        return
    _asked[key] = True
    try:
        await node.discover(address)
    except Refusal:
        return
    except BaseException:
        _asked.pop(key, None)
        raise


def _linked_by(event: SessionEvent) -> Iterator[HmId]:
    """What was said or published. What an agent only read or searched through is not linked."""
    match event.event:
        case Message(content=text):
            pass
        case ToolResult(name="write", output=output):
            text = str(output)
        case _:
            return
    for link in list(dict.fromkeys(_LINK.findall(text)))[:MOST_LINKS_PER_EVENT]:
        if address := HmId.find(link.rstrip(".,;:!?")):
            yield replace(address, block=None, view=None)


def _nodes() -> SeedNodes:
    return SeedNodes(shared_sign_ins().engine)


async def _node_of(account_id: str) -> str:
    return await asyncio.to_thread(_nodes().read, account_id)
