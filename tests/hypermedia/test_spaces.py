import pytest

from seed_agents.hypermedia.records import Document
from seed_agents.hypermedia.spaces import Space, home_of
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.keys import KeyPair

ID = KeyPair(b"s" * 32).account_id


def space(**metadata):
    return Space.of(Document(account=ID, genesis="", metadata=metadata))


def test_agents_go_by_position_then_id_and_junk_is_skipped():
    listed = {"c": 10, "b": 2, "a": 2, "half": 0.5, "gone": None, "text": "0", "flag": True, "map": {}, "": 0}
    assert space(spaceAgents=listed).agent_ids == ("half", "a", "b", "c")


@pytest.mark.parametrize("junk", [None, 7, ["a"], True])
def test_keys_of_the_wrong_type_are_as_if_absent(junk):
    assert space(spaceAgents=junk, agentServerUrl=junk, name=junk) == Space(ID)


@pytest.mark.parametrize(
    "pasted",
    [
        ID,
        f" <hm://{ID}>\n",
        f"{ID}/notes",
        f"hm://{ID}/a/b?v=bafy#block",
        f"https://site.example/hm/{ID}/a/:comments",
    ],
)
def test_any_address_in_a_space_names_its_home(pasted):
    assert home_of(pasted) == HmId(ID)


@pytest.mark.parametrize("pasted", ["Pears.example", "hm://pears.example/a", "HTTPS://Pears.example/a?b#c"])
def test_a_domain_stands_for_its_space(pasted):
    assert home_of(pasted) == HmId("pears.example")


@pytest.mark.parametrize(
    "pasted", ["", "pears", ID[:-1], f"https://site.example/hm/{ID[:-1]}", "ftp://a.example"]
)
def test_anything_else_is_refused(pasted):
    with pytest.raises(Malformed, match="A space is named by"):
        home_of(pasted)
