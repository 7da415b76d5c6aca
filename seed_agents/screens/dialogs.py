"""The dialogs that any page can open, and what keeps them open across a reconnection."""

import reflex as rx

from seed_agents.accounts import paths
from seed_agents.hypermedia.guide import DEFAULT_PROMPT
from seed_agents.screens.clicks import followed_clicks
from seed_agents.state import routes
from seed_agents.state.carrying import ConnectionState
from seed_agents.state.create_agent import CreateAgentState
from seed_agents.state.identity import Identity
from seed_agents.state.provider_views import KINDS
from seed_agents.state.providers import ProvidersState
from seed_agents.state.session import SessionState
from seed_agents.state.signing.accounts import AccountsState
from seed_agents_ui.account import AccountProfiles
from seed_agents_ui.agents.dialog import create_agent_dialog
from seed_agents_ui.identities import AccountsEvents, accounts_dialog
from seed_agents_ui.providers import provider_offer, providers_dialog
from seed_agents_ui.reconnection import Carrier


def dialogs() -> rx.Component:
    # A tab's state outlives a reload, but a dialog should not.
    closing = [
        CreateAgentState.close,
        ProvidersState.close,
        AccountsState.close,
        SessionState.ask_to_delete(False),
    ]
    carrier = Carrier.create(
        stay=ConnectionState.stay,
        catching_up=ConnectionState.catching_up,
        status_url=paths.STATUS,
        clicks=followed_clicks(),
        settled=ConnectionState.settled,
    )
    return rx.fragment(carrier, _create_agent(), _providers(), _accounts(), on_mount=closing)


def ollama_offer() -> rx.Component:
    button = rx.button("Use Ollama", on_click=ProvidersState.use_ollama)
    offer = provider_offer("ollama", "Ollama is running on this computer", ProvidersState.ollama, button)
    return rx.cond(ProvidersState.ollama, offer)


def _providers() -> rx.Component:
    return providers_dialog(
        ProvidersState.providers,
        description="Keys are stored encrypted, and never shown again.",
        is_open=ProvidersState.is_open,
        kinds=list(KINDS.values()),
        form=ProvidersState.form,
        server=ProvidersState.server,
        sign_in=ProvidersState.login,
        problem=ProvidersState.problem,
        offer=ollama_offer(),
        on_choose=ProvidersState.choose,
        on_edit=ProvidersState.edit,
        on_remove=ProvidersState.remove,
        on_save=ProvidersState.save,
        on_sign_in=ProvidersState.sign_in,
        on_paste=ProvidersState.paste,
        on_back=ProvidersState.back,
        on_close=ProvidersState.close,
    )


def _accounts() -> rx.Component:
    events = AccountsEvents(
        on_page=AccountsState.show,
        on_edit=AccountsState.edit,
        on_delete=AccountsState.delete,
        on_create=AccountsState.create,
        on_posted=AccountsState.posted,
        on_close=AccountsState.close,
    )
    return accounts_dialog(
        AccountsState.view, events, problem=AccountsState.problem, saving=AccountsState.saving
    )


def _create_agent() -> rx.Component:
    dialog = create_agent_dialog(
        is_open=CreateAgentState.is_open,
        servers=CreateAgentState.servers,
        server=CreateAgentState.server_url,
        picker=CreateAgentState.picker,
        prompt=DEFAULT_PROMPT,
        site=CreateAgentState.site,
        notice=CreateAgentState.notice,
        saving=CreateAgentState.saving,
        problem=CreateAgentState.problem,
        draft_key=f"{Identity.account_id} new agent",
        import_href=routes.IMPORT,
        on_server=CreateAgentState.choose_server,
        on_provider=CreateAgentState.choose_provider,
        on_model=CreateAgentState.choose_model,
        on_add_provider=ProvidersState.open_to_add(CreateAgentState.server_url, ""),
        on_create=CreateAgentState.create,
        on_close=CreateAgentState.close,
    )
    return AccountProfiles.create(dialog, server=CreateAgentState.server_url)
