"""The one registry of tools: for the model's descriptions, the server's checks, tool rows and forms."""

from seed_agents.protocol.tools.callables import EXECUTE, WEB_SEARCH
from seed_agents.protocol.tools.contract import Tool, ToolKind
from seed_agents.protocol.tools.grants import GRANTS, grants_of
from seed_agents.protocol.tools.seed import ATTRIBUTES, QUERY, SEARCH
from seed_agents.protocol.tools.verbs import CALL, READ, STATUS, WRITE
from seed_agents.protocol.tools.work import CONTINUE_SESSION, DELEGATE, PLAN, RETURN_RESULT

__all__ = ["GRANTS", "TOOLS", "Tool", "ToolKind", "grants_of"]

_VERBS = (READ, WRITE, CALL, STATUS, DELEGATE, PLAN, RETURN_RESULT, CONTINUE_SESSION)
TOOLS = {tool.name: tool for tool in (*_VERBS, SEARCH, QUERY, ATTRIBUTES, WEB_SEARCH, EXECUTE)}
