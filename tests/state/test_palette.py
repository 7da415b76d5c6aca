import pytest

from seed_agents.state.palette import MOST_OF_A_KIND, agents_and_pages
from seed_agents_ui.agents.avatar import AgentView
from seed_agents_ui.palette import Found

NAMES = [*(f"Head cook {number}" for number in range(500)), "Cook", "Pâtissier", "정원사"]
AGENTS = [AgentView(name=name, href=f"/{name}?") for name in NAMES]


def labels(query, part="agents", with_pages=True):
    found = agents_and_pages(Found(), AGENTS, query, with_pages=with_pages)
    return [place.label for place in getattr(found, part)]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("cook", "Cook"),
        (" 499  HEAD ", "Head cook 499"),
        ("patiss", "Pâtissier"),
        ("정워", "정원사"),
        ("cook mem", "Cook · Memory"),
        ("tools 37", "Head cook 37 · Tools"),
        ("new chat with pat", "New chat with Pâtissier"),
    ],
)
def test_the_best_match_comes_first(query, first):
    assert labels(query)[0] == first
    assert len(labels(query)) <= MOST_OF_A_KIND


def test_pages_need_a_name_and_a_site_to_open_them_on():
    assert "Cook · Triggers" in labels("cook", "pages")
    assert labels("memory") == labels("cook", "pages", False) == labels("cook mem", with_pages=False) == []
