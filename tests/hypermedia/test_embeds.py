import threading
from contextlib import aclosing

import pytest

from seed_agents.hypermedia import embeds as e
from seed_agents.hypermedia.guide import BUILT_IN_GUIDE, DEFAULT_PROMPT
from seed_agents.hypermedia.markdown import embed_line
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.keys import KeyPair
from seed_agents.settings import Settings
from tests.support.block_trees import node


class Clock:
    now = 0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def key():
    return KeyPair.generate()


@pytest.fixture
async def inline(seed_site, clock):
    async with seed_site.client() as site, aclosing(e.Embeds(site, clock)) as embeds:
        yield lambda text, seconds=30: embeds.inline(text, seconds=seconds)


async def test_two_levels_are_inlined_and_the_text_around_stays_as_typed(seed_site, key, inline):
    third = seed_site.publish_document(key, "/c", "Third")
    second = seed_site.publish_document(key, "/b", f"Second\n\n{embed_line(third)}")
    line = embed_line(seed_site.publish_document(key, "/a", f"First\n\n{embed_line(second)}"))
    text = await inline(f"*  odd   spacing\n{line}\nAfter\n```\n{line}\n```\n> {embed_line(third)}")
    assert text == (
        f"*  odd   spacing\nFirst\n\nSecond\n\n[Embedded here, and not shown: {third}]\nAfter\n"
        f"```\n{line}\n```\n> Third"
    )


async def test_a_block_its_children_or_a_range_can_be_embedded(seed_site, key, inline):
    page = seed_site.publish_document(
        key, "/a", [node("Paragraph", "😀 Top", node("Paragraph", "In"), id="block001")]
    )
    shown = [
        await inline(embed_line(f"{page}#{part}"))
        for part in ("block001", "block001+", "block001[2:4]", "gone0000")
    ]
    assert shown == [
        "😀 Top",
        "😀 Top\n\nIn",
        "To",
        f"[Embedded here, and could not be read: {page}#gone0000]",
    ]


async def test_a_loop_ends_and_size_is_limited(seed_site, key, inline):
    itself = embed_line(f"hm://{key.account_id}/a")
    seed_site.publish_document(key, "/a", f"{itself}\n\n{'word ' * 9000}")
    text = await inline("\n".join([itself] * 100))
    assert text.count("Cut short") == 1
    assert e.MOST_CHARACTERS < len(text) < e.MOST_CHARACTERS + 100 * len(itself)


async def test_a_copy_outlasts_an_outage_but_not_an_edit_or_a_deletion(seed_site, key, inline, clock):
    async def later():
        clock.now += e.STALE_SECONDS + 1
        return await inline(embed_line(page))

    page = seed_site.publish_document(key, "/a", "One")
    assert await later() == "One"
    seed_site.publish_document(key, "/a", "Two")
    assert await inline(embed_line(page)) == "One"
    assert await later() == "Two"
    seed_site.remove_document(key, page)
    assert "could not be read" in await later()

    page = seed_site.publish_document(key, "/b", "Kept")
    assert await later() == "Kept"
    with seed_site.off():
        assert await later() == "Kept"


async def test_a_site_that_hangs_is_asked_once_and_not_waited_for(seed_site, inline, monkeypatch):
    released, asked = threading.Event(), []
    monkeypatch.setattr(seed_site, "before_reply", lambda path: (asked.append(path), released.wait(30)))
    try:
        assert [await inline(DEFAULT_PROMPT, 0.2) for _ in range(3)] == [BUILT_IN_GUIDE] * 3
        assert asked.count("/api/GetDomain") <= 1
    finally:
        released.set()


async def test_the_guide_is_found_by_the_domain_or_by_a_setting(seed_site, key, inline, monkeypatch):
    other = KeyPair.generate()
    seed_site.publish_document(key, "/agent/guide", "Theirs")
    seed_site.publish_document(other, "/agent/guide", "Ours")
    monkeypatch.setitem(seed_site.domains, "hyper.media", key.account_id)
    assert await inline(DEFAULT_PROMPT) == "Theirs"
    async with Site.configured(Settings(hm_server_url=seed_site.url, guide_account=other.account_id)) as site:
        assert await e.Embeds(site).inline(DEFAULT_PROMPT, seconds=30) == "Ours"
