"""One GET of an address that cannot be trusted: bounded in time, in redirects and in size once unpacked."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from email.message import Message
from pathlib import Path

import httpx2

from seed_agents.net import Policy, TooLarge, body_of, http_client
from seed_agents.server.tools.context import ToolError

MAX_REDIRECTS = 10
SILENCE_SECONDS = 20

_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; SeedAgents)"}


class HttpFailure(ToolError):
    def __init__(self, response: httpx2.Response) -> None:
        answer = f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}".strip()
        super().__init__(f"{response.url.host} answered with HTTP {answer}.", 502)
        self.answered = response.status_code


class Fetched:
    def __init__(self, response: httpx2.Response) -> None:
        self._response = response
        self.url = str(response.url)
        self.content_type = response.headers.get("content-type", "")
        self.media_type = self.content_type.partition(";")[0].strip().lower()

    @property
    def file_name(self) -> str:
        header = Message()
        header["content-disposition"] = self._response.headers.get("content-disposition", "")
        offered = header.get_filename("").encode(errors="replace").decode()
        names = (offered.rpartition("/")[2], self._response.url.path.rpartition("/")[2])
        return next((name for name in names if name.strip(". ")), self._response.url.host)

    async def read(self, max_bytes: int) -> bytes:
        return b"".join([chunk async for chunk in self.chunks(max_bytes)])

    async def save(self, path: Path, max_bytes: int) -> None:
        with await asyncio.to_thread(path.open, "wb") as file:
            async for chunk in self.chunks(max_bytes):
                await asyncio.to_thread(file.write, chunk)

    async def chunks(self, max_bytes: int) -> AsyncIterator[bytes]:
        try:
            async for chunk in body_of(self._response, max_bytes):
                yield chunk
        except TooLarge:
            raise ToolError(f"{self.url} is larger than the limit of {max_bytes >> 20:,} MiB.", 413) from None


@asynccontextmanager
async def fetch(policy: Policy, url: str, seconds: float) -> AsyncIterator[Fetched]:
    """Raises `ToolError`, also while the body is being read."""
    try:
        async with (
            asyncio.timeout(seconds),
            http_client(policy, headers=_HEADERS, timeout=SILENCE_SECONDS) as client,
            aclosing(await _follow(client, url.strip())) as response,
        ):
            if not response.is_success:
                raise HttpFailure(response)
            yield Fetched(response)
    except (TimeoutError, httpx2.TimeoutException):
        raise ToolError(f"{url[:200]} took too long to answer.", 502) from None
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise ToolError(f"That is not a valid URL: {error}") from None
    except httpx2.HTTPError as error:
        raise ToolError(f"Could not fetch {url[:200]}: {str(error) or 'it hung up.'}", 502) from None


async def _follow(client: httpx2.AsyncClient, url: str) -> httpx2.Response:
    """httpx2's own following reads each redirect's body whole."""
    request = client.build_request("GET", _fetchable(httpx2.URL(url)))
    for _ in range(MAX_REDIRECTS + 1):
        response = await client.send(request, stream=True)
        if response.next_request is None:
            return response
        await response.aclose()
        request = response.next_request
        _fetchable(request.url)
    raise ToolError(f"{url[:200]} redirects more than {MAX_REDIRECTS} times.", 502)


def _fetchable(url: httpx2.URL) -> httpx2.URL:
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise ToolError(f"“{str(url)[:200]}” is not a valid http or https URL.")
    return url
