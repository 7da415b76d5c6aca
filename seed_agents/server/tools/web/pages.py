"""`https://…`: a web page as markdown."""

import asyncio
from dataclasses import dataclass

from anyio import BrokenWorkerProcess, to_process
from cachetools import TTLCache

from seed_agents.net import Policy
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store.rows import present
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.tools.paging import page_of_text
from seed_agents.server.tools.web.extract import as_text
from seed_agents.server.tools.web.fetch import fetch

MAX_PAGE_BYTES = 10 * 1024 * 1024
FETCH_SECONDS = 30
EXTRACT_SECONDS = 30

_HTML = ("text/html", "application/xhtml+xml")
_TEXT_ENDINGS = ("json", "xml", "javascript", "yaml", "toml")


@dataclass(frozen=True)
class _Page:
    url: str
    title: str | None
    text: str


# So that the parts of a long page all come from one copy of it.
_long_pages: TTLCache[tuple[str, str], _Page] = TTLCache(
    MAX_PAGE_BYTES * 2, 600, getsizeof=lambda page: len(page.text)
)


async def read(context: ToolContext, _rest: str, arguments: JsonMap) -> JsonMap:
    url, offset = arguments["address"], arguments["options"].get("offset", 0)
    kept = _long_pages.get((context.agent.id, url)) if offset else None
    page = kept or await _get(context.server.web_policy, url)
    part = page_of_text("markdown", page.text, offset)
    if "nextOffset" in part and len(page.text) <= _long_pages.maxsize:
        _long_pages[context.agent.id, url] = page
    summary = f"Read {page.title or page.url}" if page.text else "The page has no text without JavaScript."
    return present(summary=summary, url=page.url, title=page.title) | part


async def _get(policy: Policy, url: str) -> _Page:
    async with fetch(policy, url, FETCH_SECONDS) as reply:
        kind = reply.media_type
        if kind and not (kind.startswith("text/") or kind.endswith(_TEXT_ENDINGS)):
            raise ToolError(
                f"That is {kind[:100]}, not a page. To get it, write to ~/memory/ with options.fromUrl."
            )
        body = await reply.read(MAX_PAGE_BYTES)
    is_html = kind in _HTML or (not kind and body.lstrip().startswith(b"<"))
    try:
        # A process, because some pages take minutes to parse and a thread could not be stopped.
        async with asyncio.timeout(EXTRACT_SECONDS):
            title, text = await to_process.run_sync(
                as_text, body, reply.content_type, reply.url, is_html, cancellable=True
            )
    except (TimeoutError, BrokenWorkerProcess, RecursionError):
        raise ToolError("That page is too complicated to turn into text.") from None
    return _Page(reply.url, title, text)
