"""Which tools a person can run in a session, and what came of running one."""

from dataclasses import dataclass
from typing import Any

from seed_agents.protocol.actions import InvokedToolReply, InvokeSessionTool
from seed_agents.protocol.health import Health
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.records import AgentDefinition, ToolInfo
from seed_agents.protocol.tools import TOOLS, grants_of
from seed_agents.state.agent.tools.grants import lacks_runtime
from seed_agents_ui.wrench import RunnableTool, Setback

_MAX_MESSAGE = 400


@dataclass(frozen=True)
class Runnable:
    tool: RunnableTool
    schema: JsonMap


VERBS = {
    name: Runnable(RunnableTool(name, TOOLS[name].label, summary), TOOLS[name].input)
    for name, summary in (
        ("read", "Open a memory file, a web page or another address."),
        ("write", "Save a file to the agent’s memory."),
    )
}


def callables(listed: list[ToolInfo], definition: AgentDefinition, health: Health) -> dict[str, Runnable]:
    """Built-in tools first. Each schema is the server's own, which may differ from the registry's."""
    can_execute = health.code_exec is not False and "execute" in grants_of(definition.tools)
    can_search = not health.web_tools or health.web_tools.search is not False

    def can_run(tool: ToolInfo) -> bool:
        if tool.kind == "lambda" or tool.name == "execute":
            return can_execute and not (tool.runtime and lacks_runtime(health, tool.runtime))
        return can_search or tool.name != "web_search"

    return {
        tool.name: Runnable(_describe(tool), tool.input)
        for tool in sorted(listed, key=lambda tool: (tool.kind != "builtin", tool.name))
        if tool.enabled and tool.granted and tool.name not in VERBS and can_run(tool)
    }


def invocation(session_id: str, name: str, values: Any) -> InvokeSessionTool:
    match name, values:
        case ("read" | "write") as verb, {"address": str(address)}:
            return InvokeSessionTool(
                session_id=session_id, verb=verb, input=values | {"address": address.strip()}
            )
    return InvokeSessionTool(session_id=session_id, verb="call", input={"tool": name, "input": values})


def setback_of(reply: InvokedToolReply) -> Setback | None:
    """To a server, input that misses the contract is no error: the result is the contract."""
    row = f"#event={reply.result_event_id}"
    if reply.error is not None:
        return Setback(reply.error[:_MAX_MESSAGE] or "The tool failed.", row_href=row)
    match reply.output:
        case {"contract": _, "validationErrors": list(problems)}:
            found = [str(each)[:_MAX_MESSAGE] for each in problems[:20]]
            return Setback("Nothing ran: this does not fit the tool’s contract.", found, row)
    return None


def _describe(tool: ToolInfo) -> RunnableTool:
    known = TOOLS.get(tool.name) if tool.kind == "builtin" else None
    summary = (known and known.summary) or tool.summary or tool.description.partition("\n")[0]
    return RunnableTool(tool.name, known.label if known else tool.name, summary[:_MAX_MESSAGE])
