"""A conversation, from a list of rows or from small numbered patches. Only the rows in view are drawn."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import reflex as rx
from reflex.event import passthrough_event_spec
from reflex_components_lucide.icon import LUCIDE_LIBRARY

from seed_agents_ui.browser import Styled, module, render_prop
from seed_agents_ui.rich_text import MARKED
from seed_agents_ui.rows import Row, transcript_row
from seed_agents_ui.shell import empty_state
from seed_agents_ui.tool_use import USUAL_ICONS, ToolViews


@dataclass(frozen=True)
class Growth:
    """Text to add to the end of a row."""

    key: str
    text: str = ""
    reasoning: str = ""


@dataclass(frozen=True)
class Found:
    event_id: str
    key: str
    """The row that shows it. Empty if the conversation has no such event."""


@dataclass(frozen=True)
class TranscriptPatch:
    conversation: str = ""
    """A transcript ignores the patches of any other."""
    seq: int = 0
    """One more than the patch before. A snapshot may have any number."""
    snapshot: bool = False
    """`rows`, in order, replaces everything."""
    rows: list[Row] = field(default_factory=list)
    """Rows to add, or to replace by key."""
    removed: list[str] = field(default_factory=list)
    growth: Growth | None = None
    has_earlier: bool = False
    activity: str = ""
    """What the agent is doing, shown below the rows."""
    found: Found | None = None
    """The answer to `on_find`, once its row has been sent."""


@rx.serializer
def _without_absent_parts(patch: TranscriptPatch) -> dict:
    """Each kind of row has a part of its own, for which the other kinds should not pay."""
    rows = [{name: value for name, value in vars(row).items() if value is not None} for row in patch.rows]
    return vars(patch) | {"rows": rows}


class _Transcript(Styled):
    library = module("transcript.tsx")
    lib_dependencies: list[str] = ["virtua@0.54.2", MARKED, LUCIDE_LIBRARY]
    tag = "Transcript"
    alias = "SeedTranscript"
    _stylesheet = "transcript.css"
    _base_class = "sa-transcript"

    conversation: rx.Var[str]
    rows: rx.Var[Sequence[Row]]
    activity: rx.Var[str]
    patch: rx.Var[TranscriptPatch]
    render_row: rx.Var[Any]
    redraw_on: rx.Var[Sequence[Any]]
    linked_event: rx.Var[str]
    on_find: rx.EventHandler[passthrough_event_spec(str)]
    on_earlier: rx.EventHandler[passthrough_event_spec(float)]
    on_resync: rx.EventHandler[passthrough_event_spec(float | None)]  # pyright: ignore[reportArgumentType]


def transcript(
    rows: rx.Var[Sequence[Row]] | Sequence[Row] | None = None,
    *,
    activity: rx.Var[str] | str | None = None,
    empty: rx.Component | None = None,
    tool_views: ToolViews | None = None,
    icons: Iterable[str] = USUAL_ICONS,
    render_row: Callable[[rx.Var[Row], rx.Var[bool]], rx.Component] | None = None,
    redraw_on: Sequence[Any] | None = None,
    conversation: rx.Var[str] | str = "",
    patch: rx.Var[TranscriptPatch] | TranscriptPatch | None = None,
    linked_event: rx.Var[str] | str | None = None,
    on_retry: Any = None,
    on_expand: Any = None,
    on_earlier: Any = None,
    on_resync: Any = None,
    on_find: Any = None,
    **props: Any,
) -> rx.Component:
    """Shows `rows`, with `activity` below them. It fills a flex column, or give it a height.

    Reflex sends a list whole whenever it changes, so feed a long conversation by `patch` instead. Then
    `on_earlier(before)` asks for the rows before that order. `on_resync(since)` asks for a snapshot from
    that order on, or of the last page when it is None, after a patch was missed. Messages that a `composer`
    of the same `conversation` is sending show at the end.

    `linked_event` is the id of an event to scroll to and mark. `on_find(id)` asks for its row, and asks again
    after each patch of earlier rows until one has `found`.

    `render_row(row, last)` replaces `transcript_row`, to which it can leave the kinds it does not draw.
    It runs again only when its row or a var in `redraw_on` changes, so a part that reads any other state
    belongs in an `rx.memo`.
    """
    if (rows is None) == (patch is None):
        raise TypeError("transcript() takes either `rows` or `patch`.")
    draw = render_row or partial(
        transcript_row, on_retry=on_retry, on_expand=on_expand, icons=icons, tool_views=tool_views
    )
    return _Transcript.create(
        empty or empty_state("message-circle", "No messages yet", "Write below to start the conversation."),
        rows=rows,
        activity=activity,
        conversation=conversation,
        patch=patch,
        redraw_on=redraw_on,
        linked_event=linked_event,
        render_row=render_prop(draw, row=Row, last=bool),
        on_earlier=on_earlier,
        on_resync=on_resync,
        on_find=on_find,
        **props,
    )
