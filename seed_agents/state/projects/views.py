"""A roster's records as the view models that components take."""

from uuid import uuid4

from seed_agents.protocol.records import ModelChoice
from seed_agents.protocol.signing import now_ms
from seed_agents.protocol.teams import LONGEST_TASK, Definition, ModelSettings, Subagent, Team
from seed_agents.state import routes
from seed_agents.state.projects.feeds import RosterFeed
from seed_agents.state.wording import counted, dotted
from seed_agents_ui.agents.avatar import agent_color
from seed_agents_ui.forms import Choice
from seed_agents_ui.teams.views import DefinitionView, MemberView, ModelChip, SubagentView, TeamView

_WHOSE = {"project": "this project’s", "account": "your account’s", "global": "the server’s"}
_STEPS = {
    "assignment": "By {whose} assignment",
    "definition": "Its own model",
    "default": "By {whose} default",
    "fallback": "Your newest agent’s model, as no default is set",
}
_WROTE_IT = "The model that wrote it, as no default is set"
_REASONS = {"budget": "It ran out of steps", "interrupted": "It was stopped"}
_LONGEST_LINE = 200


def describe_choice(choice: ModelChoice) -> str:
    return dotted(choice.provider, choice.model, choice.reasoning_level)


def model_chip(definition: Definition) -> ModelChip:
    if (model := definition.model) is None:
        return ModelChip()
    is_generated = model.step == "fallback" and not definition.built_in
    step = (_WROTE_IT if is_generated else _STEPS.get(model.step, model.step)).replace(
        "{whose}", _WHOSE.get(model.source or "", "the")
    )
    label = f"{model.profile} · {model.model}" if model.profile else model.model
    return ModelChip(label, describe_choice(model), step)


def settings_in(feed: RosterFeed, scope: str) -> ModelSettings:
    return next((each for each in feed.models if each.source == scope), ModelSettings(source=scope))


def model_choices(feed: RosterFeed) -> list[Choice]:
    """Profiles, then the models in use, then whatever else the settings name."""
    profiles = [name for settings in feed.models for name in settings.profiles]
    in_use = sorted({f"{each.model.provider}:{each.model.model}" for each in feed.definitions if each.model})
    named = [name for each in feed.models for name in (each.default, *each.assignments.values()) if name]
    return [Choice(name, name) for name in dict.fromkeys([*profiles, *in_use, *named]) if name != "inherit"]


def matching(definitions: list[Definition], query: str) -> list[Definition]:
    """The account's agents by name, then the built-in roles."""
    words = query.casefold().split()
    found = [
        each
        for each in definitions
        if all(word in f"{each.name} {each.title} {each.description}".casefold() for word in words)
    ]
    return sorted(found, key=lambda each: (each.built_in, "" if each.built_in else each.title.casefold()))


def definition_view(server_url: str, definition: Definition, settings: ModelSettings) -> DefinitionView:
    count, borrows = len(definition.tools), definition.built_in and not definition.read_only
    own = counted(count, "tool") if count else ""
    return DefinitionView(
        id=definition.id,
        name=definition.name,
        title=definition.title,
        description=definition.description,
        color=agent_color(definition.id),
        href="" if definition.built_in else routes.agent_url(server_url, definition.id),
        badge="built-in" if definition.built_in else f"@{definition.handle}" if definition.handle else "",
        reach="read-only" if definition.read_only else "inherits tools" if borrows else own,
        tools="Those of the agent that it works in" if borrows else ", ".join(definition.tools),
        assignment=settings.assignments.get(definition.name, ""),
        model=model_chip(definition),
    )


def subagent_view(server_url: str, subagent: Subagent, definition: Definition | None) -> SubagentView:
    result = subagent.result or ""
    tokens = subagent.usage and subagent.usage.total
    why = _REASONS.get(subagent.reason or "")
    return SubagentView(
        run_id=subagent.run_id,
        name=definition.title if definition else subagent.name,
        color=agent_color(definition.id if definition and definition.built_in else subagent.agent_id),
        task=subagent.task,
        title=subagent.title if subagent.parent_session_id else "",
        state=subagent.state,
        at=subagent.finished_at or subagent.created_at,
        href=routes.session_url(server_url, subagent.session_id, subagent.agent_id),
        line=(result or subagent.last_line or why or "")[:_LONGEST_LINE].translate(
            {ord(mark): None for mark in "*`#"}
        ),
        result=result,
        facts=dotted(why, f"{tokens:,} tokens" if tokens else ""),
    )


def refusal_view(definition: Definition | None, name: str, task: str, why: str) -> SubagentView:
    return SubagentView(
        run_id=f"refused-{uuid4()}",
        name=definition.title if definition else name[:_LONGEST_LINE],
        color=agent_color(name),
        task=task[:LONGEST_TASK],
        state="error",
        at=now_ms(),
        href="",
        line=why[:_LONGEST_LINE],
        result=why,
        facts="It was refused, so nothing ran",
    )


def team_view(team: Team, definitions: dict[str, Definition]) -> TeamView:
    members = [
        MemberView(member.name, member.stage or "", model_chip(found))
        if (found := definitions.get(member.definition_id or ""))
        else MemberView(member.name, is_missing=True)
        for member in team.members
    ]
    return TeamView(team.name, team.source, members, team.active, team.shadows, team.source == "project")
