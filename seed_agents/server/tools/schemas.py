"""JSON Schemas that someone else wrote. A check fetches nothing and ends soon, but it does block."""

import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from pydantic_core import SchemaError, SchemaValidator, core_schema
from referencing import Registry
from referencing.jsonschema import DRAFT202012

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.model import JsonMap

LARGEST_BYTES = 64 * 1024
DEEPEST = 32
CPU_SECONDS = 3
MOST_PROBLEMS = 10
LONGEST_PROBLEM = 300

Keyword = Callable[[Any, Any, Any, Any], Iterator[ValidationError] | None]

# jsonschema handles these with `re`, or with walks of its own, which no deadline here could interrupt.
_REFUSED = ("patternProperties", "$dynamicRef", "unevaluatedProperties", "unevaluatedItems")
# These would switch to one of jsonschema's own validators, or change what "#" means.
_IGNORED = ("$schema", "$id")


class _OutOfTime(Exception):
    pass


def check_schema(schema: JsonMap) -> None:
    """Raises `Malformed`, with a clause that says what is wrong with it."""
    deadline = time.thread_time() + CPU_SECONDS
    prepared = _prepared(schema)
    if len(cbor.encode(schema)) > LARGEST_BYTES:
        raise Malformed(f"it is larger than {LARGEST_BYTES // 1024} KiB.")
    meta = Draft202012Validator(Draft202012Validator.META_SCHEMA)
    if error := best_match(meta.iter_errors(schema)):
        raise Malformed(f"{_described(error)}.")
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(prepared))
    for keyword, value in _entries(schema):
        if time.thread_time() > deadline:
            raise Malformed("its patterns take too long to compile.")
        if keyword == "pattern":
            _matcher(value)
        elif keyword == "$ref":
            try:
                resolver.lookup(value)
            except Exception:  # A pointer into the wrong kind of value fails in many ways.
                raise Malformed(f"the $ref “{value[:100]}” points at nothing.") from None


def problems(schema: JsonMap, value: Any) -> list[str]:
    """What is wrong with `value`, each as "path: reason". An unusable schema counts as a problem."""
    deadline = time.thread_time() + CPU_SECONDS

    def timed(keyword: Keyword) -> Keyword:
        def check(*arguments: Any) -> Iterator[ValidationError] | None:
            if time.thread_time() > deadline:
                raise _OutOfTime
            return keyword(*arguments)

        return check

    checker = validators.extend(Draft202012Validator, {name: timed(k) for name, k in _KEYWORDS.items()})
    try:
        errors = checker(_prepared(schema), registry=Registry()).iter_errors(value)
        return [_described(best_match([error])) for error in islice(errors, MOST_PROBLEMS)]
    except (_OutOfTime, RecursionError):
        return ["$: checking this against the schema takes too long. Simplify the schema."]
    except Exception as error:  # A $ref can lead to any part of the document, schema or not.
        return [f"$: the schema cannot be used: {str(error)[:LONGEST_PROBLEM]}"]


def _prepared(node: Any, depth: int = 0) -> Any:
    if node is None or isinstance(node, str | int | float):
        return node
    if not isinstance(node, dict | list):
        raise Malformed("it holds a value that JSON does not have.")
    if depth > DEEPEST:
        raise Malformed(f"it is nested more than {DEEPEST} levels deep.")
    if isinstance(node, list):
        return [_prepared(item, depth + 1) for item in node]
    if refused := next((keyword for keyword in _REFUSED if keyword in node), None):
        raise Malformed(f"{refused} is not supported.")
    if isinstance(target := node.get("$ref"), str) and not target.startswith("#"):
        raise Malformed("a $ref must point inside the schema, as “#/$defs/name” does.")
    kept = {key: item for key, item in node.items() if not (key in _IGNORED and isinstance(item, str))}
    return {key: _prepared(item, depth + 1) for key, item in kept.items()}


def _entries(schema: Any) -> Iterator[tuple[str, str]]:
    """The keywords with text values, in a valid schema and in those within it."""
    if isinstance(schema, dict):
        yield from ((key, value) for key, value in schema.items() if isinstance(value, str))
        for inner in DRAFT202012.subresources_of(schema):
            yield from _entries(inner)


def _described(error: ValidationError) -> str:
    # The message quotes the value first and gives the reason last.
    return f"{error.json_path[:LONGEST_PROBLEM]}: {error.message[-LONGEST_PROBLEM:]}"


@lru_cache(16)
def _matcher(pattern: str) -> SchemaValidator:
    """Rust's engine, which takes time in proportion to the text."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))
    except SchemaError:
        raise Malformed(
            f"the pattern “{pattern[:100]}” is invalid, too large, or uses look-around or back-references."
        ) from None


def _pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _matcher(pattern).isinstance_python(value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _unique_items(_validator: Any, wanted: bool, value: Any, _schema: Any) -> Iterator[ValidationError]:
    """jsonschema compares every pair."""
    if wanted and isinstance(value, list) and len(set(map(cbor.encode, value))) < len(value):
        yield ValidationError("the items are not all different")


_KEYWORDS: dict[str, Keyword] = {
    **Draft202012Validator.VALIDATORS,
    "pattern": _pattern,
    "uniqueItems": _unique_items,
}
