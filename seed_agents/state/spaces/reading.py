"""Spaces as our own Seed site has them. They are public, so one cache serves everyone."""

from contextlib import suppress

from seed_agents.accounts import SignIn, shared_sign_ins
from seed_agents.client import ServerAddress
from seed_agents.hypermedia.site import Site
from seed_agents.hypermedia.spaces import Space, home_of
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.ids import HmId
from seed_agents.state.lookups import Lookup, Lookups

_spaces = Lookups[Space](fresh_seconds=60, most=1000)


def own_site() -> Site:
    return Site.configured(shared_sign_ins().settings)


def space_at(link: str) -> Lookup[Space]:
    if not link:
        return Lookup()
    try:
        home = home_of(link)
    except Malformed as error:
        return Lookup(problem=str(error))

    async def look_up() -> Space:
        async with own_site() as site:
            return Space.of(await site.document(home))

    return _spaces.get(home, look_up)


def remember(space: Space) -> None:
    _spaces.put(HmId(space.account), space)


def operator_link() -> str:
    return shared_sign_ins().settings.space


def link_in_play(sign_in: SignIn) -> str:
    return sign_in.visit.link or operator_link()


def server_of(space: Space | None) -> ServerAddress | None:
    with suppress(Malformed):
        return space and ServerAddress.parse(space.server_url)
    return None
