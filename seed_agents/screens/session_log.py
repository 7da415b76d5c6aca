"""A chat's transcript, and the dialog in which its rows explain themselves."""

import reflex as rx

from seed_agents.screens.forks import editing, fork_commands, row_actions
from seed_agents.screens.runs import child_work, turn_timeline, work_row
from seed_agents.state.row_info import RowInfoState
from seed_agents.state.session import SessionState, TranscriptState
from seed_agents.state.transcript.tools import ICONS
from seed_agents_ui.browser import USES_LOCATION
from seed_agents_ui.conversation import transcript
from seed_agents_ui.forks import version_switcher
from seed_agents_ui.row_info import row_info_dialog
from seed_agents_ui.rows import Row, transcript_row

_LINKED_EVENT = rx.Var(
    '(new URLSearchParams(sa_location.hash.slice(1)).get("event")?.trim() ?? "")',
    _var_data=USES_LOCATION,
).to(str)


def session_log(conversation: rx.Var[str]) -> rx.Component:
    heading = SessionState.heading
    log = transcript(
        conversation=conversation,
        patch=TranscriptState.patch,
        linked_event=_LINKED_EVENT,
        on_earlier=SessionState.show_earlier,
        on_resync=SessionState.resync,
        on_find=SessionState.find,
        render_row=_draw,
        # These may be known only after the first rows, and a role can change.
        redraw_on=[heading.can_chat, heading.why_no_forks, heading.account_id],
    )
    is_open = RowInfoState.conversation == conversation
    return rx.fragment(
        log,
        editing(),
        fork_commands(),
        row_info_dialog(
            RowInfoState.info,
            turn_timeline(RowInfoState.info.timeline_key),
            is_open=is_open,
            on_close=RowInfoState.close,
        ),
    )


def _draw(row: rx.Var[Row], last: rx.Var[bool]) -> rx.Component:
    kind = row.to(Row).kind
    usual = transcript_row(
        row,
        last,
        can_retry=SessionState.heading.can_chat,
        on_retry=SessionState.retry(SessionState.session),
        on_expand=SessionState.expand,
        on_info=RowInfoState.show_event,
        account_id=SessionState.heading.account_id,
        icons=ICONS,
        child_work=child_work,
        actions=row_actions,
    )
    return rx.fragment(
        rx.match(kind, ("run", "handoff", work_row(row)), ("versions", version_switcher(row.to(Row))), usual)
    )
