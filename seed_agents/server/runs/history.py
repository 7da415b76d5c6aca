"""A session's log in the form that models take. Import it after `models.warm_up`, or it is slow to load."""

from cachetools import LRUCache
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition
from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import TOOLS
from seed_agents.server.live.hub import frame_text
from seed_agents.server.runs.prompt import user_text
from seed_agents.server.store import events
from seed_agents.server.store.database import Database, Transaction

CACHED_BYTES = 16 * 1024 * 1024
LONGEST_RESULT = 32_000

TOOL_DEFINITIONS = [
    ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.input)
    for tool in TOOLS.values()
]


class History:
    """Grows with the log: each event is read and decoded once."""

    def __init__(self, session_id: str) -> None:
        self.stored_bytes = 1024
        self._session_id = session_id
        self._last_seq = 0
        self._turns: dict[int, list[ModelMessage]] = {}

    def catch_up(self, tx: Transaction) -> None:
        for seq, turn, record, provider_form in events.for_model(tx, self._session_id, self._last_seq):
            messages = self._turns.setdefault(turn, [])
            if provider_form:
                messages += ModelMessagesTypeAdapter.validate_json(provider_form)
            else:
                _add(messages, cbor.decode(record)["event"])
            self._last_seq = seq
            self.stored_bytes += len(provider_form or record)

    def through(self, last_turn: int) -> list[ModelMessage]:
        return [message for turn in sorted(self._turns) if turn <= last_turn for message in self._turns[turn]]


_recent: LRUCache[str, History] = LRUCache(CACHED_BYTES, lambda each: min(each.stored_bytes, CACHED_BYTES))


async def messages_for(db: Database, run: Row, system_prompt: str) -> list[ModelMessage]:
    # Out of the cache while a thread works on it, so that the turn after a Stop cannot share it.
    history = _recent.pop(run.session_id, None) or History(run.session_id)
    await db.read(history.catch_up)
    _recent[run.session_id] = history
    return [ModelRequest([SystemPromptPart(system_prompt)]), *history.through(run.turn)]


def single_question(instructions: str, question: str) -> list[ModelMessage]:
    return [ModelRequest([SystemPromptPart(instructions), UserPromptPart(question)])]


def provider_form(response: ModelResponse) -> bytes:
    return ModelMessagesTypeAdapter.dump_json([response])


def _add(messages: list[ModelMessage], event: JsonMap) -> None:
    """Tool calls need no case here: they are part of the provider's form of their reply."""
    match event:
        case {"type": "message", "role": "user"}:
            part = UserPromptPart(user_text(event))
        case {"type": "tool_result"}:
            part = ToolReturnPart(event["name"], _result_text(event), event["toolCallId"])
        case {"type": "message", "content": str(interrupted)} if interrupted.strip():
            messages.append(ModelResponse([TextPart(interrupted)]))
            return
        case _:
            return
    # Some providers want all of a reply's results in one message.
    if messages and isinstance(last := messages[-1], ModelRequest):
        messages[-1] = ModelRequest([*last.parts, part])
    else:
        messages.append(ModelRequest([part]))


def _result_text(result: JsonMap) -> str:
    text = f"Error: {result['error']}" if "error" in result else frame_text(result["output"])
    if len(text) <= LONGEST_RESULT:
        return text
    return f"{text[:LONGEST_RESULT]}\n[{len(text) - LONGEST_RESULT} more characters were left out.]"
