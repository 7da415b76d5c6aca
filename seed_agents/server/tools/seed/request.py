"""What each action that writes to `hm://` is given, and what it answers with."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from seed_agents.hypermedia.blobs import Blob
from seed_agents.hypermedia.changes import walk
from seed_agents.hypermedia.records import Comment, Document
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.model import JsonMap
from seed_agents.server.tools.context import ToolContext, ToolError

MOST_LINKS_CHECKED = 32


@dataclass(frozen=True)
class Request:
    context: ToolContext
    key: KeyPair
    address: HmId
    content: str
    options: JsonMap

    @property
    def site(self) -> Site:
        return self.context.server.site

    def option(self, name: str, meaning: str) -> str:
        if not isinstance(value := self.options.get(name), str) or not value.strip():
            raise ToolError(f"Give options.{name}: {meaning}.")
        return value.strip()

    async def check_links(self, content: list[BlockNode], old: Sequence[BlockNode] = ()) -> None:
        """What is published cannot be taken back, so a link that leads nowhere is caught first."""
        known = set(_links(list(old)))
        links = [link for link in dict.fromkeys(_links(content)) if link not in known]
        for link in links:
            if link.startswith(("~/", "attachment:")):
                raise ToolError(
                    f"Readers cannot open {link[:200]}. Publish the file by writing to ipfs://, and link to "
                    "the address that gives."
                )
        if not self.options.get("skipLinkCheck"):
            own = [link for link in links if link.startswith("hm://")][:MOST_LINKS_CHECKED]
            dead = await asyncio.gather(*map(self._is_dead, own))
            if any(dead):
                listed = ", ".join(link[:200] for link, is_dead in zip(own, dead, strict=True) if is_dead)
                raise ToolError(f"Nothing is at {listed}. Correct that, or set options.skipLinkCheck.")

    async def _is_dead(self, link: str) -> bool:
        if (address := HmId.find(link)) is None:
            return True
        # An account can be mentioned without having a home document.
        if not address.steps or address.base == self.address.base:
            return False
        return (await self.site.resource(address)).type in ("not-found", "tombstone")


@dataclass(frozen=True)
class Publication:
    blobs: list[Blob]
    message: str
    """What has happened once the blobs are published."""
    fields: JsonMap


def require_grant(context: ToolContext) -> None:
    if "publish" not in context.agent_grants:
        raise ToolError(
            "Publishing needs the “publish” grant, which this agent lacks. Its owner can turn that on.", 403
        )
    if "publish" not in context.grants:
        raise ToolError("Publishing is not among the tools given for this task.", 403)


def require_public(found: Document | Comment) -> None:
    if found.visibility in (2, "PRIVATE", "RESOURCE_VISIBILITY_PRIVATE"):
        raise ToolError(f"{found.hm} is private, and everything that you write is public.", 403)


def _links(content: list[BlockNode]) -> Iterator[str]:
    for node in walk(content):
        yield from (each.link for each in (node.block, *node.block.annotations) if each.link)
