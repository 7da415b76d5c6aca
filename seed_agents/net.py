"""The guarded transport for every address that a person or a model can name.

The guard sits where a connection is opened, so it covers redirects, and the address it checked is the one
dialled: a name cannot resolve differently in between. URLs are untouched, so Host, SNI, certificate checks
and pooling all still go by name.
"""

import asyncio
import re
import socket
import ssl
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, TypeVar
from urllib.request import getproxies, proxy_bypass

import httpcore2
import httpx2

from seed_agents.settings import is_loopback

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Older Python versions call most of this reserved block global, and clouds keep services in it.
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")
_SECONDS_BEFORE_NEXT_ADDRESS = 3.0
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_UNPACKED_AT_ONCE = 1024 * 1024
_Error = TypeVar("_Error", bound=BaseException)


class AddressError(Exception):
    """A host cannot be used. A client reports this as a `ConnectError`, with the same text."""


class AddressRefused(AddressError):
    """The policy forbids the host, so trying again will not help."""


class TooLarge(Exception):
    """A body is longer than its reader allows."""


@dataclass(frozen=True)
class Policy:
    """Where connections may go: to public addresses, and to `allowed_hosts` (`host` or `host:port`)."""

    allowed_hosts: frozenset[str] = frozenset()
    allow_private: bool = False

    async def resolve(self, host: str, port: int) -> list[str]:
        """The addresses to dial for `host`, all of them permitted. Raises `AddressError`."""
        try:
            addresses = await _look_up(host, port)
        except (OSError, UnicodeError) as error:
            raise AddressError(f"Could not find the host {host}. Check its spelling.") from error
        if not (self.trusts(host, port) or all(_is_public(ip_address(each)) for each in addresses)):
            raise AddressRefused(f"{host} is a private or local address, which is not allowed here.")
        return addresses

    def trusts(self, host: str, port: int) -> bool:
        """Whether `host` may be reached whatever it resolves to."""
        name = host.lower().rstrip(".")
        spellings = {name, f"[{name}]", f"[{name}]:{port}" if ":" in name else f"{name}:{port}"}
        return self.allow_private or (
            bool(name) and not spellings.isdisjoint(map(_as_dialled, self.allowed_hosts))
        )


PUBLIC = Policy()
ANYWHERE = Policy(allow_private=True)


def http_client(policy: Policy, *, limits: httpx2.Limits | None = None, **options: Any) -> httpx2.AsyncClient:
    """An httpx2 client held to `policy`. `options` are the client's own, such as `timeout`."""
    client = httpx2.AsyncClient(transport=GuardedTransport(policy, limits), **options)
    client.headers["Accept-Encoding"] = "gzip"
    return client


async def body_of(response: httpx2.Response, max_bytes: int) -> AsyncIterator[bytes]:
    """A streamed body, unpacked. Raises `TooLarge` past `max_bytes`, or an `httpx2.RequestError`."""
    if int(response.headers.get("content-length", 0)) > max_bytes:
        raise TooLarge
    coding = response.headers.get("content-encoding", "").strip().lower()
    if coding in ("br", "zstd"):
        raise httpx2.DecodingError(f"it came compressed with {coding}, which was not asked for.")
    # httpx2 would unpack each piece whole, however large it grew.
    unpacker = zlib.decompressobj(_GZIP_OR_ZLIB) if coding in ("gzip", "x-gzip", "deflate") else None
    async for piece in response.aiter_raw():
        for chunk in _unpack(unpacker, piece) if unpacker else [piece]:
            if (max_bytes := max_bytes - len(chunk)) < 0:
                raise TooLarge
            yield chunk
        # Reading on to the end lets the connection be used again.
        if unpacker and unpacker.unused_data:
            return
    if unpacker and not unpacker.eof:
        raise httpx2.DecodingError("it ended early")


@cache
def ssl_context() -> ssl.SSLContext:
    """Shared, because loading the trusted roots takes tens of milliseconds. Follows `SSL_CERT_FILE`."""
    return httpx2.create_ssl_context()


