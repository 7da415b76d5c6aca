"""Named agents with their bindings, and the Gateway's list of every binding."""

from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.browser import StyledDiv
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.rich_text import copy_button
from seed_agents_ui.shell import item, item_list


class Box(StyledDiv):
    _stylesheet = "channels.css"


def named_agents(agents: Any, *, on_bind: Any, on_edit: Any, on_unbind: Any, on_delete: Any) -> rx.Component:
    """`on_bind` and `on_delete` get an agent's key, and the other two a binding's."""

    def binding_row(binding: Any) -> rx.Component:
        return _binding(binding, _problem(binding), on_edit=on_edit, on_unbind=on_unbind)

    def row(agent: Any) -> rx.Component:
        title = rx.el.span(
            rx.link(agent.title, href=agent.href, color="inherit"),
            rx.cond(agent.handle, rx.el.code(f"@{agent.handle}")),
            class_name="sa-binding-title",
        )
        delete = forms.confirm_button(
            "trash-2",
            "Delete",
            agent.title,
            "Its bindings, chats, memory and triggers go with it. This cannot be undone.",
            on_delete(agent.key),
        )
        bind = forms.quiet_button("Bind channel", size="1", **forms.opens(on_bind(agent.key)))
        return Box.create(
            item(rx.icon("bot", size=16), title, agent.description, _controls(bind, delete)),
            rx.foreach(agent.bindings, binding_row),
            role="group",
            aria_label=agent.title,
            class_name="sa-named-agent",
            key=agent.key,
        )

    return item_list(rx.foreach(agents, row))


def gateway_list(bindings: Any, *, on_edit: Any, on_unbind: Any) -> rx.Component:
    """Both handlers get a binding's key."""

    def row(binding: Any) -> rx.Component:
        links = rx.el.p(
            rx.el.span("Answered by ", rx.link(binding.agent, href=binding.agent_href)),
            rx.cond(
                binding.session_href,
                rx.link("Open its chat", href=binding.session_href),
                rx.el.span("No messages yet"),
            ),
            class_name="sa-binding-links",
        )
        webhook = rx.el.div(
            rx.el.div(
                rx.el.code(binding.webhook_url), copy_button(binding.webhook_url, label="Copy the skill URL")
            ),
            rx.el.p(binding.webhook_note),
            class_name="sa-binding-webhook",
        )
        no_user = _note(
            "triangle-alert",
            "amber",
            "Nobody can answer an approval in this channel. ",
            forms.text_button("Add a user id", **forms.opens(on_edit(binding.key))),
        )
        beneath = (links, rx.cond(binding.webhook_url, webhook), _problem(binding))
        return _binding(
            binding, *beneath, rx.cond(~binding.has_user, no_user), on_edit=on_edit, on_unbind=on_unbind
        )

    return item_list(rx.foreach(bindings, row))


def _binding(binding: Any, *beneath: rx.Component, on_edit: Any, on_unbind: Any) -> rx.Component:
    name = f"{binding.platform} {binding.channel_id}"
    color: Any = rx.match(binding.status, ("connected", "green"), ("failed", "red"), "gray")
    title = rx.el.span(
        binding.platform,
        rx.el.code(binding.channel_id),
        rx.badge(binding.status.to(str).title(), color_scheme=color, role="status"),
        rx.cond(~binding.has_user, rx.badge("No user id", color_scheme="amber")),
        class_name="sa-binding-title",
    )
    unbind = forms.confirm_button(
        "unlink", "Unbind", name, "The agent stops answering there. Its chats stay.", on_unbind(binding.key)
    )
    edit = icon_button("pencil", f"Edit {name}", **forms.opens(on_edit(binding.key)))
    return Box.create(
        item(rx.icon("message-circle", size=16), title, binding.detail, _controls(edit, unbind)),
        rx.el.div(*beneath, class_name="sa-binding-more"),
        role="group",
        aria_label=name,
        class_name="sa-binding",
        key=binding.key,
    )


def _controls(*children: rx.Component) -> rx.Component:
    return rx.el.div(*children, class_name="sa-binding-controls")


def _problem(binding: Any) -> rx.Component:
    return rx.cond(binding.problem, _note("circle-alert", "red", binding.problem))


def _note(icon: str, color: str, *words: Any) -> rx.Component:
    text = rx.el.span(*words)
    return rx.el.p(rx.icon(icon, size=14), text, data_tone=color, class_name="sa-binding-note")
