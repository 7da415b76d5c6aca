"""What every wire model shares."""

from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import to_json

from seed_agents.protocol.errors import Malformed

JsonMap = dict[str, Any]


class WireModel(BaseModel):
    """snake_case in Python and camelCase on the wire. Fields from newer servers are kept and written back."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        extra="allow",
        defer_build=True,
        protected_namespaces=(),
    )

    clearable: ClassVar[frozenset[str]] = frozenset()
    """Fields for which an explicit None means "clear it". Everywhere else, None means absent."""

    @model_validator(mode="before")
    @classmethod
    def _read_null_as_absent(cls, data: Any) -> Any:
        if type(data) is dict and None in data.values() and not cls.clearable:
            return {name: value for name, value in data.items() if value is not None}
        return data

    @classmethod
    def from_wire(cls, data: Any) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise Malformed(f"Invalid {cls.__name__}: {describe(error)}") from None

    def to_wire(self) -> JsonMap:
        cleared = {to_camel(name): None for name in self.clearable & self.model_fields_set}
        return cleared | self.model_dump(by_alias=True, exclude_none=True)


class Timestamped(WireModel):
    created_at: int
    updated_at: int


def describe(error: ValidationError) -> str:
    """The first problem and where it is. The value stays out, as it may be a secret."""
    first = error.errors(include_input=False)[0]
    place = ".".join(str(step) for step in first["loc"])
    message = first["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message


def json_text(value: Any, indent: int | None = None) -> str:
    """Of any wire value, some of which JSON has no type for."""
    return to_json(value, indent=indent, bytes_mode="base64", fallback=str).decode()
