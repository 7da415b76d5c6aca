"""An action is a model whose class name is its name on the wire, and whose type argument is its reply."""

from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import AfterValidator

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.model import JsonMap, WireModel

MAX_NAME_BYTES = 256


def trimmed_name(text: str) -> str:
    text = text.lstrip("\ufeff").strip()
    if not text:
        raise ValueError("must not be blank")
    if len(text.encode(errors="replace")) > MAX_NAME_BYTES:
        raise ValueError(f"must be at most {MAX_NAME_BYTES} bytes")
    return text


Name = Annotated[str, AfterValidator(trimmed_name)]
"""A name, title or id."""


class Reply(WireModel):
    pass


ReplyT = TypeVar("ReplyT", bound=Reply)
ACTIONS: dict[str, type["Action[Any]"]] = {}


class Action(WireModel, Generic[ReplyT]):
    reply_type: ClassVar[type[Any]]
    reply_name: ClassVar[str]
    """The reply's `_`: the action's name plus `Response`, unless the class says otherwise."""
    holds_request: ClassVar[bool] = False
    """The server answers only when the work is over, which may take hours."""
    holds_secret: ClassVar[bool] = False
    """It must not cross a network unencrypted."""
    may_return_whole_file: ClassVar[bool] = False
    """Its reply may be far larger than any other, as not every server can send a part of a file."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if arguments := cls.__pydantic_generic_metadata__["args"]:
            cls.reply_type = arguments[0]
        else:
            ACTIONS[cls.__name__] = cls
            cls.reply_name = vars(cls).get("reply_name", f"{cls.__name__}Response")

    def to_wire(self) -> JsonMap:
        return {**super().to_wire(), "_": type(self).__name__}

    def read_reply(self, data: Any) -> ReplyT:
        return self.reply_type.from_wire(_untagged(data) if isinstance(data, dict) else data)


def parse_action(data: JsonMap) -> Action[Any]:
    if (action := ACTIONS.get(data["_"])) is None:
        raise Malformed(f"Unsupported action: {data['_'][:MAX_NAME_BYTES]}")
    return action.from_wire(_untagged(data))


def _untagged(data: JsonMap) -> JsonMap:
    return {name: value for name, value in data.items() if name != "_"}
