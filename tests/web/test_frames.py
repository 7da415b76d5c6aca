"""Who may frame the panel, and signing in inside a frame."""

import time
from datetime import timedelta

import httpx2
import pytest
from pydantic import ValidationError

from seed_agents.accounts import guests, paths, sign_ins
from seed_agents.accounts.one_time import OneTime
from seed_agents.protocol.words import new_words
from seed_agents.settings import WebSettings
from seed_agents.web.edge import Edge
from seed_agents.web.guards import security_headers
from tests.web.conftest import Site, behind_the_edge

# Only over HTTPS does httpx2 send a Secure cookie back.
SITE, HOST, OTHER_HOST = "https://localhost:3000", "https://blog.example", "https://shop.example"


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "data", embed_origins=f"{HOST},{OTHER_HOST}")


@pytest.fixture
def frame(site):
    return site.visitor(SITE)


@pytest.fixture
async def popup(site):
    signed_in = site.visitor(SITE)
    (await signed_in.post(paths.WORDS, data={"words": new_words()})).raise_for_status()
    return signed_in


async def code_from(popup):
    return (await popup.post(paths.FRAME_CODE, data={"host": HOST})).json()["code"]


async def redeem(frame, code, host=HOST):
    return await frame.post(paths.FRAME, data={"host": host, "code": code})


async def arrive(site, address="203.0.113.1"):
    transport = httpx2.ASGITransport(site.app, client=(address, 1))
    async with httpx2.AsyncClient(transport=transport, base_url=SITE, headers={"origin": SITE}) as guest:
        return (await guest.post(paths.GUEST, data={"host": HOST})).status_code


def test_origins_are_read_as_people_type_them(monkeypatch):
    typed = (
        ' HTTPS://Blog.Example/ ,,"http://localhost:8000"\r\nhttps://blog.example:443 https://bücher.example'
    )
    monkeypatch.setenv("SEED_AGENTS_EMBED_ORIGINS", typed)
    assert WebSettings().embed_origins == (HOST, "http://localhost:8000", "https://xn--bcher-kva.example")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("*", "wildcard"),
        ("https://*.example.com", "wildcard"),
        ("example.com", "not an origin such as"),
        ("null", "not an origin such as"),
        ("ftp://example.com", "not an origin such as"),
        ("https://a.example;script-src", "not an origin such as"),
        ("https://Example.com/blog", "write https://example.com"),
        ("https://me:secret@example.com", "no user name or password"),
    ],
)
def test_what_is_not_an_origin_is_refused(typed, cause):
    with pytest.raises(ValidationError) as refusal:
        WebSettings(embed_origins=typed)
    assert cause in refusal.value.errors()[0]["msg"]


async def test_only_the_panel_may_be_framed(site, tmp_path):
    site.app = Edge(behind_the_edge, site.sign_ins, security_headers(tmp_path))

    async def ancestors(path):
        policy = (await site.visitor().get(path)).headers["content-security-policy"]
        return policy.partition("frame-ancestors ")[2]

    for page in ("", "/?agent=a", "/session/a-1", "/search?q=a"):
        assert await ancestors(f"/hm/agents/panel{page}") == f"'self' {HOST} {OTHER_HOST}"
    others = ("/hm/agents", "/hm/agents/panels", "/hm/agents/panel/x", "/hm/agents/panel/..%2Fsettings")
    for path in (*others, paths.CONSENT, paths.STATUS):
        assert await ancestors(path) == "'none'"


async def test_a_code_signs_one_frame_in_until_the_site_signs_out(site, popup, frame):
    code = await code_from(popup)
    assert (await redeem(frame, code, OTHER_HOST)).status_code == 410
    attributes = set((await redeem(frame, code)).headers["set-cookie"].split("; "))
    assert {"HttpOnly", "Secure", "SameSite=None", "Partitioned"} <= attributes
    assert (await site.sign_in_of(frame)).account_id == (await site.sign_in_of(popup)).account_id
    assert (await redeem(site.visitor(SITE), code)).status_code == 410
    assert (await frame.post(paths.FRAME_CODE, data={"host": OTHER_HOST})).status_code == 401

    unused = await code_from(popup)
    await popup.post(paths.SIGN_OUT)
    assert await site.sign_in_of(frame) is None
    assert (await redeem(frame, unused)).status_code == 410


async def test_signing_out_of_a_frame_leaves_the_site_signed_in(site, popup, frame):
    await redeem(frame, await code_from(popup))
    await frame.post(paths.SIGN_OUT)
    assert not frame.cookies
    assert await site.sign_in_of(popup)


async def test_a_code_expires(popup, frame, monkeypatch):
    code = await code_from(popup)
    monkeypatch.setattr(OneTime, "_oldest_alive", lambda _: time.time())
    assert (await redeem(frame, code)).status_code == 410


async def test_an_unlisted_host_gets_nothing_and_loses_what_it_had(site, popup, frame):
    await redeem(frame, await code_from(popup))
    site.settings.embed_origins = (OTHER_HOST,)
    assert await site.sign_in_of(frame) is None
    for path in (paths.FRAME_CODE, paths.FRAME, paths.GUEST):
        assert (await popup.post(path, data={"host": HOST})).status_code == 403


async def test_the_frames_cookie_counts_only_from_our_own_pages(popup, frame):
    await redeem(frame, await code_from(popup))
    assert (await frame.post(paths.SIGN_OUT, headers={"origin": HOST})).status_code == 403
    del frame.headers["origin"]
    for sender in ("same-origin", "same-site", "cross-site", "none", ""):
        status = await frame.get(paths.STATUS, headers={"sec-fetch-site": sender})
        assert status.json() == {"signedIn": sender == "same-origin"}


async def test_a_guest_is_one_new_account_that_expires(site, frame, monkeypatch):
    other = site.visitor(SITE)
    for each in (frame, other):
        await each.post(paths.GUEST, data={"host": HOST})
    guest = await site.sign_in_of(frame)
    assert guest.is_guest
    assert guest.account_id != (await site.sign_in_of(other)).account_id
    await frame.post(paths.GUEST, data={"host": HOST})
    assert await site.sign_in_of(frame) == guest
    monkeypatch.setattr(sign_ins, "GUEST_LIFETIME", timedelta(0))
    assert await site.sign_in_of(frame) is None


async def test_new_guests_are_limited(site, monkeypatch):
    monkeypatch.setattr(guests, "MOST_FROM_ONE_NETWORK", 2)
    site.settings.guests_per_hour = 3
    assert [await arrive(site, f"2001:db8::{n}") for n in (1, 2, 3)] == [204, 204, 429]
    assert [await arrive(site, f"203.0.113.{n}") for n in (1, 2)] == [204, 429]
    monkeypatch.setattr(guests, "WINDOW_SECONDS", 0)
    assert await arrive(site) == 204
    site.settings.guests_per_hour = 0
    assert await arrive(site) == 403
