"""What one script may use, and the failure that ends it."""

from typing import Any

from seed_agents.protocol.model import JsonMap
from seed_agents.server.sandbox.limits import MIB

SOURCE_BYTES = 256 * 1024
MEMORY_BYTES = 64 * MIB
STACK_BYTES = MIB
RESULT_BYTES = MIB
CPU_SECONDS_BETWEEN_AWAITS = 2
JOURNAL_ENTRIES = 5000
JOURNAL_BYTES = 8 * MIB
READ_CHARACTERS = 6_000_000
TOOLS_AT_ONCE = 8

JOURNAL_FULL = (
    f"The script's journal is full ({JOURNAL_ENTRIES:,} entries or {JOURNAL_BYTES // MIB} MiB). "
    "Keep large data in memory files, and have a long loop call ctx.continueAsNew(state)."
)


class ScriptFailure(Exception):
    """Ends the run. The script cannot catch it."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.error: JsonMap = {"code": code, "message": message, **details}
