import pytest

from seed_agents.protocol.health import Health, WebTools
from seed_agents.protocol.records import ToolInfo
from seed_agents.state.agent.tools.grants import caveats, custom_caveat, with_grant


@pytest.mark.parametrize(
    ("stored", "grant", "on", "saved"),
    [
        (None, "search", True, None),
        (None, "execute", False, ["search", "web_search", "publish", "query", "attributes"]),
        (["write", "ipfs_write", "query"], "publish", False, ["query"]),
        (["execute_code", "execute", "telepathy"], "search", True, ["execute", "telepathy", "search"]),
        (["search", "query"], "search", False, []),
        (None, "search", False, ["web_search", "execute", "publish"]),
    ],
)
def test_a_switch_changes_only_its_own_grant(stored, grant, on, saved):
    assert with_grant(stored, grant, on) == saved


def test_what_health_leaves_out_stays_available():
    assert not any(caveat.chip for caveat in caveats(Health(status="ok")).values())


def test_an_unavailable_tool_comes_with_its_cure():
    health = Health(
        status="ok",
        web_tools=WebTools(search=False),
        code_exec=False,
        code_exec_reason="/dev/kvm is not accessible",
        code_exec_reason_code="kvm-forbidden",
    )
    found = caveats(health)
    assert "SEED_AGENTS_SEARXNG_URL" in found["web_search"].help
    assert found["execute"].help.startswith(
        "/dev/kvm is not accessible. Add the server's user to the kvm group"
    )


def test_a_missing_runtime_limits_code_and_rules_out_its_tools():
    health = Health(status="ok", code_exec=True, code_exec_runtimes=["python"], code_exec_reason="No Deno.")
    assert caveats(health)["execute"].chip == "Limited"
    tools = [ToolInfo.model_construct(runtime=runtime) for runtime in ("python", "typescript")]
    assert [custom_caveat(tool, health, None).chip for tool in tools] == ["", "Unavailable"]
