"""The order in which a definition's model is looked for."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.errors import Refusal
from seed_agents.server.teams.layers import Layer
from seed_agents.server.teams.model_order import ModelOrder, Provider

SOURCES = ("project", "account", "global")
PLACES = [
    ("override", None),
    *(("assignment", source) for source in SOURCES),
    ("definition", None),
    ("session", None),
    *(("default", source) for source in SOURCES),
    ("fallback", None),
]
PROVIDERS = [Provider("Work", "openai", "gpt"), Provider("Home: GPU", "ollama")]


@settings(derandomize=True, deadline=None)
@given(st.sets(st.sampled_from(PLACES), max_size=4), st.sampled_from([None, "inherit", "gone", "gone:model"]))
def test_the_first_place_that_names_a_model_wins(filled, useless):
    def reference(step, source):
        return f"Work:{step}-{source}" if (step, source) in filled else useless

    layers = [
        Layer(
            source,
            default=reference("default", source),
            assignments={"other": "Work:other", "critic": reference("assignment", source) or "inherit"},
        )
        for source in SOURCES
    ]
    direct = {step: {"provider": "Work", "model": f"{step}-None"} for step, source in filled if not source}
    found = ModelOrder(layers, PROVIDERS).resolve(["critic"], **direct)
    first = next((place for place in PLACES if place in filled), None)
    assert (found and (found.step, found.source)) == first
    assert found is None or found.choice == {"provider": "Work", "model": f"{found.step}-{found.source}"}


def test_a_reference_is_a_profile_or_a_provider_by_name_or_type():
    near = Layer("project", profiles={"main": {"provider": "ollama", "model": "near"}})
    far = Layer("global", profiles={"main": {"provider": "Work", "model": "far"}})
    order = ModelOrder([near, far], PROVIDERS)
    references = (" Main", "Home: GPU:qwen3:8b", "OpenAI: o3", "work")
    assert [tuple(order.require(each).values()) for each in references] == [
        ("Home: GPU", "near"),
        ("Home: GPU", "qwen3:8b"),
        ("Work", "o3"),
        ("Work", "gpt"),
    ]
    with pytest.raises(Refusal, match=r"unknown model 'ollama'.*\(main\).*\(Work, Home: GPU\)"):
        order.require("ollama")
