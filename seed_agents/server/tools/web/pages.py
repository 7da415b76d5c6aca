"""`https://…`: a web page as markdown."""

import asyncio
import json
import logging
import sys
from dataclasses import dataclass
from pathlib import Path

from anyio import run_process
from cachetools import TTLCache

from seed_agents.net import Policy
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store.rows import present
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.tools.paging import page_of_text
from seed_agents.server.tools.web.fetch import fetch

logger = logging.getLogger(__name__)

MAX_PAGE_BYTES = 10 * 1024 * 1024
FETCH_SECONDS = 30
EXTRACT_SECONDS = 30

_EXTRACTOR = str(Path(__file__).with_name("extract.py"))
_extractors = asyncio.Semaphore(4)
_HTML = ("text/html", "application/xhtml+xml")
_TEXT_ENDINGS = ("json", "xml", "javascript", "yaml", "toml")


@dataclass(frozen=True)
class _Page:
    url: str
    title: str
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
    summary = (
        f"Read {page.title or page.url}" if page.text else "The page has no text. It may need JavaScript."
    )
    return present(summary=summary, url=page.url, title=page.title or None) | part


async def _get(policy: Policy, url: str) -> _Page:
    from w3lib.encoding import html_to_unicode

    async with fetch(policy, url, FETCH_SECONDS) as reply:
        kind = reply.media_type
        if kind and not (kind.startswith("text/") or kind.endswith(_TEXT_ENDINGS)):
            raise ToolError(
                f"That is {kind[:100]}, not a page. To get it, write to ~/memory/ with options.fromUrl."
            )
        body = await reply.read(MAX_PAGE_BYTES)
    _, text = await asyncio.to_thread(html_to_unicode, reply.content_type, body)
    if kind in _HTML or (not kind and text.lstrip().startswith("<")):
        return _Page(reply.url, *await _extract(text, reply.url))
    return _Page(reply.url, "", text)


async def _extract(html: str, url: str) -> tuple[str, str]:
    command = [sys.executable, "-P", _EXTRACTOR, url, str(EXTRACT_SECONDS)]
    async with _extractors:
        ended = await run_process(command, input=html.encode(errors="replace") or b" ", check=False)
    if ended.returncode > 0:
        logger.error("A page could not be parsed: %s", ended.stderr.decode(errors="replace"))
    if ended.returncode:
        raise ToolError("That page is too complicated to turn into text.")
    return json.loads(ended.stdout)
