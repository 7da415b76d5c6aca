"""Which model a definition runs on. Nothing here reads the store or a file."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.teams import INHERIT
from seed_agents.server.teams.layers import Layer, folded


@dataclass(frozen=True)
class Provider:
    name: str
    type: str
    usual_model: str | None = None
    """What a reference to the provider alone means."""


@dataclass(frozen=True)
class Resolved:
    choice: JsonMap
    step: str
    source: str | None = None
    profile: str | None = None


@dataclass(frozen=True)
class ModelOrder:
    layers: Sequence[Layer]
    """Nearest first: the project's, the account's, the global one."""
    providers: Sequence[Provider]

    def resolve(
        self,
        names: Collection[str] = (),
        *,
        override: JsonMap | None = None,
        definition: JsonMap | None = None,
        session: JsonMap | None = None,
        fallback: JsonMap | None = None,
    ) -> Resolved | None:
        """The first step that has a model. `names` are those that an assignment may be filed under."""

        def steps() -> Iterator[Resolved | None]:
            yield Resolved(override, "override") if override else None
            for source, reference in self.assignments(names):
                yield self._look_up(reference, "assignment", source)
            yield Resolved(definition, "definition") if definition else None
            yield Resolved(session, "session") if session else None
            for layer in self.layers:
                yield self._look_up(layer.default or INHERIT, "default", layer.source)
            yield Resolved(fallback, "fallback") if fallback else None

        return next(filter(None, steps()), None)

    def assignments(self, names: Collection[str]) -> Iterator[tuple[str, str]]:
        """The source and reference of each, nearest first."""
        for layer in self.layers:
            yield from (
                (layer.source, layer.assignments[name]) for name in names if name in layer.assignments
            )

    def profiles(self) -> dict[str, JsonMap]:
        """Those whose provider the account has."""
        found = {
            name: self._look_up(name, "override", None) for layer in self.layers for name in layer.profiles
        }
        return {name: each.choice for name, each in found.items() if each}

    def require(self, reference: str) -> JsonMap:
        """A stored reference that means nothing is passed over, but one given just now is refused."""
        if found := self._look_up(reference, "override", None):
            return found.choice
        profiles = ", ".join(self.profiles())
        providers = ", ".join(each.name for each in self.providers)
        raise Refusal(
            f"unknown model '{reference[:100]}'. Give a profile ({profiles or 'there are none'}), or "
            f"provider:model with one of your providers ({providers or 'there are none'})."
        )

    def _look_up(self, reference: str, step: str, source: str | None) -> Resolved | None:
        if (name := folded(reference)) == INHERIT:
            return None
        if profile := next((layer.profiles[name] for layer in self.layers if name in layer.profiles), None):
            provider = self._provider(profile["provider"]) if profile["model"] else None
            return provider and Resolved(profile | {"provider": provider.name}, step, source, name)
        # Both a provider's name and a model's may hold a colon.
        for at in (*(at for at, letter in enumerate(reference) if letter == ":"), len(reference)):
            provider = self._provider(reference[:at])
            if provider and (model := reference[at + 1 :].strip() or provider.usual_model):
                return Resolved({"provider": provider.name, "model": model}, step, source)
        return None

    def _provider(self, name: str) -> Provider | None:
        """By type too, as the operator cannot know what each account has called its providers."""
        matches = [
            *(each for each in self.providers if each.name == name),
            *(each for each in self.providers if folded(each.name) == folded(name)),
            *(each for each in self.providers if each.type == folded(name)),
        ]
        return matches[0] if matches else None
