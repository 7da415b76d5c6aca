"""What has been worked out from a message is kept on it, so that a turn does not redo a long chat's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelMessage
    from pydantic_ai.models import Model


def memo_on(message: ModelMessage, name: str, model: Model) -> list[Any]:
    """A list to fill. It is emptied if the message has changed, as one does when a call's result arrives."""
    version = [model, *[getattr(part, "content", None) for part in message.parts]]
    kept = vars(message).get(name)
    if kept is None or kept[0] != version:
        kept = vars(message)[name] = (version, [])
    return kept[1]
