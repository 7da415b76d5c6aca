import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol import commands as c
from seed_agents.protocol.errors import Malformed

seeded = settings(derandomize=True, max_examples=150, deadline=None)


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("\ufeff /Agent\u00a0 LIST \r\n", c.Typed(c.AGENT_LIST)),
        ("/agent create checks my spelling", c.Typed(c.AGENT_CREATE, text="checks my spelling")),
        ('/agent create "Hi" is all it says', c.Typed(c.AGENT_CREATE, text='"Hi" is all it says')),
        ("/agent delete Soil  expert", c.Typed(c.AGENT_DELETE, ("Soil expert",))),
        (
            "/team create docs executor, “Soil expert” 'critic'",
            c.Typed(c.TEAM_CREATE, ("docs", "executor", "Soil expert", "critic")),
        ),
        ('/team "list the trees"', c.Typed(c.TEAM_RUN, text="list the trees")),
        ('/team "list"', c.Typed(c.TEAM_RUN, text="list")),
        ('/team "never closed', c.Typed(c.TEAM_RUN, text="never closed")),
        ('/team "say "hi" twice"', c.Typed(c.TEAM_RUN, text='say "hi" twice')),
        ('/team "my docs" "write it"', c.Typed(c.TEAM_RUN, ("my docs",), "write it")),
        ("/team docs ‘don’t stop’", c.Typed(c.TEAM_RUN, ("docs",), "don’t stop")),
        ('/team docs "a\n- b\n- c"', c.Typed(c.TEAM_RUN, ("docs",), "a\n- b\n- c")),
    ],
)
def test_commands_as_people_type_them(text, typed):
    assert c.parse(text) == typed


@pytest.mark.parametrize(
    "text", ["/etc/hosts is odd", "/teams list", "/agent/list", "see /team list", "/", ""]
)
def test_other_text_is_not_a_command(text):
    assert not c.is_command(text)


@pytest.mark.parametrize(
    ("text", "usage"),
    [
        ("/agent", c.AGENT_CREATE),
        ("/agent list all", c.AGENT_LIST),
        ('/agent create ""', c.AGENT_CREATE),
        ("/team lsit", c.TEAM_LIST),
        ("/team fix the login", c.TEAM_RUN),
        ('/team " "', c.TEAM_RUN),
        ("/team create docs", c.TEAM_CREATE),
        ("/team use", c.TEAM_USE),
    ],
)
def test_a_mistake_gets_the_usage(text, usage):
    with pytest.raises(Malformed) as caught:
        c.parse(text)
    assert usage.usage in str(caught.value)


names = st.text("aB.-梨1 ,", max_size=6).map("A{}z".format)
gaps = st.text(" \t\u00a0", min_size=1, max_size=3)


@seeded
@given(st.lists(names, min_size=2, max_size=5), gaps, st.sampled_from([str.upper, str.lower, str.title]))
def test_names_come_back_as_they_were_given(given_names, gap, case):
    text = gap + gap.join([case("/team"), case("create"), *map(c.typed_name, given_names)]) + gap
    assert c.parse(text) == c.Typed(c.TEAM_CREATE, tuple(given_names))


@seeded
@given(st.text(min_size=1).map(str.strip).filter(bool), st.sampled_from(['""', "“”", "„“", "‘’"]))
def test_a_quoted_task_is_kept_whole(task, quotes):
    assert c.parse(f"/team docs {quotes[0]}{task}{quotes[1]}") == c.Typed(c.TEAM_RUN, ("docs",), task)


@seeded
@given(st.lists(st.sampled_from(["/team", "/agent", "create", "use", "list", " ", "\n", '"', "’", ",", "x"])))
def test_any_text_is_a_whole_command_or_a_usage(pieces):
    try:
        typed = c.parse("/team " + "".join(pieces))
    except Malformed as usage:
        assert "`/team" in str(usage)
    else:
        assert all(typed.names) and bool(typed.text) == (typed.command is c.TEAM_RUN)
