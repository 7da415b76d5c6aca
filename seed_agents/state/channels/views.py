"""Bindings in words, and what each platform needs from the person who binds it."""

import json

from seed_agents.protocol.channels import PLATFORM_LABELS, BindingInfo
from seed_agents.state import routes
from seed_agents.state.channels.feed import BindingsFeed
from seed_agents_ui.channels.views import BindingView, NamedAgentView, PlatformHelp

_EVERYONE = {"members": "everyone, with few tools", "trusted": "everyone, with all its tools"}
_WEBHOOK_NOTE = (
    "Set this as the skill’s URL, with the credential’s token in the header X-Skill-Secret. "
    "Kakao must be able to reach it, so use the server’s public address if this is not it."
)


def _example(platform: str, **secrets: str) -> str:
    return json.dumps({"my-bot": {"platform": platform, **secrets}}, ensure_ascii=False)


HELP = {
    "telegram": PlatformHelp(
        "Chat id",
        "A number. A private chat’s is the user’s id, and a group’s starts with a minus sign.",
        "A number, not the @name.",
        "Create a bot with @BotFather, which gives you its token.",
        _example("telegram", token="…"),
    ),
    "discord": PlatformHelp(
        "Channel id",
        "With Developer Mode on, right-click the channel and choose Copy Channel ID.",
        "Right-click their name and choose Copy User ID.",
        "Create a bot in the Developer Portal, turn on its Message Content intent, and copy its token.",
        _example("discord", token="…"),
    ),
    "slack": PlatformHelp(
        "Channel id",
        "It is at the bottom of the channel’s details, like C0123ABCD. Invite the app to the channel.",
        "Choose Copy member ID in their profile.",
        "Create an app with Socket Mode on, and copy its bot token and its app-level token.",
        _example("slack", token="xoxb-…", appToken="xapp-…"),
    ),
    "kakao": PlatformHelp(
        "Bot id",
        "The chatbot’s id. Once it is bound, the Gateway shows the URL to give its skill.",
        "It is their botUserKey, the user.id in a skill request.",
        "Make up a secret of at least 16 characters, which the skill will send in a header.",
        _example("kakao", token="…"),
    ),
}


def where_to_add(file: str | None, account_id: str) -> str:
    if file:
        return f"Then add an entry like this to {file}:"
    return f"Then ask the server’s operator for an entry like this, with {account_id} in its “accounts”:"


def binding_views(feed: BindingsFeed) -> list[BindingView]:
    """Those that have failed come first."""
    ordered = sorted(feed.bindings, key=lambda binding: binding.status != "failed")
    return [_view(feed.client.address.url, binding) for binding in ordered]


def agent_views(feed: BindingsFeed) -> list[NamedAgentView]:
    """An agent that has no handle is listed for as long as it is bound."""
    url = feed.client.address.url
    views = (
        NamedAgentView(
            agent.id,
            agent.title,
            agent.handle or "",
            agent.description,
            routes.agent_url(url, agent.id),
            [_view(url, binding) for binding in feed.bindings if binding.agent_id == agent.id],
        )
        for agent in feed.agents
    )
    return [view for view in views if view.handle or view.bindings]


def _view(url: str, binding: BindingInfo) -> BindingView:
    session_id = binding.session_id
    return BindingView(
        key=binding.id,
        platform=PLATFORM_LABELS.get(binding.platform, binding.platform),
        channel_id=binding.channel_id,
        detail=f"{_audience(binding)} · Credential {binding.credential}",
        status=binding.status,
        problem=binding.problem or "",
        has_user=bool(binding.user_id),
        agent=binding.agent_name,
        agent_href=routes.agent_url(url, binding.agent_id),
        session_href=routes.session_url(url, session_id, binding.agent_id) if session_id else "",
        webhook_url=url + binding.webhook_path if binding.webhook_path else "",
        webhook_note=_WEBHOOK_NOTE if binding.webhook_path else "",
    )


def _audience(binding: BindingInfo) -> str:
    if everyone := _EVERYONE.get(binding.audience):
        return f"Answers {everyone}" + (f" · User {binding.user_id} approves" if binding.user_id else "")
    return f"Answers only user {binding.user_id}"
