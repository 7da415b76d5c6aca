"""Names and icons of accounts. They are public, so one cache serves everyone, with each site kept apart."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from io import BytesIO
from weakref import WeakValueDictionary

from PIL import Image, ImageOps
from pydantic import TypeAdapter, ValidationError

from seed_agents.client import AgentsClient, Unreachable
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.ids import clean_name
from seed_agents.settings import Settings, SiteUrl
from seed_agents.state.connections import named_policy
from seed_agents.state.lookups import Lookup, Lookups

FRESH_SECONDS = 300
MAX_ICON_BYTES = 5 << 20
MAX_ICON_PIXELS = 4096 * 4096
ICON_SIZE = (96, 96)
_ICON_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF")
_REQUESTS_PER_SITE = 8
_SECONDS = 30
_SITE_URL = TypeAdapter[str](SiteUrl)


@dataclass(frozen=True)
class Profile:
    name: str
    icon_cid: str


@dataclass(frozen=True)
class SiteAddress:
    url: str
    ipfs_url: str | None


class Profiles:
    def __init__(self, settings: Settings) -> None:
        self.own_site = SiteAddress(settings.hm_server_url, settings.ipfs_server_url)
        self._policy = named_policy(settings, settings.hm_server_url, settings.ipfs_server_url)
        self._guide_account = settings.guide_account
        self._sites = Lookups[SiteAddress](fresh_seconds=FRESH_SECONDS, most=1000)
        self._profiles = Lookups[Profile](fresh_seconds=FRESH_SECONDS, most=20_000)
        self._icons = Lookups[bytes](fresh_seconds=24 * 3600, most=5000)
        self._turns = WeakValueDictionary[SiteAddress, asyncio.Semaphore]()
        self._decoding = asyncio.Lock()

    def site_of(self, client: AgentsClient) -> Lookup[SiteAddress]:
        """The one that the server names, or else our own."""

        async def look_up() -> SiteAddress:
            health = await client.health()
            if not health.hm_server_url:
                return self.own_site
            try:
                url, ipfs_url = (health.hm_server_url, health.ipfs_server_url or health.hm_server_url)
                return SiteAddress(_SITE_URL.validate_python(url), _SITE_URL.validate_python(ipfs_url))
            except ValidationError:
                raise Malformed("The server names a site that is not a URL.") from None

        return self._sites.get(client.address.url, look_up)

    def profile(self, where: SiteAddress, account_id: str) -> Lookup[Profile]:
        async def look_up() -> Profile | None:
            async with self.open(where) as site:
                found = await site.account(account_id)
            return found and Profile(clean_name(found.name), _cid_in(found.metadata.get("icon")))

        return self._profiles.get((where.url, account_id), look_up)

    def icon(self, where: SiteAddress, cid: str) -> Lookup[bytes]:
        """A small WebP that we drew ourselves, or None for a file that is no picture within the limits."""

        async def look_up() -> bytes | None:
            content = bytearray()
            async with self.open(where) as site:
                async with site.file(cid) as reply:
                    async for chunk in reply.aiter_bytes():
                        content += chunk
                        if len(content) > MAX_ICON_BYTES:
                            return None
                async with self._decoding:
                    return await asyncio.to_thread(_thumbnail, content)

        return self._icons.get((where.ipfs_url or where.url, cid), look_up)

    @asynccontextmanager
    async def open(self, where: SiteAddress) -> AsyncGenerator[Site]:
        guide_account = self._guide_account if where.url == self.own_site.url else None
        turn = self._turns.setdefault(where, asyncio.Semaphore(_REQUESTS_PER_SITE))
        try:
            async with (
                asyncio.timeout(_SECONDS),
                turn,
                Site(where.url, self._policy, ipfs_url=where.ipfs_url, guide_account=guide_account) as site,
            ):
                yield site
        except TimeoutError:
            raise Unreachable(f"{where.url} did not answer in time.") from None


def _cid_in(icon: object) -> str:
    """Only a file of the site's own is fetched, never an address that a profile names."""
    try:
        return str(Cid.parse(str(icon).removeprefix("ipfs://")))
    except Malformed:
        return ""


def _thumbnail(content: bytes | bytearray) -> bytes | None:
    try:
        with Image.open(BytesIO(content), formats=_ICON_FORMATS) as image:
            if image.width * image.height > MAX_ICON_PIXELS:
                return None
            small = ImageOps.fit(ImageOps.exif_transpose(image).convert("RGBA"), ICON_SIZE)
        small.save(drawn := BytesIO(), "WEBP")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return drawn.getvalue()
