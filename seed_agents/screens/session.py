"""One chat. Its page's `on_load` includes `SessionState.watch`."""

import reflex as rx
from reflex.vars import VarData

from seed_agents.state import routes
from seed_agents.state.session import SessionState, TranscriptState
from seed_agents_ui.composer import composer
from seed_agents_ui.forms import dialog, problem_note, quiet_button
from seed_agents_ui.session_page import loading, session_header, session_page, waiting_banner
from seed_agents_ui.shell import empty_state, page_header
from seed_agents_ui.transcript import transcript

_ROUTE_ID = rx.Var(
    "sa_params.session_id",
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


def session_screen() -> rx.Component:
    return session_page(
        rx.cond(_is_open, _header(), page_header()),
        rx.cond(_is_open, _transcript(), _in_place_of_transcript()),
        rx.cond(_stage == "reconnecting", waiting_banner(f"{SessionState.problem} Reconnecting…")),
        problem_note(rx.cond(_is_current, SessionState.notice, "")),
        rx.cond(_may_hold_text, _composer()),
    )


def _header() -> rx.Component:
    heading = SessionState.heading
    new_chat = rx.el.a(
        rx.icon("square-pen", size=16),
        href=heading.agent_href,
        aria_label="New chat",
        title="New chat",
        class_name="sa-icon-button",
    )
    return session_header(
        new_chat,
        _menu(),
        _delete_dialog(),
        agent_name=heading.agent_name,
        agent_href=heading.agent_href,
        title=heading.title,
        model=heading.model,
        on_rename=lambda title: SessionState.rename(title, SessionState.session),
    )


def _menu() -> rx.Component:
    trigger = rx.el.button(
        rx.icon("ellipsis", size=16), type="button", aria_label="Chat menu", class_name="sa-icon-button"
    )
    copy_url = rx.set_clipboard(rx.Var("location.href").to(str))
    delete = SessionState.ask_to_delete(True)
    return rx.menu.root(
        rx.menu.trigger(trigger),
        rx.menu.content(
            rx.menu.item(rx.icon("link", size=16), "Copy URL", on_select=copy_url),
            rx.menu.item(rx.icon("trash-2", size=16), "Delete", color_scheme="red", on_select=delete),
            align="end",
            variant="soft",
        ),
        modal=False,
    )


def _delete_dialog() -> rx.Component:
    keep = SessionState.ask_to_delete(False)
    delete = rx.button("Delete chat", color_scheme="red", on_click=SessionState.delete(SessionState.session))
    return dialog(
        "Delete this chat?",
        "Its messages are removed for good. The agent and its memory stay.",
        rx.flex(
            quiet_button("Cancel", on_click=keep), delete, justify="end", gap="12px", padding="4px 24px 20px"
        ),
        is_open=SessionState.asking_to_delete,
        on_close=keep,
        max_width="420px",
    )


def _transcript() -> rx.Component:
    return transcript(
        empty_state("message-circle", "No messages yet", "Write below to start the conversation."),
        conversation=_conversation,
        patch=TranscriptState.patch,
        on_earlier=SessionState.show_earlier,
        on_resync=SessionState.resync,
        on_expand=SessionState.expand,
        on_retry=SessionState.retry(SessionState.session),
    )


def _in_place_of_transcript() -> rx.Component:
    back = rx.button(rx.el.a("Go to your chats", href=routes.INDEX), variant="soft", as_child=True)
    problem = SessionState.problem
    return rx.fragment(
        rx.match(
            _stage,
            (
                "unreachable",
                empty_state("cloud-off", "Server unreachable", f"{problem} This page keeps trying."),
            ),
            (
                "missing",
                empty_state(
                    "search-x", "Chat not found", "It was deleted, or belongs to another account.", back
                ),
            ),
            ("refused", empty_state("circle-alert", "This chat cannot be opened", problem, back)),
            loading("Loading the chat"),
        )
    )


def _composer() -> rx.Component:
    return composer(
        conversation=_conversation,
        receipts=SessionState.receipts,
        busy=_is_open & SessionState.busy,
        on_send=lambda message: SessionState.send(message, SessionState.session),
        on_stop=SessionState.stop(SessionState.session),
        auto_focus=True,
    )
