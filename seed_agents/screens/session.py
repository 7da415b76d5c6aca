"""One chat. Its page's `on_load` includes `SESSION_WATCHERS`."""

import reflex as rx
from reflex.vars import VarData

from seed_agents.screens import notices
from seed_agents.screens.composing import session_composer
from seed_agents.screens.runs import above_composer, with_runs
from seed_agents.screens.session_header import chat_header
from seed_agents.screens.session_log import session_log
from seed_agents.state.composing import ComposingState
from seed_agents.state.runs.page import RunsState
from seed_agents.state.session import SessionState
from seed_agents_ui.forms import problem_note
from seed_agents_ui.session_page import loading, session_page, waiting_banner
from seed_agents_ui.shell import empty_state, page_header

SESSION_WATCHERS = (SessionState.watch, ComposingState.watch, RunsState.watch)

_ROUTE_ID = rx.Var(
    "sa_params.sa_session",
    _var_data=VarData(hooks={"const sa_params = useParams();": None}, imports={"react-router": "useParams"}),
).to(str)

# The address changes a round trip before the state does, and the last chat must not show meanwhile.
_is_current = SessionState.session["id"] == _ROUTE_ID
_stage = rx.cond(_is_current, SessionState.stage, "loading")
_conversation = rx.cond(_is_current, SessionState.conversation, "").to(str)
_is_open = (_stage == "ready") | (_stage == "reconnecting")
# A chat that was deleted while it was open keeps its composer, so that what was typed can be copied out.
_may_hold_text = ((_stage != "missing") & (_stage != "refused")) | SessionState.heading.agent_name


def chat_title_or(default: str) -> rx.Var[str]:
    """For the page's `title`. A panel, which shares its page, leaves that alone."""
    return rx.cond(_is_open & SessionState.heading.title, SessionState.heading.title, default).to(str)


def session_screen(
    *, header: rx.Component | None = None, plain_header: rx.Component | None = None, with_wrench: bool = True
) -> rx.Component:
    """`plain_header` shows until the chat is open."""
    composer = session_composer(_conversation, busy=_is_open & SessionState.busy, with_wrench=with_wrench)
    page = session_page(
        rx.cond(_is_open, header or chat_header(), plain_header or page_header()),
        rx.cond(_is_open, session_log(_conversation), _in_place_of_transcript()),
        rx.cond(_is_open, above_composer()),
        rx.cond(_stage == "reconnecting", waiting_banner(f"{SessionState.problem} Reconnecting…")),
        problem_note(rx.cond(_is_current, SessionState.notice, "")),
        rx.cond(_may_hold_text, composer),
    )
    return with_runs(page, _ROUTE_ID)


def _in_place_of_transcript() -> rx.Component:
    back = notices.chats_link()
    problem = SessionState.problem
    return rx.fragment(
        rx.match(
            _stage,
            ("unreachable", notices.unreachable(problem)),
            (
                "missing",
                empty_state("search-x", "Chat not found", "It was deleted, or is not shared with you.", back),
            ),
            ("refused", empty_state("circle-alert", "This chat cannot be opened", problem, back)),
            loading("Loading the chat"),
        )
    )
