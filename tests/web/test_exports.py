import asyncio

from seed_agents.accounts import paths
from seed_agents.protocol.words import new_words
from seed_agents.state.file_urls import AGENT_PREVIEW
from seed_agents.web import exports


async def test_one_accounts_slow_uploads_keep_no_other_waiting(site, monkeypatch):
    monkeypatch.setattr(exports, "WAIT_SECONDS", 0.1)
    slow, other, go_on = site.visitor(), site.visitor(), asyncio.Event()
    for browser in (slow, other):
        await browser.post(paths.WORDS, data={"words": new_words()})

    async def stalled():
        await go_on.wait()
        yield b"{}"

    posts = (slow.post(AGENT_PREVIEW, content=stalled(), headers={"content-length": "2"}) for _ in range(4))
    replies = asyncio.as_completed([asyncio.create_task(each) for each in posts])
    assert [(await next(replies)).status_code for _ in range(3)] == [429] * 3
    assert "not an exported agent" in (await other.post(AGENT_PREVIEW, content=b"{}")).text
    go_on.set()
    assert "not an exported agent" in (await next(replies)).text
    assert (await slow.post(AGENT_PREVIEW, content=b"{}")).status_code == 400
