"""The one registry of tools: for the model's descriptions, the server's checks, tool rows and forms."""

from seed_agents.protocol.tools.callables import EXECUTE, SEARCH, WEB_SEARCH
from seed_agents.protocol.tools.contract import Tool, ToolKind
from seed_agents.protocol.tools.grants import GRANTS, grants_of
from seed_agents.protocol.tools.verbs import CALL, READ, STATUS, WRITE

__all__ = ["GRANTS", "TOOLS", "Tool", "ToolKind", "grants_of"]

TOOLS = {tool.name: tool for tool in (READ, WRITE, CALL, STATUS, SEARCH, WEB_SEARCH, EXECUTE)}
