import gzip
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.accounts import paths
from seed_agents.accounts.one_time import OneTime
from seed_agents.hypermedia.vault import read_answer
from seed_agents.protocol import cbor
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.signing import sign_map
from tests.web.conftest import Site

ADA, EVE = KeyPair(b"a" * 32), KeyPair(b"e" * 32)
PAGE = "/hm/agents/session/s1?server=http%3A%2F%2Fa&space=hm://z6Mk#event=e1"


@pytest.fixture
def site(tmp_path, vault):
    return Site(tmp_path / "data", vault_url=f" {vault.url.upper()}/vault/ ")


async def start(visitor, page=PAGE):
    return (await visitor.post(paths.VAULT, data={"page": page})).json()["url"]


async def come_back(visitor, url):
    """As a browser does from another site: with no Origin."""
    request = visitor.build_request("GET", url)
    del request.headers["origin"]
    return await visitor.send(request)


def packed(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def altered(url, change):
    url = httpx2.URL(url)
    answer = cbor.decode(gzip.decompress(urlsafe_b64decode(url.params["data"] + "==")))
    change(answer)
    return url.copy_set_param("data", packed(gzip.compress(cbor.encode(answer))))


def resigned(name, key, **fields):
    def change(answer):
        blob = sign_map(answer[name] | fields, key)
        answer |= {name: cbor.decode(blob), f"{name}Cid": Cid.of_blob(blob)}

    return change


def forged(name):
    def change(answer):
        answer[name]["ts"] += 1
        answer[f"{name}Cid"] = Cid.of_blob(cbor.encode(answer[name]))

    return change


async def test_it_signs_in_with_the_session_key_and_returns_to_the_page(site, visitor, vault):
    url = await start(visitor)
    reply = await come_back(visitor, vault.answer(url, ADA, " Ada\n\u202eLovelace "))

    assert (reply.status_code, reply.headers["location"]) == (303, PAGE)
    sign_in = await site.sign_in_of(visitor)
    assert (sign_in.account_id, sign_in.name) == (ADA.account_id, "Ada Lovelace")
    assert sign_in.signer.key.account_id == httpx2.URL(url).params["session_key"]
    stored = b"".join(path.read_bytes() for path in site.settings.data_dir.glob("accounts.sqlite*"))
    secrets = [httpx2.URL(url).params["state"], *visitor.cookies.values()]
    assert not any(secret in stored for secret in [sign_in.signer.key.seed, *map(str.encode, secrets)])


async def test_an_answer_works_once_and_only_in_the_browser_that_asked(site, visitor, vault):
    callback = vault.answer(await start(visitor), ADA)
    newcomer, rival = site.visitor(), site.visitor()
    await start(rival)
    for other in (newcomer, rival):
        assert (await come_back(other, callback)).status_code == 410
        assert await site.sign_in_of(other) is None
    assert (
        await come_back(visitor, httpx2.URL(callback).copy_set_param("state", "A" * 43))
    ).status_code == 410
    await visitor.head(callback)

    assert (await come_back(visitor, callback)).headers["location"] == PAGE
    await visitor.post(paths.SIGN_OUT)
    again = await come_back(visitor, callback)
    assert again.status_code == 410
    assert "Try again" in again.text
    assert await site.sign_in_of(visitor) is None


async def test_a_second_tab_does_not_spoil_the_first(site, visitor, vault):
    first, _ = await start(visitor), await start(visitor, "/hm/agents")
    assert (await come_back(visitor, vault.answer(first, ADA))).headers["location"] == PAGE


async def test_a_request_lapses(site, visitor, vault, monkeypatch):
    callback = vault.answer(await start(visitor), ADA)
    monkeypatch.setattr(OneTime, "_oldest_alive", lambda _: time.time())
    assert (await come_back(visitor, callback)).status_code == 410


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda answer: answer.pop("account"), "names no account"),
        (lambda answer: answer.update(account=EVE.principal), "capability was signed by another account"),
        (lambda answer: answer.pop("capability"), "holds no capability"),
        (lambda answer: answer["capability"].update(label="x"), "capability does not match its content id"),
        (lambda answer: answer.pop("profileCid"), "profile does not match its content id"),
        (forged("capability"), "signature is invalid"),
        (forged("profile"), "signature is invalid"),
        (resigned("capability", ADA, delegate=EVE.principal), "issued to a different key"),
        (resigned("capability", ADA, path="/notes"), "limited to a path"),
        (resigned("capability", ADA, type="Profile"), "not a capability"),
        (resigned("profile", EVE), "profile was signed by another account"),
        (resigned("profile", ADA, account=EVE.principal), "does not describe the account"),
    ],
)
async def test_a_wrong_answer_is_refused_and_uses_the_request_up(site, visitor, vault, change, reason):
    callback = vault.answer(await start(visitor, "/hm/agents/settings"), ADA)
    reply = await come_back(visitor, altered(callback, change))
    assert reply.status_code == 400
    assert reason in reply.text
    assert '<a href="/hm/agents/settings">Try again' in reply.text
    assert (await come_back(visitor, callback)).status_code == 410
    assert await site.sign_in_of(visitor) is None


