"""The foot of a session's page. The page's `on_load` includes `ComposingState.watch`."""

from typing import Any

import reflex as rx

from seed_agents.state import file_urls
from seed_agents.state.completion import CompletionState
from seed_agents.state.composing import ComposingState
from seed_agents.state.session import SessionState
from seed_agents.state.wrench import WrenchState
from seed_agents_ui.browser import url_encoded
from seed_agents_ui.composing import composer, in_place_of_composer
from seed_agents_ui.wrench import wrench_button, wrench_palette

_session_id = ComposingState.place.session_id
_is_known = (_session_id != "") & (_session_id == SessionState.session["id"])


def new_chat_upload_url(server_url: Any, agent_id: Any, project_id: Any = "") -> str:
    query = (
        f"server={url_encoded(server_url)}&agent={url_encoded(agent_id)}&project={url_encoded(project_id)}"
    )
    return f"{file_urls.ATTACHMENT}?{query}"


def completion_props(conversation: Any, server_url: Any, *place: Any) -> dict[str, Any]:
    """`place` is the ids of an agent, a session and a project."""
    return {
        "completions": rx.cond(CompletionState.offered_in == conversation, CompletionState.offers, []),
        "on_slash": CompletionState.read(conversation, server_url, *place),
    }


def session_composer(conversation: rx.Var[str], *, busy: Any, with_wrench: bool = True) -> rx.Component:
    """`conversation` is empty until the state describes the session in the address."""
    ready = (conversation != "") & _is_known
    is_open = ready & (WrenchState.open_in == _session_id)
    button = wrench_button(
        is_open=is_open,
        disabled_because=rx.cond(ready, ComposingState.no_tools_because, "The chat is loading."),
        on_click=WrenchState.toggle,
    )
    field = composer(
        *([button] if with_wrench else []),
        conversation=conversation,
        receipts=SessionState.receipts,
        upload_url=rx.cond(ready, ComposingState.upload_url, "").to(str),
        busy=busy,
        on_send=lambda message: SessionState.send(message, SessionState.session),
        on_stop=SessionState.stop(SessionState.session),
        auto_focus=True,
        **completion_props(conversation, SessionState.session["server"], "", SessionState.session["id"], ""),
    )
    driven = in_place_of_composer(
        "The parent chat is running this one.", link="Open the parent", href=ComposingState.parent_href
    )
    palette = [rx.cond(is_open, _palette())] if with_wrench else []
    read_only = in_place_of_composer(
        "You can read this chat, but not write in it.",
        link="Members",
        href=f"{SessionState.heading.agent_href}&tab=collaborators",
    )
    writable = rx.cond(ready & (ComposingState.parent_href != ""), driven, rx.fragment(*palette, field))
    return rx.cond((conversation != "") & ~SessionState.heading.can_chat, read_only, writable)


def _palette() -> rx.Component:
    return wrench_palette(
        tools=WrenchState.tools,
        form=WrenchState.form,
        setback=WrenchState.setback,
        loading=WrenchState.loading,
        running=WrenchState.running_in == _session_id,
        disabled_because=ComposingState.no_tools_because,
        on_choose=WrenchState.choose,
        on_run=WrenchState.run,
        on_close=WrenchState.close,
    )
