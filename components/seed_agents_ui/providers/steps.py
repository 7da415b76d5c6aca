"""Which page of the providers dialog shows, for an app that does not keep that itself."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import reflex as rx

from seed_agents_ui.providers.views import ProviderForm, ProviderKind, unused_name


class ProviderSteps(rx.ComponentState):
    kinds: ClassVar[dict[str, ProviderKind]]

    form: rx.Field[ProviderForm] = rx.field(default_factory=ProviderForm)

    @rx.event
    def choose(self, kind_id: str, saved: list[dict[str, Any]]) -> None:
        kind = self.kinds[kind_id]
        self.form = ProviderForm(kind, unused_name(kind.label, [each["name"] for each in saved]))

    @rx.event
    def edit(self, name: str, saved: list[dict[str, Any]]) -> None:
        for each in saved:
            if each["name"] == name:
                kind = self.kinds.get(each["kind"], ProviderKind(each["kind"], each["kind"]))
                self.form = ProviderForm(kind, name, each["base_url"], editing=True, has_key=each["has_key"])

    @rx.event
    def back(self) -> None:
        self.form = ProviderForm()

    @classmethod
    def get_component(  # pyright: ignore[reportIncompatibleMethodOverride]
        cls, draw: Callable[[Any], rx.Component], kinds: Sequence[ProviderKind]
    ) -> rx.Component:
        cls.kinds = {kind.id: kind for kind in kinds}
        return draw(cls)
