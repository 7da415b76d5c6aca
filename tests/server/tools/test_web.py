"""Reading pages, downloading and searching, against a site of the tests' own."""

import gzip
from contextlib import closing
from types import SimpleNamespace

import pytest
from ddgs.ddgs import DDGS
from ddgs.results import NewsResult, TextResult

from seed_agents.net import Policy
from seed_agents.protocol import actions as a
from seed_agents.server.tools.context import ToolError
from seed_agents.server.tools.web import search
from seed_agents.server.tools.web.fetch import fetch
from tests.support.agents_server import AgentsServer, create_agent, create_session, refusal
from tests.support.tool_calls import by_hand, call, read, write
from tests.support.website import Page, Website, redirect, search_results

PROSE = "Kale likes cool weather, and a frost makes its leaves sweeter than they are in summer. " * 4
ARTICLE = f"""<!doctype html><html><head><title>Growing
kale</title><script>track("hidden")</script></head><body><nav><a href="/shop">Shop</a></nav><article>
<h1>Growing kale</h1><p>{PROSE} See <a href="leeks.html">the leeks</a> too.</p><h2>Beds</h2>
<ul><li>North bed</li><li>South bed</li></ul>
<table><tr><th>Month</th><th>Job</th></tr><tr><td>May</td><td>Sow</td></tr></table></article></body></html>"""


async def test_a_page_is_its_main_text_as_markdown(site, use):
    url = site.add(Page(gzip.compress(ARTICLE.encode()), headers={"Content-Encoding": "gzip"}))
    page = (await use(read(site.add(redirect(url.removeprefix(site.url)))))).output
    assert (page["url"], page["title"]) == (url, "Growing kale")
    link = f"[the leeks]({url.removesuffix('page')}leeks.html)"
    for expected in ("# Growing kale", "## Beds", "- North bed", "| May | Sow |", link):
        assert expected in page["markdown"]
    assert not any(word in page["markdown"] for word in ("Shop", "hidden"))


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ("<p>Café €5</p>".encode("cp1252"), "text/html; charset=ISO-8859-1", "Café €5"),
        ('<meta charset="euc-kr"><p>회의록</p>'.encode("euc-kr"), "text/html", "회의록"),
        ("<p>회의록</p>".encode("utf-16"), "TEXT/HTML; charset=nonsense", "회의록"),
        (
            '<?xml version="1.0" encoding="utf-8"?><html><body>Café</body></html>',
            "application/xhtml+xml",
            "Café",
        ),
        ("<base href='http://[broken'><p>Café</p>", None, "Café"),
        ("a <b> é\r\n", "text/plain", "a <b> é\r\n"),
        ('{"é": 1}', "application/json", '{"é": 1}'),
        ("", "text/html", ""),
    ],
)
async def test_text_survives_however_it_is_sent(site, use, body, content_type, text):
    assert (await use(read(site.add(Page(body, content_type))))).output["markdown"] == text


async def test_a_long_page_comes_in_parts_from_one_fetch(site, use):
    text = "".join(f'"{number}"\n' for number in range(6000))
    url, offset, parts = site.add(Page(text, "text/plain")), 0, []
    before = len(site.requests)
    while offset is not None:
        parts.append(part := (await use(read(url, offset=offset))).output)
        offset = part.get("nextOffset")
    assert len(parts) > 2
    assert ("".join(part["markdown"] for part in parts), len(site.requests)) == (text, before + 1)


async def test_what_cannot_be_read_says_why(site, use):
    zipped = {"Content-Encoding": "gzip"}
    for page, complaint in [
        (Page(status=404), "HTTP 404 Not Found"),
        (Page(b"%PDF", "application/pdf"), "options.fromUrl"),
        (redirect("page"), "redirects more than 10 times"),
        (redirect("gopher://nowhere.invalid/"), "not a valid http"),
        (Page(headers={"Content-Length": str(2**40)}), "larger than the limit of 10 MiB"),
        (Page(gzip.compress(bytes(64 << 20)), headers=zipped), "larger than the limit of 10 MiB"),
        (Page(gzip.compress(ARTICLE.encode())[:-20], headers=zipped), "ended early"),
        (Page("plain", headers=zipped), "Could not fetch"),
        (Page("short", headers={"Content-Length": "100"}), "Could not fetch"),
    ]:
        assert complaint in (await use(read(site.add(page)))).error


async def test_a_site_that_never_answers_is_given_up_on(site):
    url = site.add(page := Page(held=True))
    with pytest.raises(ToolError, match="took too long"):
        async with fetch(Policy(frozenset({site.host})), url, 0.05):
            pass
    page.release.set()


