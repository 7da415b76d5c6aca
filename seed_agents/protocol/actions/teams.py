"""Projects, definitions, models and subagents: the `teams` extension. No `project_id` means the default."""

from typing import Literal

from seed_agents.protocol.actions.base import Action, Name, Reply
from seed_agents.protocol.records import ModelChoice
from seed_agents.protocol.teams import Definition, ModelSettings, Project, Subagent, SubagentCursor, Team

SettingsScope = Literal["project", "account"]


class ProjectReply(Reply):
    project: Project


class ProjectsReply(Reply):
    projects: list[Project]


class ProjectIdReply(Reply):
    project_id: str


class RosterReply(ProjectReply):
    """While `project.problem` is set, no team is listed and no definition is allowed."""

    definitions: list[Definition]
    teams: list[Team]
    """The project's own first."""
    models: list[ModelSettings]
    """The project's, the account's and the global ones, in that order."""


class DefinitionReply(Reply):
    definition: Definition


class SpawnedReply(Reply):
    run_id: str
    session_id: str
    agent_id: str


class RolesAgentReply(Reply):
    agent_id: str


class SubagentsReply(Reply):
    subagents: list[Subagent]
    next_cursor: SubagentCursor | None = None


class ListProjects(Action[ProjectsReply]):
    """The default project comes first."""


class CreateProject(Action[ProjectReply]):
    name: Name
    client_request_id: Name | None = None


class RenameProject(Action[ProjectReply]):
    project_id: Name
    name: Name


class DeleteProject(Action[ProjectIdReply]):
    """Its sessions move to the default project."""

    project_id: Name


class GetRoster(Action[RosterReply]):
    project_id: Name | None = None


class GenerateDefinition(Action[DefinitionReply]):
    """Has a model write an agent from a sentence. `DeleteAgent` deletes it."""

    holds_request = True
    purpose: str
    handle: Name | None = None
    project_id: Name | None = None


class SetAgentHandle(Action[DefinitionReply]):
    """Makes an agent a named one or, without `handle`, an ordinary one again."""

    agent_id: Name
    handle: Name | None = None


class SetModelProfile(Action[RosterReply]):
    """Without `choice`, deletes the profile."""

    name: Name
    choice: ModelChoice | None = None
    scope: SettingsScope = "project"
    project_id: Name | None = None


class AssignModel(Action[RosterReply]):
    """Without `definition`, sets the default. No `model`, or "inherit", clears the setting."""

    definition: Name | None = None
    model: Name | None = None
    scope: SettingsScope = "project"
    project_id: Name | None = None


class SpawnSubagent(Action[SpawnedReply]):
    """Answers as soon as the run has begun."""

    definition: Name | None = None
    """A name or an id. By default `executor`, or else the active team's first member."""
    task: str
    model: Name | None = None
    force: bool | None = None
    """Start it even though the same definition is already at work on the same task."""
    project_id: Name | None = None
    client_request_id: Name | None = None


class OpenRolesAgent(Action[RolesAgentReply]):
    """The agent whose tools and approvals a spawned role has. It is made if there is none yet."""

    project_id: Name | None = None


class ListSubagents(Action[SubagentsReply]):
    """Newest first, from every project unless one is named."""

    project_id: Name | None = None
    limit: int | None = None
    cursor: SubagentCursor | None = None
