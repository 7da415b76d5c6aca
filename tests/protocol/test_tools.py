import pytest
from jsonschema import Draft202012Validator

from seed_agents.protocol.tools import GRANTS, TOOLS, grants_of


@pytest.mark.parametrize("name", TOOLS)
def test_every_contract_is_an_object_schema(name):
    Draft202012Validator.check_schema(schema := TOOLS[name].input)
    assert schema["type"] == "object"
    assert TOOLS[name].grant in (None, *GRANTS)


@pytest.mark.parametrize(
    ("stored", "granted"),
    [
        (None, GRANTS),
        ([], ()),
        (["execute_code", "search", "query"], ("execute", "search", "query")),
        (["write", "memory_publish_document", "ipfs_write", "attachment_to_ipfs"], ("publish",)),
        (["read", "web_read", "memory_write"], ()),
    ],
)
def test_stored_names_become_grants(stored, granted):
    assert grants_of(stored) == set(granted)