async def test_a_private_host_that_is_not_allowed_gets_no_request(site, client, agent_id, use):
    with closing(Website()) as private:
        url = private.add(Page("Private"))
        for address in (url, site.add(redirect(url))):
            for attempt in (read(address), write("~/memory/copy", fromUrl=address)):
                assert "private or local address" in (await use(attempt)).error
        problem = await refusal(client, a.DownloadAgentMemoryFile(agent_id=agent_id, url=url))
        assert ("private or local address" in problem.message, private.requests) == (True, [])


async def test_a_download_keeps_its_bytes_and_name(site, client, agent_id, use):
    data = bytes(range(256)) * 10_000
    plain = site.add(Page(data, "application/zip"), "plan%20%232%20(50%25).zip")
    named = site.add(
        Page(data, headers={"Content-Disposition": "attachment; filename*=UTF-8''..%2F%EB%B4%84.bin"})
    )
    first = await client.send(
        a.DownloadAgentMemoryFile(agent_id=agent_id, url=f" {site.add(redirect(plain))}\n")
    )
    assert (first.final_url, first.content_type) == (plain, "application/zip")
    await use(write("~/memory/in/", fromUrl=named))
    assert (
        "Could not fetch"
        in (
            await use(
                write("~/memory/in/봄.bin", fromUrl=site.add(Page("cut", headers={"Content-Length": "9"})))
            )
        ).error
    )
    for path in ("downloads/plan #2 (50%).zip", "in/봄.bin"):
        assert (await client.send(a.ReadAgentMemoryFile(agent_id=agent_id, path=path))).file.data == data


async def test_search_asks_searxng(site, client, use):
    hits = [
        ("A [draft]", "https://a.example/x y", "One\n two"),
        ("Bad", "javascript:x", ""),
        ("B", "https://b.example", None),
    ]
    site.searches["kale & co #1"] = search_results(*hits, *hits, unresponsive=["google"])
    options = {"count": 2, "category": "news", "timeRange": "week", "language": "pt_BR"}
    found = (await use(call("web_search", query=" kale & co #1", **options))).output
    sent = {
        "q": "kale & co #1",
        "format": "json",
        "categories": "news",
        "time_range": "week",
        "language": "pt-BR",
    }
    assert site.requests[-1] == ("/search", sent)
    assert [(hit["title"], hit["snippet"]) for hit in found["results"]] == [
        ("A [draft]", "One two"),
        ("B", ""),
    ]
    assert found["markdown"].startswith("- [A \\[draft\\]](<https://a.example/x%20y>)")
    assert found["partial"]
    assert (await client.health()).web_tools.search


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (Page(status=403), "add json to search.formats"),
        (Page(status=429), "HTTP 429"),
        (Page("<html>Sign in</html>"), "SEED_AGENTS_SEARXNG_URL"),
        (search_results(unresponsive=["brave"]), "did not answer"),
    ],
)
async def test_a_failed_search_is_not_an_empty_one(site, use, answer, complaint):
    site.searches[complaint] = answer
    assert complaint in (await use(call("web_search", query=complaint))).error


async def test_an_operator_can_turn_search_off(tmp_path, model):
    with AgentsServer(tmp_path, web_search=False) as server:
        async with server.client() as client:
            session_id = await create_session(client, await create_agent(client, model))
            reply = await client.send(by_hand(session_id, call("web_search", query="kale")))
            assert "operator has turned it off" in reply.error
            assert (await client.health()).web_tools.search is False


async def test_without_searxng_the_search_goes_through_ddgs(monkeypatch):
    """All of ddgs runs but its engines."""
    asked = []

    def answer(query, *, region, timelimit, **_):
        asked.append((region, timelimit))
        if query == "broken":
            raise RuntimeError("Blocked")
        hit = {"title": "Kale", "body": "Green"}
        hits = {
            "text": TextResult(href="https://a.example", **hit),
            "news": NewsResult(url="https://b.example", **hit),
        }
        return [hits[query]] if query in hits else []

    engine = SimpleNamespace(name="stand-in", provider="stand-in", search=answer)
    monkeypatch.setattr(DDGS, "_get_engines", lambda *_: [engine])
    context = SimpleNamespace(server=SimpleNamespace(settings=SimpleNamespace(searxng_url=None)))

    async def urls(**arguments):
        return [hit["url"] for hit in (await search.run(context, arguments))["results"]]

    assert await urls(query="text") == ["https://a.example"]
    assert await urls(query="news", category="news", timeRange="month", language="ko") == [
        "https://b.example"
    ]
    assert await urls(query="nothing", language="pt-BR") == []
    assert asked == [("us-en", None), ("kr-ko", "m"), ("br-pt", None)]
    with pytest.raises(ToolError, match="did not answer"):
        await urls(query="broken")
