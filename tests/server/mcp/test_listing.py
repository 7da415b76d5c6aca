import re

from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.server.mcp.listing import function_names

SERVERS = st.builds(str.__add__, st.sampled_from("a1"), st.text("a_-", max_size=31))
TOOLS = st.sets(st.text("a_-. é", max_size=70), max_size=8)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(SERVERS, TOOLS, max_size=4))
def test_names_are_valid_and_unique_and_outlast_their_neighbours(servers):
    named = {server: function_names(server, tools) for server, tools in servers.items()}
    names = [name for of_server in named.values() for name in of_server.values()]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch("[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in names)
    for server, of_server in named.items():
        assert all(function_names(server, [tool]) == {tool: name} for tool, name in of_server.items())


def test_a_tool_named_as_another_would_be_keeps_its_name():
    changed = function_names("wiki", ["a.b"])["a.b"]
    both = function_names("wiki", ["a.b", lookalike := changed.removeprefix("wiki__")])
    assert both[lookalike] == changed != both["a.b"]
