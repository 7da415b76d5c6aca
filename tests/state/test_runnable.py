import pytest

from seed_agents.protocol.health import Health
from seed_agents.protocol.records import AgentDefinition, ToolInfo
from seed_agents.state.runnable import callables


def tool(name, kind="builtin", **fields):
    given = {"enabled": True, "granted": True, "created_at": 0, "updated_at": 0} | fields
    return ToolInfo(name=name, kind=kind, description="Does it.", input={}, cid="", **given)


LISTED = [
    tool("count", "lambda", runtime="python"),
    tool("draw", "lambda", runtime="typescript"),
    tool("retired", "lambda", runtime="python", enabled=False),
    tool("wiki__find", "mcp"),
    tool("web_search"),
    tool("execute"),
    tool("search", granted=False),
]


@pytest.mark.parametrize(
    ("grants", "health", "expected"),
    [
        (None, {}, "execute web_search count draw wiki__find"),
        (None, {"codeExec": False}, "web_search wiki__find"),
        (None, {"codeExecRuntimes": ["python"]}, "execute web_search count wiki__find"),
        (["execute_code"], {"webTools": {"search": False}}, "execute count draw wiki__find"),
        (["web_search"], {}, "web_search wiki__find"),
    ],
)
def test_only_what_is_granted_and_can_run_is_offered(grants, health, expected):
    definition = AgentDefinition(name="A", model_provider="p", model="m", system_prompt="Hi", tools=grants)
    assert (
        list(callables(LISTED, definition, Health.from_wire({"status": "ok"} | health))) == expected.split()
    )
