"""One request to a model, with the pictures and tools that this model turns out to accept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition
from pydantic_core import from_json, to_json

from seed_agents.protocol.tools import TOOLS, Tool
from seed_agents.server.models import Bill, Endpoint, ModelFailure, stream_reply
from seed_agents.server.tools.context import ToolContext
from seed_agents.server.tools.files import load_picture

MOST_PICTURES = 16
"""As many as one message can have. Older ones are named, and the model can read them again."""
MOST_PICTURE_BYTES = 12 * 1024 * 1024
LONGEST_STATED_LIMIT = 200
_UNSEEN = "this model cannot see it. Say so if it matters"

Pictures = dict[str, BinaryContent | str]
"""By address: each picture, or why it is not shown."""


def showing(parts: Sequence[ModelRequestPart], pictures: list[str]) -> ModelRequest:
    """A history holds only the addresses of pictures. They are loaded for each request."""
    return ModelRequest(parts, metadata={"pictures": pictures})


def pictures_of(message: ModelMessage) -> list[str]:
    return (message.metadata or {}).get("pictures", [])


@dataclass(frozen=True)
class Request:
    """No provider says reliably which models see, or which schemas it takes, and one refusal would end the
    chat for good. So a refused request is sent again without pictures, and then without foreign schemas.
    """

    context: ToolContext
    messages: list[ModelMessage]
    verbs: list[Tool]
    promoted: list[Tool]
    refused: set[tuple[str, ...]]
    """The base URL, model, and address or tool name of whatever had to be left out before."""

    async def stream(
        self,
        endpoint: Endpoint,
        model: str,
        *,
        reasoning_level: str | None,
        on_text: Callable[[str], object],
        on_reasoning: Callable[[str], object],
        bills: list[Bill],
    ) -> ModelResponse:
        began = False

        def relay(listener: Callable[[str], object]) -> Callable[[str], None]:
            def heard(delta: str) -> None:
                nonlocal began
                began = True
                listener(delta)

            return heard

        who = endpoint.base_url, model
        left_out = {entry[-1] for entry in self.refused if entry[:-1] == who}
        pictures = await self._load_pictures(left_out)
        shown = {address for address, picture in pictures.items() if not isinstance(picture, str)}
        foreign = {tool.name for tool in self.promoted} - TOOLS.keys() - left_out
        fallbacks = [extras for extras in (shown, foreign) if extras]
        while True:
            messages = _illustrated(self.messages, pictures, left_out)
            tools = [_definition(tool) for tool in self.verbs + self.promoted if tool.name not in left_out]
            try:
                reply = await stream_reply(
                    endpoint,
                    model,
                    messages,
                    tools,
                    reasoning_level,
                    relay(on_text),
                    relay(on_reasoning),
                    bills,
                )
            except ModelFailure as failure:
                # Local servers report a lack of sight as a fault of their own.
                if began or not fallbacks or (failure.retryable and "image" not in str(failure).lower()):
                    raise
                left_out |= fallbacks.pop(0)
            else:
                self.refused.update((*who, extra) for extra in left_out)
                return reply

    async def _load_pictures(self, left_out: set[str]) -> Pictures:
        newest_first = [address for each in self.messages for address in pictures_of(each)][::-1]
        pictures: Pictures = {}
        room = MOST_PICTURE_BYTES
        for address in [each for each in dict.fromkeys(newest_first) if each not in left_out][:MOST_PICTURES]:
            picture = await load_picture(self.context, address)
            if picture and (room := room - len(picture.data)) < 0:
                break
            pictures[address] = (
                BinaryContent(picture.data, media_type=picture.media_type)
                if picture
                else "it could not be opened as a picture"
            )
        return pictures


def _illustrated(messages: list[ModelMessage], pictures: Pictures, left_out: set[str]) -> list[ModelMessage]:
    """Each picture goes where it was last mentioned."""
    last_mention = {address: at for at, message in enumerate(messages) for address in pictures_of(message)}
    additions: dict[int, list[str | BinaryContent]] = {}
    for address, at in last_mention.items():
        picture = _UNSEEN if address in left_out else pictures.get(address, "read it to see it again")
        additions.setdefault(at, []).extend(
            [f"[{address} is not shown: {picture}.]"]
            if isinstance(picture, str)
            else [f"[{address}]", picture]
        )
    return [
        _extended(message, additions[at]) if at in additions and message.kind == "request" else message
        for at, message in enumerate(messages)
    ]


def _extended(message: ModelRequest, content: list[str | BinaryContent]) -> ModelRequest:
    parts = list(message.parts)
    if isinstance(said := parts[-1], UserPromptPart):
        parts, content = parts[:-1], [str(said.content), *content]
    # A provider without sight may refuse even text in a list.
    texts = [item for item in content if isinstance(item, str)]
    return ModelRequest([*parts, UserPromptPart("\n\n".join(texts) if texts == content else content)])


def _definition(tool: Tool) -> ToolDefinition:
    schema = _sendable_schema(to_json(tool.input))
    return ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=schema)


@lru_cache(256)
def _sendable_schema(schema: bytes) -> Any:
    return _for_grammars(from_json(schema))


def _for_grammars(schema: Any) -> Any:
    """For providers that hold the model to a schema.

    llama.cpp turns `maxLength` into as many rules of a grammar, and gives up on a large one. An object that
    lists no properties would be sent as closed, so that only `{}` fits it.
    """
    if isinstance(schema, list):
        return list(map(_for_grammars, schema))
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") == "object" and not schema.get("properties"):
        schema = {"additionalProperties": True} | schema
    return {
        key: _for_grammars(value)
        for key, value in schema.items()
        if not (key == "maxLength" and isinstance(value, int) and value > LONGEST_STATED_LIMIT)
    }
