"""Every screen, in both themes and on a phone, as axe-core sees it."""

import pytest

from seed_agents.state import routes
from tests.support.tour.audit import faults_at
from tests.support.tour.guide import PAGE_OPTIONS, Guide
from tests.support.tour.stops import STOPS
from tests.support.tour.world import open_world

ROUTES = "Object.values(__reactRouterManifest.routes).map((route) => route.path).filter(Boolean)"
MATCHED = "window.__reactRouterDataRouter?.state.matches.at(-1).route.path"
SPOIL = """(main) => {
    main.insertAdjacentHTML("afterbegin", `<button></button><p style="color: #333">Dim in the dark</p>
        <div style="overflow: auto"><p style="width: 500px">Wide</p></div>`);
    main.firstChild.animate({opacity: 0.9}, {duration: 1000, iterations: Infinity});
}"""
SPOILED = ["light: critical button-name", "moves", "dark: serious color-contrast", "360 px: overflows"]


@pytest.fixture
def world(tmp_path):
    with open_world(tmp_path / "data") as opened:
        yield opened
    assert "Traceback" not in opened.product.stderr, opened.product.stderr


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_every_screen_has_a_stop_and_no_stop_has_a_fault(world, new_page):
    guide = Guide(world, new_page(base_url=world.product.url, **PAGE_OPTIONS))
    faults, seen = [], set()
    for stop in STOPS:
        try:
            guide.visit(stop)
        except Exception as error:
            error.add_note(f"On the way to the stop {stop.name}.")
            raise
        seen.add(guide.page.evaluate(MATCHED))
        faults += [f"{stop.name}, {fault}" for fault in faults_at(guide)]

    assert not faults, "\n".join(faults)
    guide.visit(next(stop for stop in STOPS if stop.name == "search-empty"))
    # "404" is a second name for the route that catches all, and the embed's host has no route.
    served = set(guide.page.evaluate(ROUTES)) - {"404"}
    assert served == seen - {None}, "Each route needs a stop in tour/stops.py."
    addresses = " ".join(stop.address for stop in STOPS)
    assert [tab for tab in routes.AGENT_TABS if f"tab={tab}" not in addresses] == []

    guide.page.get_by_role("main").evaluate(SPOIL)
    found = " ".join(faults_at(guide))
    assert [fault for fault in SPOILED if fault not in found] == [], "The audit must see planted faults."
