"""`web_search`: through the operator's SearXNG if there is one, and otherwise through ddgs."""

import asyncio
import re
from typing import Any

import httpx2
from pydantic import BaseModel, ValidationError

from seed_agents.net import ANYWHERE
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store.rows import present
from seed_agents.server.text import count
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.tools.web.fetch import HttpFailure, fetch

SEARCH_SECONDS = 30
MAX_REPLY_BYTES = 4 * 1024 * 1024
LONGEST_TEXT = 400

# ddgs wants a country with each language. For most, the two codes are the same.
_COUNTRIES = {"en": "us", "ja": "jp", "ko": "kr", "zh": "cn", "sv": "se", "da": "dk", "cs": "cz", "uk": "ua"}


class _Hit(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    engine: str | None = None


class _Hits(BaseModel):
    results: list[_Hit]
    unresponsive_engines: list[Any] = []


async def run(context: ToolContext, arguments: JsonMap) -> JsonMap:
    if not (query := arguments["query"].strip()):
        raise ToolError("Give something to search for.")
    arguments = arguments | {"query": query, "count": arguments.get("count", 10)}
    instance = context.server.settings.searxng_url
    hits = await (_searxng(instance, arguments) if instance else _keyless(arguments))
    results = [
        {"title": _tidy(hit.title), "url": hit.url, "snippet": _tidy(hit.content), "engine": hit.engine or ""}
        for hit in hits.results
        if hit.url and hit.url.startswith(("https://", "http://"))
    ][: arguments["count"]]
    if hits.unresponsive_engines and not results:
        raise ToolError("The search engines did not answer. Try again later.", 502)
    return {
        "summary": f"{count(len(results), 'result')} for “{query}”.",
        "markdown": "\n".join(map(_link, results)),
        "partial": bool(hits.unresponsive_engines),
        "results": results,
    }


async def _searxng(instance: str, arguments: JsonMap) -> _Hits:
    language = arguments.get("language")
    parameters = present(
        q=arguments["query"],
        format="json",
        categories=arguments.get("category", "general"),
        time_range=arguments.get("timeRange"),
        language=language and language.replace("_", "-"),
    )
    url = f"{instance.rstrip('/').removesuffix('/search')}/search?{httpx2.QueryParams(parameters)}"
    try:
        # The operator chose this address, so it may be a private one.
        async with fetch(ANYWHERE, url, SEARCH_SECONDS) as reply:
            return _Hits.model_validate_json(await reply.read(MAX_REPLY_BYTES))
    except HttpFailure as failure:
        advice = " Its operator must add json to search.formats." if failure.answered == 403 else ""
        raise ToolError(f"SearXNG answered with HTTP {failure.answered}.{advice}", 502) from None
    except (ToolError, ValidationError):
        # The failure's own text would show the address, which may hold a password.
        raise ToolError(
            "SearXNG gave no usable answer. The server's operator should check SEED_AGENTS_SEARXNG_URL.", 502
        ) from None


async def _keyless(arguments: JsonMap) -> _Hits:
    try:
        async with asyncio.timeout(SEARCH_SECONDS):
            return await asyncio.to_thread(_ask_ddgs, arguments)
    except TimeoutError:
        return _Hits(results=[], unresponsive_engines=["ddgs"])


def _ask_ddgs(arguments: JsonMap) -> _Hits:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    language, _, country = arguments.get("language", "en").lower().replace("_", "-").partition("-")
    search = DDGS().news if arguments.get("category") == "news" else DDGS().text
    try:
        found = search(
            arguments["query"],
            region=f"{country or _COUNTRIES.get(language, language)}-{language}",
            timelimit=arguments.get("timeRange", "")[:1] or None,
            max_results=arguments["count"],
        )
    except DDGSException as error:
        # Finding nothing is an exception too.
        return _Hits(results=[], unresponsive_engines=[] if "No results" in str(error) else ["ddgs"])
    return _Hits(
        results=[
            _Hit(
                url=hit.get("href") or hit.get("url"), title=hit["title"], content=hit["body"], engine="ddgs"
            )
            for hit in found
        ]
    )


def _tidy(text: str | None) -> str:
    return " ".join((text or "").split())[:LONGEST_TEXT]


def _link(result: JsonMap) -> str:
    title = re.sub(r"[\\\[\]<>*_`!]", r"\\\g<0>", result["title"] or result["url"])
    target = re.sub(r"[<>\\\s]", lambda match: f"%{ord(match[0]):02X}", result["url"])
    return f"- [{title}](<{target}>)"
