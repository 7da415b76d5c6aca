"""The command palette, with the commands that have no control on every page."""

from typing import Any, Literal

import reflex as rx
from reflex.style import set_color_mode

from seed_agents.accounts import paths
from seed_agents.state import routes
from seed_agents.state.home import HomeState
from seed_agents.state.long_lists import rows_var
from seed_agents.state.palette import PaletteState
from seed_agents.state.sidebar import SidebarState
from seed_agents_ui.account.menu import sign_out_form
from seed_agents_ui.commands import unseen_command
from seed_agents_ui.palette import palette

_THEMES: dict[Literal["light", "dark", "system"], str] = {"light": "sun", "dark": "moon", "system": "monitor"}


def site_palette() -> rx.Component:
    themes = (
        unseen_command(
            icon, f"{mode.title()} theme", "Preferences", "appearance mode", on_click=set_color_mode(mode)
        )
        for mode, icon in _THEMES.items()
    )
    sign_out = unseen_command("log-out", "Sign out", "Preferences", "log", type="submit")
    return _palette(
        unseen_command("server", "Agent servers", "Go to", href=routes.SETTINGS),
        unseen_command("cpu", "Model settings", "Go to", "models profiles", href=routes.MODELS),
        unseen_command("folder", "Project settings", "Go to", "projects", href=routes.PROJECT),
        unseen_command("radio-tower", "Gateway", "Go to", "channels", href=routes.GATEWAY),
        unseen_command("upload", "Import an agent", "Actions", "file", href=routes.IMPORT),
        *themes,
        sign_out_form(sign_out, action=paths.SIGN_OUT),
        agents=SidebarState.agents,
        chats=rows_var(SidebarState, "chats"),
    )


def panel_palette() -> rx.Component:
    new_chat = unseen_command("square-pen", "New chat", "Actions", href=routes.INDEX)
    search = unseen_command("text-search", "Search messages", "Go to", "find", href=routes.SEARCH)
    return _palette(new_chat, search, agents=HomeState.agents, chats=rows_var(HomeState, "sessions"))


def _palette(*commands: rx.Component, **known: Any) -> rx.Component:
    return palette(
        *commands,
        found=PaletteState.found,
        on_find=PaletteState.find,
        on_recipient=HomeState.choose_among_all,
        **known,
    )
