"""The model and thoroughness of one session, where they may differ from its agent's."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any

import reflex as rx
from pydantic import TypeAdapter

from seed_agents.client import Refusal
from seed_agents.protocol.actions import ListModelProviders, ListProviderModels, UpdateSession
from seed_agents.protocol.providers import reasoning_levels
from seed_agents.protocol.records import AgentInfo, ModelChoice, SessionInfo
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import PROBLEMS, explain, publish
from seed_agents.state.transcript.feed import SessionFeed
from seed_agents.state.transcript.tabs import tabs
from seed_agents.state.wording import dotted
from seed_agents_ui.forms import Choice
from seed_agents_ui.session_badges import Badge, Setting

_THOROUGHNESS = {
    "quick": "Up to 4 children a run, 1 level deep.",
    "normal": "Up to 10 children a run, 3 levels deep.",
    "deep": "Up to 16 children a run, 5 levels deep.",
}
_READ_ONLY = "Only the agent’s owner and writers can change this."
_ONLY_LISTS = "Nothing changes until you choose a model."
_TOO_OLD = "This server is too old to set thoroughness. Its limits are fixed."
_PROVIDER_AND_MODEL = TypeAdapter(tuple[str, str])


@dataclass(frozen=True)
class Settings:
    model_badge: Badge = field(default_factory=Badge)
    thoroughness_badge: Badge = field(default_factory=Badge)
    thoroughness: Setting = field(default_factory=Setting)


def settings_of(feed: SessionFeed) -> Settings:
    session, agent = feed.session, _agent_of(feed)
    if not (session and agent):
        return Settings()
    model = _model_of(session, agent)
    usual = agent.definition.thoroughness or "normal"
    level = session.thoroughness or usual
    too_old = feed.protocol == 1
    obstacle = _TOO_OLD if too_old else "" if agent.can_write else _READ_ONLY
    options = [
        Choice("", f"Agent’s default ({usual})"),
        *(Choice(name, name.title()) for name in _THOROUGHNESS),
    ]
    hint = f"How much work it may hand on. {_THOROUGHNESS.get(level, '')}"
    return Settings(
        Badge(dotted(model.model, model.reasoning_level), bool(session.model_override)),
        Badge(level.title(), level != usual),
        Setting(session.thoroughness or "", options, obstacle or hint, locked=bool(obstacle)),
    )


@carries("provider", "model", "reasoning")
class SessionSettingsState(rx.State):
    provider: rx.Field[Setting] = rx.field(default_factory=Setting)
    """Whose models are listed. One at a time, since each list is a request to a vendor."""
    model: rx.Field[Setting] = rx.field(default_factory=Setting)
    reasoning: rx.Field[Setting] = rx.field(default_factory=Setting)
    problem: rx.Field[str] = rx.field("")

    @rx.event(background=True, supersedes=True)
    async def list_models(self, is_open: bool, provider: str) -> None:
        """A blank `provider` is the one that the chat runs on."""

        async def show(feed: SessionFeed, session: SessionInfo, agent: AgentInfo) -> None:
            offered = [
                _usual_model(agent),
                _model_of(session, agent),
                *(agent.definition.enabled_models or []),
            ]
            await publish(self, model=_model_setting(session, agent, offered))
            known = await _provider_types(feed, agent)
            await self._show_reasoning(feed, agent, known)
            if agent.can_write:
                wanted = provider or _model_of(session, agent).provider
                name = wanted if wanted in known else agent.definition.model_provider
                choices = [Choice(each, each) for each in known] if len(known) > 1 else []
                await publish(self, provider=Setting(name, choices, _ONLY_LISTS))
                listed = await feed.client.send(ListProviderModels(provider=name, agent_id=agent.id))
                offered += [ModelChoice(provider=name, model=each.id) for each in listed.models]
                await publish(self, model=_model_setting(feed.session or session, agent, offered))

        if is_open:
            await self._attempt("The provider’s other models could not be listed.", show)
        else:
            await publish(self, provider=Setting(), model=Setting(), reasoning=Setting(), problem="")

    @rx.event(background=True)
    async def choose_model(self, value: str) -> None:
        async def save(feed: SessionFeed, session: SessionInfo, agent: AgentInfo) -> None:
            choice, known = None, await _provider_types(feed, agent)
            if value:
                provider, model = _PROVIDER_AND_MODEL.validate_json(value)
                choice = ModelChoice(provider=provider, model=model)
                if (level := _model_of(session, agent).reasoning_level) in _levels(known, choice):
                    choice.reasoning_level = level
            await self._override(feed, agent, choice, known)

        await self._attempt("The model was not changed.", save)

    @rx.event(background=True)
    async def choose_reasoning(self, level: str) -> None:
        async def save(feed: SessionFeed, session: SessionInfo, agent: AgentInfo) -> None:
            choice = _model_of(session, agent).model_copy(update={"reasoning_level": level or None})
            await self._override(feed, agent, choice, await _provider_types(feed, agent))

        await self._attempt("The reasoning level was not changed.", save)

    @rx.event(background=True)
    async def choose_thoroughness(self, level: str) -> None:
        async def save(feed: SessionFeed, *_: object) -> None:
            await _update(feed, "thoroughness", level or None)

        await self._attempt("Thoroughness was not changed.", save)

    async def _override(
        self, feed: SessionFeed, agent: AgentInfo, choice: ModelChoice | None, known: dict[str, str]
    ) -> None:
        await _update(feed, "model_override", choice)
        async with self:
            self.model = replace(self.model, value=_value(choice) if choice else "")
        await self._show_reasoning(feed, agent, known)

    async def _show_reasoning(self, feed: SessionFeed, agent: AgentInfo, known: dict[str, str]) -> None:
        if feed.session:
            model = _model_of(feed.session, agent)
            levels = [Choice(level, level.title()) for level in _levels(known, model)]
            options = [Choice("", "Model’s default"), *levels] if levels else []
            await publish(
                self, reasoning=Setting(model.reasoning_level or "", options, locked=not agent.can_write)
            )

    async def _attempt(
        self, if_it_fails: str, act: Callable[[SessionFeed, SessionInfo, AgentInfo], Awaitable[None]]
    ) -> None:
        await publish(self, problem="")
        try:
            if (
                (viewer := await tabs.own_viewer(self))
                and viewer.feed.session
                and (agent := _agent_of(viewer.feed))
            ):
                await act(viewer.feed, viewer.feed.session, agent)
        except PROBLEMS as error:
            await publish(self, problem=f"{if_it_fails} {explain(error)}")


async def _update(feed: SessionFeed, name: str, value: Any) -> None:
    """Servers drop fields that they do not know without a word, so the value is read back."""
    session = (await feed.client.send(UpdateSession(session_id=feed.session_id, **{name: value}))).session
    feed.set_settings(session)
    if bool(getattr(session, name)) != bool(value):
        raise Refusal("This server ignores that setting.")


async def _provider_types(feed: SessionFeed, agent: AgentInfo) -> dict[str, str]:
    """By name."""
    providers = (await feed.client.send(ListModelProviders(agent_id=agent.id))).providers
    return {provider.name: provider.type for provider in providers}


def _levels(provider_types: dict[str, str], choice: ModelChoice) -> tuple[str, ...]:
    return reasoning_levels(provider_types.get(choice.provider, ""), choice.model)


def _agent_of(feed: SessionFeed) -> AgentInfo | None:
    """With the model that Settings → Models gives it in place of its own."""
    if not (feed.agent and (assigned := feed.assigned_model)):
        return feed.agent
    model = {
        "model_provider": assigned.provider,
        "model": assigned.model,
        "reasoning_level": assigned.reasoning_level,
    }
    return feed.agent.model_copy(update={"definition": feed.agent.definition.model_copy(update=model)})


def _usual_model(agent: AgentInfo) -> ModelChoice:
    definition = agent.definition
    return ModelChoice(
        provider=definition.model_provider, model=definition.model, reasoning_level=definition.reasoning_level
    )


def _model_of(session: SessionInfo, agent: AgentInfo) -> ModelChoice:
    return session.model_override or _usual_model(agent)


def _value(choice: ModelChoice) -> str:
    return json.dumps([choice.provider, choice.model])


def _model_setting(session: SessionInfo, agent: AgentInfo, offered: list[ModelChoice]) -> Setting:
    usual = _usual_model(agent)
    labels = {"": f"Agent’s default ({usual.model})"} | {
        _value(each): each.model if each.provider == usual.provider else f"{each.model} ({each.provider})"
        for each in offered
    }
    return Setting(
        _value(session.model_override) if session.model_override else "",
        [Choice(*pair) for pair in labels.items()],
        "For this chat only, from its next reply." if agent.can_write else _READ_ONLY,
        locked=not agent.can_write,
    )