async def test_a_profile_is_optional(site, visitor, vault):
    callback = vault.answer(await start(visitor), ADA)
    await come_back(visitor, altered(callback, lambda answer: answer.update(profile=None, profileCid=None)))
    assert (await site.sign_in_of(visitor)).name is None


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ("", "empty"),
        ("é!", "damaged"),
        (packed(b"not gzip"), "damaged"),
        (packed(gzip.compress(b"\xa0")[:-4]), "cut short"),
        (packed(gzip.compress(bytes(20 << 20))), "larger than 64 KiB"),
    ],
    ids=range(5),
)
def test_data_that_cannot_be_unpacked_is_named(data, reason):
    with pytest.raises(Malformed, match=reason):
        read_answer(data, EVE)


_values = st.none() | st.integers(0, 9) | st.binary(max_size=3) | st.just(ADA.principal)


@settings(derandomize=True, max_examples=100)
@given(
    st.dictionaries(
        st.sampled_from(["account", "capability", "capabilityCid", "profile"]),
        _values | st.dictionaries(st.sampled_from(["signer", "sig", "type"]), _values),
    )
)
def test_any_other_answer_is_malformed(answer):
    with pytest.raises(Malformed):
        read_answer(packed(gzip.compress(cbor.encode(answer))), EVE)


async def test_a_refusal_by_the_vault_is_shown_as_text(visitor, vault):
    assert "The request was declined" in (await come_back(visitor, vault.answer(await start(visitor)))).text
    callback = httpx2.URL(vault.answer(await start(visitor))).copy_set_param("error", "<b>locked</b>")
    assert "&lt;b&gt;locked" in (await come_back(visitor, callback)).text


@pytest.mark.parametrize("page", ["", "//a.example", "/\\a.example", "/\t/a.example", "https://a.example/"])
async def test_it_returns_only_to_this_site(visitor, vault, page):
    reply = await come_back(visitor, vault.answer(await start(visitor, page), ADA))
    assert reply.headers["location"] == "/hm/agents"


async def test_the_origin_must_be_ours_and_one_that_a_vault_takes(tmp_path, vault):
    site = Site(tmp_path, host="0.0.0.0", vault_url=vault.url)
    plain = site.visitor("http://agents.example")
    assert "plain HTTP" in (await plain.post(paths.VAULT)).text
    assert (await plain.post(paths.VAULT, headers={"origin": "https://other.example"})).status_code == 403

    secure = site.visitor("https://agents.example")
    reply = await come_back(secure, vault.answer(await start(secure), ADA))
    assert "Secure" in reply.headers["set-cookie"]
    assert all(cookie.secure for cookie in secure.cookies.jar)
