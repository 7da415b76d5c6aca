"""Which page of the providers dialog shows, for an app that does not keep that itself."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import reflex as rx
from reflex.utils.exceptions import UnretrievableVarValueError

from seed_agents_ui.providers.views import ProviderForm, ProviderKind, unused_name


class ProviderSteps(rx.ComponentState):
    kinds: ClassVar[dict[str, ProviderKind]]
    find_problem: ClassVar[Any]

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

    @rx.event
    async def back_unless_refused(self) -> None:
        """Runs after the app's `on_save`, so that a refused form keeps what was typed."""
        problem = type(self).find_problem()
        with suppress(UnretrievableVarValueError):
            if isinstance(problem, rx.Var) and await self.get_var_value(problem):
                return
        self.form = ProviderForm()

    @classmethod
    def get_component(  # pyright: ignore[reportIncompatibleMethodOverride]
        cls, draw: Callable[[Any], rx.Component], kinds: Sequence[ProviderKind], problem: rx.Var[str] | str
    ) -> rx.Component:
        cls.kinds = {kind.id: kind for kind in kinds}
        # A var kept on the class itself would be taken for one of this state's own.
        cls.find_problem = lambda: problem
        return draw(cls)
