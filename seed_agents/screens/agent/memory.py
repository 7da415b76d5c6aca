"""The Memory tab."""

import reflex as rx

from seed_agents.state.agent.memory import MemoryState
from seed_agents.state.agent.page import AgentState
from seed_agents.state.identity import Identity
from seed_agents_ui.browser import url_encoded
from seed_agents_ui.memory import memory_browser


def _open(path: rx.Var[str]) -> rx.event.EventSpec:
    file = rx.cond(path, f"&file={url_encoded(path)}", "")
    return rx.redirect(f"{AgentState.agent.href}&tab=memory{file}")


def memory_tab() -> rx.Component:
    ref = AgentState.ref
    return memory_browser(
        MemoryState.tree,
        MemoryState.file,
        place=f"{Identity.account_id} {MemoryState.upload_url}",
        outcome=MemoryState.outcome,
        upload_url=MemoryState.upload_url,
        read_only=~AgentState.access.can_write,
        on_view=lambda view: MemoryState.look(view.to(dict), ref),
        on_open=_open,
        on_create=lambda path: MemoryState.create_file(path, ref),
        on_fetch=lambda url, path: MemoryState.fetch(url, path, ref),
        on_delete=lambda path: MemoryState.delete(path, ref),
        on_publish=lambda path: MemoryState.publish_to_ipfs(path, ref),
    )
