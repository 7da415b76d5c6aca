"""The handlers that change something, by what becomes of a click on one when its connection is lost.

Messages, titles and prompts are not here, as their fields send them again themselves.
"""

from typing import Any

from reflex.utils.format import format_event_handler

from seed_agents.state.agent.collaborators import CollaboratorsState
from seed_agents.state.agent.memory import MemoryState
from seed_agents.state.agent.move import MoveState
from seed_agents.state.agent.prompt import PromptState
from seed_agents.state.agent.settings import SettingsState
from seed_agents.state.agent.tools.editor import ToolEditorState
from seed_agents.state.agent.tools.mcp_form import McpFormState
from seed_agents.state.agent.tools.tab import ToolsState
from seed_agents.state.agent.triggers.tab import TriggersState
from seed_agents.state.channels.form import BindingFormState
from seed_agents.state.channels.lists import ChannelsState
from seed_agents.state.create_agent import CreateAgentState
from seed_agents.state.forks import ForksState
from seed_agents.state.invites import InvitesState
from seed_agents.state.projects.choice import ProjectsState
from seed_agents.state.projects.definitions import DefinitionsState
from seed_agents.state.projects.models import ModelSettingsState
from seed_agents.state.projects.settings import ProjectSettingsState
from seed_agents.state.projects.subagents import SubagentsState
from seed_agents.state.projects.teams import TeamsState
from seed_agents.state.providers import ProvidersState
from seed_agents.state.runs.page import RunsState
from seed_agents.state.seed_node import SeedNodeState
from seed_agents.state.servers import ServersState
from seed_agents.state.session import SessionState
from seed_agents.state.session_settings import SessionSettingsState
from seed_agents.state.sign_in_list import SignInListState
from seed_agents.state.signing.accounts import AccountsState
from seed_agents.state.signing.authors import AuthorsState
from seed_agents.state.spaces.listing import ListingState
from seed_agents.state.wrench import WrenchState

REPEATED = {
    SessionState: "stop",
    RunsState: "cancel decide",
    ForksState: "fork regenerate resend",
    CreateAgentState: "create",
    SettingsState: "save",
    TriggersState: "save switch stop decide",
}
"""A second call changes nothing more, so the browser makes it. See `request_id` in `state.carrying`."""
REPORTED = {
    SessionState: "retry delete",
    SessionSettingsState: "choose_model choose_reasoning choose_thoroughness",
    RunsState: "signal",
    WrenchState: "run",
    SettingsState: "delete",
    MoveState: "move",
    PromptState: "save_again",
    TriggersState: "signal remove",
    MemoryState: "create_file fetch delete publish_to_ipfs",
    ToolsState: (
        "set_grant set_server set_asking set_asking_in_channels delete_tool remove_server refresh_server"
    ),
    ToolEditorState: "save",
    McpFormState: "save",
    CollaboratorsState: (
        "invite change_role remove set_public_read set_public_chat allow_visitors limit_visitors"
    ),
    InvitesState: "answer",
    AccountsState: "create delete",
    AuthorsState: "set_granted",
    ProvidersState: "save paste use_ollama remove",
    BindingFormState: "save",
    ChannelsState: "unbind delete_agent",
    ProjectsState: "pick_team",
    ProjectSettingsState: "create rename delete",
    DefinitionsState: "create spawn assign_model delete",
    ModelSettingsState: "assign_model save_profile delete_profile",
    TeamsState: "create use delete",
    SubagentsState: "cancel",
    ServersState: "add add_linked add_anyway remove make_default",
    SeedNodeState: "save",
    ListingState: "add withdraw",
    SignInListState: "end end_others",
}
"""The page says that the click was not confirmed."""


def followed_clicks() -> dict[str, bool]:
    """Whether each event may be repeated, by its name."""
    return dict.fromkeys(_events_in(REPEATED), True) | dict.fromkeys(_events_in(REPORTED), False)


def _events_in(table: dict[Any, str]) -> list[str]:
    return [format_event_handler(getattr(state, name)) for state in table for name in table[state].split()]
