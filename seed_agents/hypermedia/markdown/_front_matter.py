"""A document's metadata, as YAML above its markdown."""

import re
from typing import Any

import yaml

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.model import JsonMap

MAX_FRONT_MATTER = 64 * 1024
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(?:([^\n:]*:.*?)\r?\n)??---[ \t]*(?:\r?\n|\Z)", re.DOTALL)


class _Loader(yaml.SafeLoader):
    """Metadata has no dates or fractions, so `2024-05-01`, `1.10` and `No` are text."""

    yaml_implicit_resolvers = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        # A few lines of aliases can stand for gigabytes.
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("a value that starts with * needs quotes")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        for key, _ in node.value:
            key.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


for _tag, _pattern in {"null": "null|~|", "bool": "true|false", "int": "0|-?[1-9][0-9]{0,17}"}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def split_front_matter(text: str) -> tuple[JsonMap, str]:
    """The metadata and the markdown below it. Raises `Malformed` for YAML that cannot be read."""
    text = text.removeprefix("\ufeff")
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, text
    if len(source := found[1] or "{}") > MAX_FRONT_MATTER:
        raise Malformed(f"Front matter can hold {MAX_FRONT_MATTER // 1024} KiB.")
    try:
        metadata = yaml.load(source, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Malformed(f"The front matter is not valid YAML: {' '.join(str(error).split()):.300}") from None
    return (metadata, text[found.end() :].lstrip("\r\n")) if isinstance(metadata, dict) else ({}, text)
