import reflex as rx

from seed_agents_ui import ProviderKind, ProviderView, providers_dialog


class Keys(rx.State):
    saved: list[ProviderView] = []

    def save(self, form: dict[str, str]) -> None:
        self.saved.append(ProviderView(form["name"], form["kind"]))  # And store form["api_key"].


def example() -> rx.Component:
    kinds = [ProviderKind("openai", "OpenAI"), ProviderKind("anthropic", "Anthropic")]
    return providers_dialog(Keys.saved, kinds=kinds, trigger=rx.button("Providers"), on_save=Keys.save)
