import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.mcp import clean_header, clean_url, name_from, valid_name


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Team Wiki (staging)", "team-wiki-staging"),
        (" Café_Größe ", "cafe_grosse"),
        ("_my--wiki", "my-wiki"),
        ("my--wiki", "my--wiki"),
        ("회의록", ""),
    ],
)
def test_a_name_is_made_from_what_was_typed(typed, name):
    assert valid_name(typed) == name


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(max_size=60))
def test_any_name_comes_out_valid_and_then_stays(typed):
    name = valid_name(typed)
    assert re.fullmatch("([a-z0-9][a-z0-9_-]{0,31})?", name) and valid_name(name) == name


@pytest.mark.parametrize(
    ("pasted", "url", "name"),
    [
        ('\ufeff "HTTPS://MCP.Linear.app/sse", ', "https://mcp.linear.app/sse", "linear"),
        ("api.example.com/MCP/?key=A#top", "https://api.example.com/MCP/?key=A", "example"),
        ("localhost:8000/mcp", "http://localhost:8000/mcp", "local"),
        ("http://[::1]:8000", "http://[::1]:8000", "local"),
        ("wiki/mcp", "http://wiki/mcp", "wiki"),
    ],
)
def test_a_pasted_url_is_cleaned_and_suggests_a_name(pasted, url, name):
    assert (clean_url(pasted), name_from(url)) == (url, name)


@pytest.mark.parametrize(
    "pasted", ["", "npx -y wiki-server", "ws://wiki/mcp", "http://a:b@wiki", "wiki:port"]
)
def test_what_is_not_a_servers_url_is_refused(pasted):
    with pytest.raises(Malformed):
        clean_url(pasted)


@pytest.mark.parametrize(
    ("name", "pasted", "header"),
    [
        ("", " abc123\r\n", ("Authorization", "Bearer abc123")),
        ("authorization", "bearer  abc123", ("Authorization", "Bearer abc123")),
        ("", '"Authorization": "Bearer abc123",', ("Authorization", "Bearer abc123")),
        ("", "export WIKI_TOKEN=abc123", ("Authorization", "Bearer abc123")),
        ("", "Basic YTpi", ("Authorization", "Basic YTpi")),
        ("", "id:secret", ("Authorization", "Bearer id:secret")),
        ("", "X-API-Key: abc123", ("X-API-Key", "abc123")),
        (" X-API-Key: ", "abc123", ("X-API-Key", "abc123")),
        ("", "", ("Authorization", "")),
    ],
)
def test_credentials_work_as_they_are_pasted(name, pasted, header):
    assert clean_header(name, pasted) == header
