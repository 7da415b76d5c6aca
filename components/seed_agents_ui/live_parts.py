"""Values that a page asks for while it shows them, and that stay current through small edits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from difflib import SequenceMatcher
from typing import Any

import reflex as rx
from reflex.event import passthrough_event_spec

from seed_agents_ui.browser import Scripted, module, render_prop

Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Edit:
    path: Path
    """The part's key, then field names and list indexes."""
    value: Any
    removes: int | None = None
    """If set, the items of `value` take the place of this many items of a list."""


@dataclass(frozen=True)
class PartsPatch:
    scope: str = ""
    """`live_parts` ignores the patches of any other."""
    seq: int = 0
    """One more than the patch before, unless `fresh`."""
    fresh: bool = False
    """The sender has forgotten what it sent and what is wanted."""
    edits: list[Edit] = field(default_factory=list)


def edits_between(old: Any, new: Any, path: Path) -> Iterator[Edit]:
    """Looks inside dataclasses, and inside lists, whose items must each have a `key`."""
    if old == new:
        return
    if is_dataclass(new) and type(old) is type(new):
        for name in (each.name for each in fields(new)):
            yield from edits_between(getattr(old, name), getattr(new, name), (*path, name))
    elif isinstance(old, list) and isinstance(new, list):
        matcher = SequenceMatcher(a=[x.key for x in old], b=[x.key for x in new], autojunk=False)
        for kind, old_start, old_end, start, end in matcher.get_opcodes():
            if kind != "equal":
                yield Edit((*path, start), new[start:end], removes=old_end - old_start)
                continue
            for index, item in enumerate(old[old_start:old_end], start):
                yield from edits_between(item, new[index], (*path, index))
    else:
        yield Edit(path, new)


class _LiveParts(Scripted):
    library = module("live_parts.tsx")
    tag = "LiveParts"

    scope: rx.Var[str]
    patch: rx.Var[PartsPatch]
    on_want: rx.EventHandler[passthrough_event_spec(list[str], bool)]


class _LivePart(Scripted):
    library = module("live_parts.tsx")
    tag = "LivePart"

    name: rx.Var[str]
    given: rx.Var[Any]
    draw: rx.Var[Any]


def live_parts(*children: rx.Component, scope: Any, patch: Any, on_want: Any) -> rx.Component:
    """Serves every `live_part` inside it.

    `on_want(keys, lost)` names the parts now shown. `lost` asks for a `fresh` patch after one was missed.
    """
    return _LiveParts.create(*children, scope=scope, patch=patch, on_want=on_want)


def live_part(
    key: Any, draw: Callable[[Any], rx.Component], kind: Any, *, given: Any = None, loading: Any = None
) -> rx.Component:
    """Draws a value of type `kind`, or nothing for None. Until it comes, `given` or `loading` stands in."""
    waiting = [] if loading is None else [loading]
    return _LivePart.create(*waiting, name=key, given=given, draw=render_prop(draw, part=kind))
