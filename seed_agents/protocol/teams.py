"""Projects, definitions, model profiles, teams and subagents. Only our server has them."""

import re
import unicodedata
from typing import Literal

from seed_agents.protocol.model import Timestamped, WireModel
from seed_agents.protocol.records import ModelChoice
from seed_agents.protocol.runs import RunStatus, RunUsage

DEFAULT_PROJECT = "default"
"""The id of the project that every account has. A session that names no project is in it."""
NO_TEAM = "none"
INHERIT = "inherit"
LONGEST_SLUG = 64

PROJECTS_CHANGED = "projects-changed"
ROSTER_CHANGED = "roster-changed"
SUBAGENTS_CHANGED = "subagents-changed"
"""Reasons of hints on the `account/` key. A hint about an agent or a provider may change a roster too."""

Source = Literal["project", "account", "global"] | str
ModelStep = Literal["override", "assignment", "definition", "session", "default", "fallback"] | str
SubagentState = Literal["queued", "running", "done", "error"] | str


def slug(text: str) -> str:
    """How a handle, a team's name and a profile's are spelt. Empty if the text has nothing usable."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.sub(r"[^a-z0-9._]+", "-", plain.lower()).lstrip("._-")[:LONGEST_SLUG].rstrip(".-")


def subagent_state(status: RunStatus) -> SubagentState:
    states = {"queued": "queued", "succeeded": "done", "failed": "error", "canceled": "error"}
    return states.get(status, "running")


class Project(WireModel):
    id: str
    name: str
    settings_path: str
    """Where its `settings.json` is. Relative to the server's data folder, unless it is registered."""
    registered: bool = False
    """The operator named its folder, so it cannot be renamed or deleted on the wire."""
    active_team: str | None = None
    problem: str | None = None
    """Why its settings cannot be read, with the file and line."""


class ResolvedModel(ModelChoice):
    step: ModelStep
    """The step of the model order that gave it."""
    source: Source | None = None
    """The settings that an assignment or a default came from."""
    profile: str | None = None


class Definition(WireModel):
    id: str
    """An agent's id, or a built-in role's name."""
    name: str
    """What teams, `delegate` and commands call it. Unique in the account."""
    title: str
    description: str = ""
    built_in: bool = False
    handle: str | None = None
    """Set for a named agent, and then also its `name`."""
    tools: list[str] = []
    read_only: bool = False
    max_rounds: int | None = None
    assignment: str | None = None
    """The model reference assigned to it. None is "inherit"."""
    model: ResolvedModel | None = None
    """What a spawn would run on. None if the account has no model to offer."""
    allowed: bool = True
    """False if the active team leaves it out."""


class Member(WireModel):
    name: str
    definition_id: str | None = None
    """None if no definition has that name any more."""
    stage: Literal["explore", "plan", "implement", "test", "verify", "review"] | str | None = None


class Team(WireModel):
    name: str
    source: Source
    members: list[Member]
    active: bool = False
    shadows: bool = False
    """It hides a global team of the same name."""


class ModelSettings(WireModel):
    """What one settings file says. A reference is a profile's name, `provider:model`, or a provider."""

    source: Source
    profiles: dict[str, ModelChoice] = {}
    default: str | None = None
    assignments: dict[str, str] = {}
    """A definition's name, to a reference."""


LONGEST_TASK = 1000
"""In a subagent's row."""


class Subagent(Timestamped):
    run_id: str
    root_run_id: str
    session_id: str
    agent_id: str
    parent_session_id: str | None = None
    project_id: str = DEFAULT_PROJECT
    name: str
    """Its definition's."""
    title: str
    task: str
    state: SubagentState
    reason: Literal["complete", "budget", "interrupted", "error"] | str | None = None
    last_line: str | None = None
    result: str | None = None
    """Its answer, or its error. Like `task`, a long one is cut; its session has the whole."""
    usage: RunUsage | None = None
    finished_at: int | None = None


class SubagentCursor(WireModel):
    created_before: int
    id_before: str
