"""What every tool is given, and how one fails."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import Row

if TYPE_CHECKING:
    from seed_agents.server.server import Server


class ToolError(Exception):
    """Becomes the call's result, so it should tell the model what to do differently."""


@dataclass(frozen=True)
class ToolContext:
    server: "Server"
    run: Row