def causes_of(error: BaseException | None) -> Iterator[BaseException]:
    """httpcore2 keeps a cause as its argument. `__context__` is no use: it may be an earlier attempt."""
    while error:
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            yield error
            error = error.__cause__ or next((it for it in error.args if isinstance(it, Exception)), None)


def find_cause(error: BaseException, *kinds: type[_Error]) -> _Error | None:
    """The outermost of these kinds, at any depth."""
    return next((cause for cause in causes_of(error) if isinstance(cause, kinds)), None)


def _unpack(unpacker: "zlib._Decompress", piece: bytes) -> Iterator[bytes]:
    try:
        while chunk := unpacker.decompress(piece, _UNPACKED_AT_ONCE):
            piece = b"" if unpacker.eof else unpacker.unconsumed_tail
            yield chunk
    except zlib.error as error:
        raise httpx2.DecodingError(str(error)) from None


def _as_dialled(allowed_host: str) -> str:
    written = re.sub(r"\.(?=(:\d+)?$)", "", allowed_host.strip().lower())
    with suppress(httpx2.InvalidURL):
        return written if written.isascii() else httpx2.URL(f"//{written}").netloc.decode()
    return written


async def _look_up(host: str, port: int) -> list[str]:
    with suppress(ValueError):
        return [str(ip_address(host))]
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
    wrapped = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped
    if wrapped := wrapped or address.sixtofour:
        return _is_public(wrapped)
    return address.is_global and address in _GLOBAL_UNICAST


class _CheckedBackend:
    """A network backend that dials only what the policy returns."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._backend: Any = httpcore2.AnyIOBackend()

    async def connect_tcp(self, host: str, port: int, timeout: float | None = None, **options: Any) -> Any:  # noqa: ASYNC109
        try:
            async with asyncio.timeout(timeout):
                *others, last = await self._policy.resolve(host, port)
                for address in others:
                    with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                        return await self._backend.connect_tcp(
                            address, port, _SECONDS_BEFORE_NEXT_ADDRESS, **options
                        )
                return await self._backend.connect_tcp(last, port, **options)
        except AddressError as error:
            raise httpcore2.ConnectError(error) from error
        except TimeoutError as error:
            raise httpcore2.ConnectTimeout(f"{host} did not accept a connection in time.") from error


class GuardedTransport(httpx2.AsyncBaseTransport):
    """A connection pool held to `policy`."""

    def __init__(self, policy: Policy, limits: httpx2.Limits | None = None) -> None:
        self._policy = policy
        self._options: dict[str, Any] = {"verify": ssl_context()} | ({"limits": limits} if limits else {})
        self._proxies = getproxies()
        self._through_proxy: dict[str, httpx2.AsyncHTTPTransport] = {}
        self._direct = httpx2.AsyncHTTPTransport(**self._options)
        # It takes no backend as an option. Fail loudly if the attribute ever moves.
        if not hasattr(self._direct._pool, "_network_backend"):
            raise RuntimeError("This version of httpcore2 cannot be guarded.")
        self._direct._pool._network_backend = _CheckedBackend(policy)  # type: ignore

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if not proxy or is_loopback(host) or proxy_bypass(f"{host}:{port}"):
            return await self._direct.handle_async_request(request)
        # A proxy is given the name, since its rules go by name. It looks that up again, under those rules.
        if not self._policy.trusts(host, port):
            try:
                await self._policy.resolve(host, port)
            except AddressError as error:
                raise httpx2.ConnectError(str(error)) from error
        if proxy not in self._through_proxy:
            address = proxy if "://" in proxy else f"http://{proxy}"
            self._through_proxy[proxy] = httpx2.AsyncHTTPTransport(proxy=address, **self._options)
        return await self._through_proxy[proxy].handle_async_request(request)

    async def aclose(self) -> None:
        for transport in (self._direct, *self._through_proxy.values()):
            await transport.aclose()
