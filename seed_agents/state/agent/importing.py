"""The page that imports an agent: where it is to live, and what its file would set up."""

from typing import Any

import reflex as rx

from seed_agents.client.agent_file import AgentFile
from seed_agents.client.blueprint import ITSELF, Trigger
from seed_agents.client.transfer import not_carried_over
from seed_agents.protocol.approvals import visible
from seed_agents.protocol.model import json_text
from seed_agents.protocol.records import ModelChoice, ToolDocument
from seed_agents.state.agent.triggers.summaries import summary_of
from seed_agents.state.carrying import carries
from seed_agents.state.connections import connect, known_servers
from seed_agents.state.definitions import prompt_markdown
from seed_agents.state.handlers import publish, reporting
from seed_agents.state.identity import current_sign_in
from seed_agents.state.model_picking import PICKING, ModelPicking
from seed_agents_ui.forms import Choice

_STRANGERS = "It lists its tools, so a chat that a stranger starts gets them too."


@carries("servers", "server_url", *PICKING)
class ImportState(ModelPicking, rx.State):
    servers: rx.Field[list[Choice]] = rx.field(default_factory=list)
    server_url: rx.Field[str] = rx.field("")
    problem: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def load(self) -> None:
        # It runs again after a reconnection, which must not undo a choice.
        picker = self.picker
        current = ModelChoice(provider=picker.provider, model=picker.model) if picker.model else None
        await self._use_server(self.server_url, current)

    @rx.event(background=True)
    async def choose_server(self, url: str) -> None:
        await self._use_server(url, None)

    async def _use_server(self, url: str, current: ModelChoice | None) -> None:
        async with reporting(self):
            client, known = await connect(self, url), await known_servers(await current_sign_in(self))
            servers = [Choice(server.url, server.label) for server in known]
            await publish(self, servers=servers, server_url=client.address.url)
            await self._offer_providers(client.address.url, prefer=self.picker.provider, current=current)


def described(file: AgentFile) -> dict[str, Any]:
    """All that it would set up, with whatever draws nothing spelled out."""
    definition, asks = file.definition, file.ask_first
    grants = "All of them" if definition.tools is None else ", ".join(definition.tools) or "None"
    basics = [
        _entry("System prompt", "", prompt_markdown(definition.system_prompt)),
        _entry("Model it ran on", definition.model),
        _entry("Tools it may use", grants),
    ]
    if asks:
        in_channels = "" if asks.in_channels else ". Turns from chat channels get no extra questions"
        basics.append(_entry("Asks first for", (", ".join(asks.tools) or "Nothing") + in_channels))
    memory = [
        _entry(each.path, f"{len(each.content()):,} bytes", _start_of(each.text)) for each in file.memory
    ]
    groups = {
        "Definition": basics,
        "Custom tools": [*map(_tool, file.tools)],
        "Triggers, which start switched off": [*map(_trigger, file.triggers)],
        "Memory": memory,
    }
    return {
        "name": definition.name,
        "groups": [{"title": title, "entries": entries} for title, entries in groups.items() if entries],
        "notes": [*map(visible, not_carried_over(file))],
    }


def _tool(tool: ToolDocument) -> dict[str, str]:
    return _entry(tool.name, tool.summary or "", f"{tool.description}\n\n{tool.source or ''}")


def _trigger(trigger: Trigger) -> dict[str, str]:
    then = trigger.continuation
    summary = summary_of(trigger.source, then, {ITSELF: "this agent"})
    details = [prompt_markdown(trigger.prompt or ""), json_text(then.to_wire(), indent=2) if then else ""]
    warning = f". {_STRANGERS}" if then and then.tools is not None else ""
    return _entry(trigger.name, summary + warning, "\n\n".join(details))


def _start_of(text: str | None) -> str:
    return f"{text[:2000]}\n…" if text and text[2000:] else text or ""


def _entry(name: str, about: str, text: str = "") -> dict[str, str]:
    shown = text.replace("\r\n", "\n").strip()
    return {"name": visible(name), "about": visible(about), "text": visible(shown)}
