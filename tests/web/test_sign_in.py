import asyncio
import json
from datetime import timedelta

import pytest

from seed_agents.accounts import local, local_account, local_sign_in_path, paths
from seed_agents.protocol.envelope import open_envelope, seal
from seed_agents.protocol.keyfile import write_key_file
from seed_agents.protocol.words import key_from_words, recovery_file
from tests.support.recovery import ACCOUNT_ID, WORDS

KEY_FILE = write_key_file(key_from_words(WORDS))


async def test_the_link_signs_one_browser_in_to_the_local_account(site, visitor):
    link = local_sign_in_path(site.settings)
    await site.visitor().head(link)
    response = await visitor.get(link)
    assert (response.status_code, response.headers["location"]) == (303, "/hm/agents")
    sign_in = await site.sign_in_of(visitor)
    assert sign_in.account_id == local_account(site.settings).key.account_id

    assert (await visitor.get(link)).status_code == 303
    assert await site.sign_in_of(visitor) == sign_in
    other = site.visitor()
    refused = await other.get(link)
    assert refused.status_code == 410
    assert "seed-agents link" in refused.text
    assert not other.cookies


async def test_browsers_racing_for_a_link_get_one_sign_in(site):
    link = local_sign_in_path(site.settings)
    responses = await asyncio.gather(*(site.visitor().get(link) for _ in range(6)))
    assert sorted(response.status_code for response in responses) == [303, 410, 410, 410, 410, 410]


async def test_a_new_link_is_used_up_by_a_browser_that_is_already_in(site, visitor):
    await visitor.get(local_sign_in_path(site.settings))
    sign_in = await site.sign_in_of(visitor)
    link = local_sign_in_path(site.settings)
    await visitor.get(link)
    assert await site.sign_in_of(visitor) == sign_in
    assert (await site.visitor().get(link)).status_code == 410


async def test_the_link_asks_before_replacing_another_account(site, visitor):
    named = json.dumps(json.loads(KEY_FILE) | {"profile": {"name": "<b>Team</b>"}})
    await visitor.post(paths.KEY_FILE, files={"file": named.encode()})
    link = local_sign_in_path(site.settings)
    assert "signed in as &lt;b&gt;Team" in (await visitor.get(link)).text
    assert (await site.sign_in_of(visitor)).account_id == ACCOUNT_ID
    await visitor.get(f"{link}&switch=1")
    assert (await site.sign_in_of(visitor)).name == "Local account"


async def test_old_and_made_up_links_do_nothing(site, visitor, monkeypatch):
    link = local_sign_in_path(site.settings)
    for wrong in (paths.LINK, link[:-1], f"{paths.LINK}?code=%ff%00é"):
        assert (await visitor.get(wrong)).status_code == 410
    monkeypatch.setattr(local, "LINK_LIFETIME", timedelta(0))
    assert (await visitor.get(link)).status_code == 410


async def test_the_link_is_not_honoured_beyond_loopback(public_site):
    response = await public_site.visitor().get(local_sign_in_path(public_site.settings))
    assert response.status_code == 410
    assert "set-cookie" not in response.headers


async def test_words_give_a_delegated_key_that_signs_for_the_account(site, visitor):
    response = await visitor.post(paths.WORDS, data={"words": WORDS})
    assert response.headers["cache-control"] == "no-store"
    assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    assert "Secure" not in response.headers["set-cookie"].split("; ")
    envelope = open_envelope(seal({"_": "ListAgents"}, (await site.sign_in_of(visitor)).signer))
    assert envelope.account_id == ACCOUNT_ID != envelope.signer_id


async def test_the_cookie_is_secure_over_https(public_site):
    response = await public_site.visitor("https://agents.example").post(paths.WORDS, data={"words": WORDS})
    assert "Secure" in response.headers["set-cookie"].split("; ")


async def test_a_new_account_is_recovered_from_its_file(site, visitor):
    recovery = (await visitor.post(paths.NEW_WORDS)).json()
    assert not visitor.cookies
    await visitor.post(paths.WORDS, data={"words": recovery["words"]})
    pasted, uploaded = site.visitor(), site.visitor()
    await pasted.post(paths.WORDS, data={"words": recovery["fileText"]})
    await uploaded.post(paths.KEY_FILE, files={"file": recovery["fileText"].encode("utf-16")})
    (account_id,) = {(await site.sign_in_of(each)).account_id for each in (visitor, pasted, uploaded)}
    assert account_id in recovery["fileText"]
    assert (await visitor.post(paths.NEW_WORDS)).json()["words"] != recovery["words"]


@pytest.mark.parametrize(
    ("path", "request_body", "cause"),
    [
        (paths.WORDS, {}, "this has 0"),
        (paths.WORDS, {"data": {"words": KEY_FILE}}, "under Key file"),
        (paths.KEY_FILE, {"files": {"file": b""}}, "neither a key nor"),
        (paths.KEY_FILE, {"files": {"file": b"\x89PNG\r\n\x1a\n\xff\x00"}}, "neither a key nor"),
        (paths.KEY_FILE, {"files": {"file": KEY_FILE[:40].encode()}}, "not a usable key file"),
        (
            paths.KEY_FILE,
            {"files": {"file": recovery_file(WORDS, ACCOUNT_ID).encode()}, "data": {"password": "x"}},
            "have no password",
        ),
    ],
)
async def test_a_refusal_names_its_cause_and_keeps_the_sign_in(site, visitor, path, request_body, cause):
    await visitor.post(paths.WORDS, data={"words": WORDS})
    response = await visitor.post(path, **request_body)
    assert response.status_code == 400
    assert cause in response.text
    assert await site.sign_in_of(visitor)


async def test_a_large_file_is_refused(visitor):
    assert (await visitor.post(paths.KEY_FILE, files={"file": bytes(70_000)})).status_code == 413


@pytest.mark.parametrize("path", [paths.SIGN_OUT, paths.WORDS])
async def test_signing_out_or_in_again_makes_the_old_cookie_useless(site, visitor, path):
    other_browser, copy = site.visitor(), site.visitor()
    for each in (visitor, other_browser):
        await each.post(paths.WORDS, data={"words": WORDS})
    copy.cookies.update(visitor.cookies)
    assert (await copy.get(paths.STATUS)).json() == {"signedIn": True}
    await visitor.post(path, data={"words": WORDS})
    assert (await copy.get(paths.STATUS)).json() == {"signedIn": False}
    assert len(visitor.cookies) == (path == paths.WORDS)
    assert await site.sign_in_of(other_browser)
