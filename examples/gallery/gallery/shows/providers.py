from typing import Any

import reflex as rx

from gallery.frame import specimen
from seed_agents_ui import ProviderKind, ProviderServer, ProviderView, providers_dialog

_HOSTED = ("OpenAI", "Anthropic", "Google", "OpenRouter", "Groq")
_KINDS = [
    *(ProviderKind(label.lower(), label) for label in _HOSTED),
    ProviderKind("ollama", "Ollama", self_hosted=True),
]
_SAVED = [
    ProviderView("Work", "anthropic", "Anthropic · key saved", has_key=True),
    ProviderView("Laptop", "ollama", "Ollama · no key", base_url="http://localhost:11434/v1"),
]


class Providers(rx.State):
    saved: list[ProviderView] = _SAVED

    @rx.event
    def save(self, form: dict[str, Any]) -> None:
        added = ProviderView(
            form["name"], form["kind"], "The gallery keeps no key", base_url=form.get("base_url", "")
        )
        self.saved = [*(each for each in self.saved if each.name != added.name), added]

    @rx.event
    def remove(self, name: str) -> None:
        self.saved = [each for each in self.saved if each.name != name]


def _dialog(label: str, providers: Any, **props: Any) -> rx.Component:
    trigger = rx.button(label, variant="soft", align_self="start")
    return providers_dialog(providers, kinds=_KINDS, trigger=trigger, **props)


def show() -> list[rx.Component]:
    editable = {"on_save": Providers.save, "on_remove": Providers.remove}
    insecure = ProviderServer(key_refusal="This server uses plain HTTP, so no key is sent to it.")
    failed = _dialog(
        "See a problem", Providers.saved, problem="The key was refused.", server=insecure, **editable
    )
    return [
        specimen(
            "Editable", "Add, edit and remove.", _dialog("Manage providers", Providers.saved, **editable)
        ),
        specimen("Failed", "A problem, on a server that may not be sent a key.", failed),
        specimen("Read-only", "With no handlers it only lists.", _dialog("See providers", _SAVED)),
        specimen("Empty", "With nothing to list or add.", _dialog("See none", [])),
    ]
