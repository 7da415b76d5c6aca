import pytest
from playwright.sync_api import Error

from seed_agents.accounts import paths
from seed_agents.protocol.actions import GetSession
from seed_agents.state import routes


def test_one_build_talks_to_the_port_it_is_served_from(page, product):
    with page.expect_websocket() as opened:
        page.goto(routes.INDEX)
    assert opened.value.url.startswith(product.url.replace("http", "ws") + "/_event")


def test_each_test_has_its_own_signed_in_account(page, guest_page, account, agent_id, session_id):
    assert page.request.get(paths.STATUS).json() == {"signedIn": True}
    assert guest_page.request.get(paths.STATUS).json() == {"signedIn": False}
    assert account.send(GetSession(session_id=session_id)).session.agent_id == agent_id


def test_the_browser_resolves_no_other_name(guest_page, product):
    # Left to itself, Chromium takes this name to be loopback.
    with pytest.raises(Error, match="ERR_NAME_NOT_RESOLVED"):
        guest_page.goto(product.url.replace("127.0.0.1", "elsewhere.localhost"))
