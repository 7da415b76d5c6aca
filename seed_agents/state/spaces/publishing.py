"""Adding an agent to the signed-in account's space, and taking it out."""

import httpx2

from seed_agents import net
from seed_agents.accounts import SignIn, shared_sign_ins
from seed_agents.client import Refusal, ServerAddress
from seed_agents.hypermedia.blobs import Blob
from seed_agents.hypermedia.documents import next_version
from seed_agents.hypermedia.records import Document
from seed_agents.hypermedia.site import Site
from seed_agents.hypermedia.spaces import Space, listing
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.records import AgentInfo
from seed_agents.settings import is_loopback
from seed_agents.state.connections import MOST_PUBLISHED, named_policy
from seed_agents.state.spaces.reading import own_site, remember, server_of


class OtherServer(Refusal):
    def __init__(self, space: Space) -> None:
        super().__init__(f"Your space already names another agents server, {space.server_url}.", 409)
        self.space = space


async def own_space(sign_in: SignIn) -> Space:
    async with own_site() as site:
        return Space.of(await _home(site, sign_in))


def agents_on(space: Space, server: ServerAddress) -> list[str]:
    named = server_of(space)
    return list(space.agent_ids) if named and named.is_same_as(server) else []


async def publish_agent(
    sign_in: SignIn, server: ServerAddress, agent: AgentInfo, replacing: str = ""
) -> Space:
    """Raises `OtherServer` unless the space names no server, this one, or the one it is `replacing`."""
    if not agent.public_read:
        raise Refusal("Visitors could not see this agent. Turn on Public read first.")
    await _check_reachable(server)
    async with own_site() as site:
        home = await _home(site, sign_in)
        space = Space.of(home)
        if (named := server_of(space)) and not named.is_same_as(server) and space.server_url != replacing:
            raise OtherServer(space)
        agent_ids = list(dict.fromkeys([*agents_on(space, server), agent.id]))
        if len(agent_ids) > MOST_PUBLISHED:
            raise Refusal(f"A space shows up to {MOST_PUBLISHED} agents. Withdraw one first.")
        return await _write(site, sign_in, home, server.url, agent_ids)


async def withdraw_agent(sign_in: SignIn, server: ServerAddress, agent_id: str) -> Space:
    async with own_site() as site:
        home = await _home(site, sign_in)
        space = Space.of(home)
        if agent_id not in agents_on(space, server):
            return space
        others = [each for each in space.agent_ids if each != agent_id]
        return await _write(site, sign_in, home, space.server_url, others)


async def _home(site: Site, sign_in: SignIn) -> Document:
    # None is made here: if the site has merely not seen the real one yet, a new one would take its place.
    if home := (await site.resource(HmId(sign_in.account_id))).document:
        return home
    raise Refusal(
        f"Your account has no space on {site.url}. Publish its home page there with a Seed app first.", 404
    )


async def _write(site: Site, sign_in: SignIn, home: Document, server_url: str, agent_ids: list[str]) -> Space:
    signer = sign_in.signer
    capability = Blob.of(signer.capability) if signer.capability else None
    changes = listing(home, server_url, agent_ids)
    made = await next_version(
        site, signer.key, home, metadata=changes, capability=capability and capability.cid
    )
    if made:
        await site.publish([capability, *made] if capability else made)
    # A site takes a change that it does not honour without a word.
    remember(space := Space.of(await _home(site, sign_in)))
    if space.server_url != server_url or set(space.agent_ids) != set(agent_ids):
        raise Refusal(
            f"{site.url} took the change, but your space does not show it yet. Try again soon.", 502
        )
    return space


async def _check_reachable(server: ServerAddress) -> None:
    settings = shared_sign_ins().settings
    advice = "Move the agent to a server with a public address first."
    # The operator may allow loopback for other ends, but it means nothing to the readers of a remote site.
    if server.is_local and not is_loopback(httpx2.URL(settings.hm_server_url).host):
        raise Refusal(f"Visitors could not reach {server.name}, which is on this computer. {advice}")
    try:
        await named_policy(settings).resolve(*server.host_and_port)
    except net.AddressError:
        raise Refusal(
            f"Visitors could not reach {server.name}, which is not a public address. {advice}"
        ) from None
