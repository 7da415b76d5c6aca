import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.client import ServerAddress
from seed_agents.client.pasted import pasted_address
from seed_agents.protocol.errors import Malformed


@pytest.mark.parametrize(
    ("pasted", "url"),
    [
        ("\ufeff <Agents.Example.org/>\r\n", "https://agents.example.org"),
        ('"HTTPS://a.example:443/agents/"', "https://a.example"),
        ("localhost:3050/api/health", "http://localhost:3050"),
        ("[::1]:3050", "http://[::1]:3050"),
        ("192.168.1.5:3050/agents/api/health?x=1#top", "http://192.168.1.5:3050"),
        ("wss://a.example/agents/ws", "https://a.example"),
        ("http://a.example/team/api/message", "http://a.example/team"),
        ("a.example/hm/api/agents", "https://a.example/hm/api/agents"),
        ("a.example/hm/api/agents/health", "https://a.example/hm/api/agents"),
        ("site.example/hm/agents/server?url=https%3A%2F%2Fa.example", "https://a.example"),
        (
            "https://site.example/hm/agents/session/s?server=http://a.example:81&agent=g",
            "http://a.example:81",
        ),
        ("bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_an_address_is_found_in_what_people_paste(pasted, url):
    assert pasted_address(pasted).url == url


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ("", "not a server's address"),
        ("my server", "not a server's address"),
        ("a.example, b.example", "not a server's address"),
        ("hm://account/page", "not a server's address"),
        ("a.example:99999", "not a server's address"),
        ("https://me:secret@a.example", "password"),
        ("https://site.example/hm/agents", "names no server"),
        ("a" * 9000, "longer than"),
    ],
)
def test_anything_else_is_refused_with_its_cause(pasted, cause):
    with pytest.raises(Malformed, match=cause):
        pasted_address(pasted)


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(st.lists(st.sampled_from([*"a1.:/[]@%?#é_ ", "http://", "xn--", "/agents", "/api"]), max_size=10))
def test_any_text_gives_a_usable_address_or_a_refusal(pieces):
    try:
        address = pasted_address("".join(pieces))
    except Malformed:
        return
    assert ServerAddress.parse(address.url).is_local == address.is_local
