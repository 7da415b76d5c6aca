"""The file that an agent is exported to. One that is read is untrusted."""

import re
from base64 import b64decode
from codecs import getincrementaldecoder
from collections import Counter
from json import detect_encoding
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from seed_agents.client.blueprint import Blueprint, without_local_names
from seed_agents.protocol import cbor
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.model import WireModel, describe
from seed_agents.protocol.pasted_json import parse_object

FORMAT, VERSION = "seed-agents/agent", 1
MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_MEMORY_BYTES = 40 * 1024 * 1024
"""In base64 it still fits in the file."""
MAX_MEMORY_FILES = 2000
MAX_TOOLS_OR_TRIGGERS = 500
MAX_VALUES = 500_000
TOO_LARGE = f"An agent's file can be at most {MAX_FILE_BYTES >> 20} MiB."
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


class StoredFile(WireModel):
    path: Annotated[str, Field(max_length=1024)]
    text: str | None = None
    base64: str | None = None

    @field_validator("path")
    @classmethod
    def _stays_inside(cls, path: str) -> str:
        if "\0" in path or {"", ".", ".."} & set(path.split("/")) or ".." in re.split(r"[/\\]", path):
            raise ValueError("must be a path inside memory, such as notes/plan.md")
        return path

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if (self.text is None) == (self.base64 is None):
            raise ValueError("needs either text or base64")
        self.content()
        return self

    def content(self) -> bytes:
        if self.text is not None:
            return self.text.encode()
        return b64decode("".join((self.base64 or "").split()), validate=True)


class LeftOut(WireModel):
    """What the original had, for whoever imports it to set up again."""

    signing_keys: int = 0
    mcp_servers: list[str] = []
    blanked_in: list[str] = []
    """The parts in which something looked like a credential."""


class AgentFile(Blueprint):
    left_out: LeftOut = Field(default_factory=LeftOut)
    memory: list[StoredFile] = []

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        if max(len(self.tools), len(self.triggers)) > MAX_TOOLS_OR_TRIGGERS:
            raise ValueError(f"it can have at most {MAX_TOOLS_OR_TRIGGERS} tools, and as many triggers")
        if len(self.memory) > MAX_MEMORY_FILES:
            raise ValueError(f"it can have at most {MAX_MEMORY_FILES:,} memory files")
        for names in ([each.path for each in self.memory], [each.name for each in self.tools]):
            if twice := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"“{twice[0][:100]}” is there twice")
        return self


def read_agent_file(data: bytes) -> AgentFile:
    """Raises `Malformed`. It blocks."""
    if len(data) > MAX_FILE_BYTES:
        raise Malformed(TOO_LARGE)
    try:
        # It leaves out half a character at the end, so that such a file is called cut short below.
        text = getincrementaldecoder(detect_encoding(data))().decode(data)
    except UnicodeDecodeError:
        raise Malformed("That file is not Unicode text. Save it as UTF-8.") from None
    frame, strings = _STRING.subn("", text, MAX_VALUES)
    if strings + sum(map(frame.count, ",[{\r\n")) >= MAX_VALUES or len(frame) > MAX_FILE_BYTES // 4:
        raise Malformed(f"An agent's file can hold at most {MAX_VALUES:,} values.")
    if frame.count("{") > frame.count("}") and not text.rstrip("`~ \t\r\n").endswith("}"):
        raise Malformed("The file is cut short. Download or copy it again.")
    fields = parse_object(text, "The file") or {}
    if fields.get("format") != FORMAT:
        raise Malformed("That is not an exported agent. Export one from its Settings tab.")
    if (version := fields.get("version")) not in (VERSION, str(VERSION)):
        is_newer = isinstance(version, int) and version > VERSION
        cause = (
            "A newer release wrote that file, so upgrade" if is_newer else "That file names no known version"
        )
        raise Malformed(f"{cause}. This release reads version {VERSION}.")
    try:
        # By way of CBOR, which refuses what could not be sent and mends lone surrogates.
        return tidied(AgentFile.model_validate(cbor.decode(cbor.encode(fields))))
    except ValidationError as error:
        raise Malformed(f"The file cannot be used: {describe(error)}.") from None


def tidied(file: AgentFile) -> AgentFile:
    """With only the fields that we know, so that none can carry a secret out or a surprise in."""
    definition = without_local_names(file.definition)
    description = (definition.metadata or {}).get("description")
    definition.metadata = {"description": description} if isinstance(description, str) else None
    triggers = [
        each.model_copy(update={"enabled": None, "open_to_strangers": None}) for each in file.triggers
    ]
    return _known(file.model_copy(update={"definition": definition, "triggers": triggers}))


def _known(value: Any) -> Any:
    if isinstance(value, list):
        return [_known(item) for item in value]
    # Rich text is kept whole: its other fields are content.
    if isinstance(value, BaseModel) and not isinstance(value, BlockNode):
        return value.model_construct(
            **{name: _known(getattr(value, name)) for name in type(value).model_fields}
        )
    return value
