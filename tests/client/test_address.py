import pytest

from seed_agents.client import Malformed, ServerAddress


@pytest.mark.parametrize(
    "pasted",
    [
        "https://a.example",
        " HTTPS://A.Example/\r\n",
        "https://a.example:443//",
        "https://a.example/agents/?x=1#y",
    ],
)
def test_spellings_of_one_server_are_equal(pasted):
    assert ServerAddress.parse(pasted) == ServerAddress("https://a.example")


@pytest.mark.parametrize(
    ("base", "message", "health", "socket"),
    [
        ("http://h:1", "http://h:1/api/message", "http://h:1/agents/api/health", "ws://h:1/agents/ws"),
        ("https://h/x/", "https://h/x/api/message", "https://h/x/agents/api/health", "wss://h/x/agents/ws"),
        (
            "https://h/hm/api/apps",
            "https://h/hm/api/apps/message",
            "https://h/hm/api/apps/health",
            "wss://h/hm/api/apps/ws",
        ),
    ],
)
def test_routes(base, message, health, socket):
    address = ServerAddress.parse(base)
    assert (address.message_url, address.health_url, address.socket_url) == (message, health, socket)


@pytest.mark.parametrize(
    "pasted", ["", "a.example", "ftp://a.example", "http://", "http://a:b@c", "http://a:port"]
)
def test_what_is_not_a_server_address_is_refused(pasted):
    with pytest.raises(Malformed, match="server's address"):
        ServerAddress.parse(pasted)


@pytest.mark.parametrize(
    ("url", "safe"),
    [
        ("http://localhost:3050", True),
        ("http://[::1]:3050", True),
        ("https://a.example", True),
        ("http://a.example", False),
        ("http://localhost.a.example", False),
    ],
)
def test_secrets_need_https_or_this_machine(url, safe):
    assert ServerAddress.parse(url).can_carry_secrets is safe
