from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.pasted import clean_api_key, clean_base_url


@pytest.mark.parametrize(
    "pasted",
    [
        " {}\r\n",
        "\ufeff\u200b{}\u00a0\u2060",
        '"{}",',
        "“{}”",
        "`{}`",
        "Bearer {}",
        "'Authorization: bearer  {}'",
        "x-api-key: {}",
        'export OPENAI_API_KEY="{}"',
    ],
)
@pytest.mark.parametrize("key", ["sk-A_b.9", "AB_KEY==", "BearerOfNews"])
def test_a_key_is_freed_from_what_it_was_copied_with(pasted, key):
    assert clean_api_key(pasted.format(key)) == key


@pytest.mark.parametrize("pasted", ["secret\nmore", "secret•••", "secret" * 2000])
def test_a_damaged_key_is_refused_without_being_quoted(pasted):
    with pytest.raises(Malformed, match="API key") as caught:
        clean_api_key(pasted)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("pasted", "provider", "expected"),
    [
        (" \n", "custom", ""),
        (' "http://box:8080/v1/"\u200b\n', "custom", "http://box:8080/v1"),
        ("HTTPS://API.Example.com/Team/v1/chat/completions", "custom", "https://api.example.com/Team/v1"),
        ("<https://example.com/v1/models/#top>", "custom", "https://example.com/v1"),
        ("example.com:8443/v1", "custom", "https://example.com:8443/v1"),
        ("localhost:8080", "custom", "http://localhost:8080"),
        ("192.168.1.4:1234/v1", "custom", "http://192.168.1.4:1234/v1"),
        ("[::1]:8080/v1", "custom", "http://[::1]:8080/v1"),
        ("localhost：11434", "custom", "http://localhost:11434/v1"),
        ("box.local:11434/", "ollama", "http://box.local:11434/v1"),
        ("http://box/api/chat", "ollama", "http://box/v1"),
        ("https://example.com/ollama/V1", "ollama", "https://example.com/ollama/v1"),
    ],
)
def test_a_base_url_is_tidied(pasted, provider, expected):
    assert clean_base_url(pasted, provider) == expected


@pytest.mark.parametrize(
    "pasted",
    [
        "ftp://box",
        "http://",
        "my server",
        "http://box:port",
        "http://[",
        "http://a:secret@box",
        "box?k=secret",
    ],
)
def test_what_is_not_a_base_url_is_refused_without_being_quoted(pasted):
    with pytest.raises(Malformed, match="base URL") as caught:
        clean_base_url(pasted)
    assert "secret" not in str(caught.value)


PIECES = ["http://", "box", ".com", ":11434", "/", "/v1", "/api", "/models", "/chat/completions", " ", '"']


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["custom", "ollama"]))
def test_cleaning_again_changes_nothing(path, provider):
    """The dialog cleans a URL, and then the server does."""
    once = ""
    with suppress(Malformed):
        once = clean_base_url(f"box{path}", provider)
    assert clean_base_url(once, provider) == once
