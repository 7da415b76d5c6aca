from typing import Any

import reflex as rx

from gallery.frame import specimen
from seed_agents_ui import (
    ProviderForm,
    ProviderKind,
    ProviderServer,
    ProviderSignIn,
    ProviderView,
    providers_dialog,
)

_HOSTED = ("OpenAI", "Anthropic", "Google", "OpenRouter", "Groq")
_KINDS = [
    *(ProviderKind(label.lower(), label) for label in _HOSTED),
    ProviderKind("ollama", "Ollama", self_hosted=True),
]
_CHATGPT = ProviderKind("openai", "OpenAI", has_sign_in=True)
_SAVED = [
    ProviderView("Work", "anthropic", "Anthropic · key saved", has_key=True),
    ProviderView("Laptop", "ollama", "Ollama · no key", base_url="http://localhost:11434/v1"),
]


class Providers(rx.State):
    saved: list[ProviderView] = _SAVED
    problem: str = ""

    @rx.event
    def save(self, form: dict[str, Any]) -> None:
        self.problem = "The key was refused." if form.get("api_key") == "wrong" else ""
        if self.problem:
            return
        added = ProviderView(
            form["name"], form["kind"], "The gallery keeps no key", base_url=form.get("base_url", "")
        )
        self.saved = [*(each for each in self.saved if each.name != added.name), added]

    @rx.event
    def remove(self, name: str) -> None:
        self.saved = [each for each in self.saved if each.name != name]


class SigningIn(rx.State):
    """The steps of Sign in with ChatGPT, which never succeeds here."""

    form: ProviderForm = ProviderForm()
    step: ProviderSignIn = ProviderSignIn()
    problem: str = ""

    @rx.event
    def choose(self, _kind_id: str) -> None:
        self.reset()
        self.form = ProviderForm(_CHATGPT, "OpenAI")

    @rx.event
    def start(self, name: str) -> None:
        self.form, self.problem = ProviderForm(_CHATGPT, name, editing=bool(name)), ""
        self.step = ProviderSignIn("waiting", "#", listening=True)

    @rx.event
    def paste(self, _form: dict[str, Any]) -> None:
        self.step, self.problem = ProviderSignIn("failed"), "The gallery signs in to nothing."

    @rx.event
    def back(self) -> None:
        self.reset()


def _signing_in() -> rx.Component:
    return providers_dialog(
        [ProviderView("ChatGPT", "openai", "Sign-in expired", signs_in=True, expired=True)],
        kinds=[_CHATGPT],
        trigger=rx.button("Try signing in", variant="soft", align_self="start"),
        server=ProviderServer(offers_sign_in=True),
        form=SigningIn.form,
        sign_in=SigningIn.step,
        problem=SigningIn.problem,
        on_choose=SigningIn.choose,
        on_sign_in=SigningIn.start,
        on_paste=SigningIn.paste,
        on_save=SigningIn.back,
        on_back=SigningIn.back,
    )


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
            "Editable",
            "Add, edit and remove. The key “wrong” is refused.",
            _dialog("Manage providers", Providers.saved, problem=Providers.problem, **editable),
        ),
        specimen("Failed", "A problem, on a server that may not be sent a key.", failed),
        specimen("Sign in with ChatGPT", "Expired, waiting and failed.", _signing_in()),
        specimen("Read-only", "With no handlers it only lists.", _dialog("See providers", _SAVED)),
        specimen("Empty", "With nothing to list or add.", _dialog("See none", [])),
    ]
