"""Browser tests run the real command in Chromium. They are plain `def` tests, with Playwright's sync API.

`page` is signed in as a new `account`; `guest_page` is not signed in; `new_page` opens more browsers.
Paths given to `page.goto` are relative to the site.
"""

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect, sync_playwright

from tests.support.account import Account
from tests.support.agents_server import create_agent, create_session
from tests.support.chat_page import ChatPage
from tests.support.chromium import launch_for_tests
from tests.support.product import ForkedProduct, environment_for
from tests.support.sharing import share

expect.set_options(timeout=15_000)


@pytest.fixture(scope="session")
def product(tmp_path_factory, site, seed_site, chatgpt, vault):
    settings = site.server_settings | seed_site.server_settings | chatgpt.server_settings()
    settings["vault_url"] = vault.url
    env = environment_for(settings)
    with ForkedProduct(tmp_path_factory.mktemp("product") / "data", env=env) as running:
        yield running
    assert "Traceback" not in running.stderr, running.stderr


@pytest.fixture(scope="session")
def playwright():
    """It occupies the thread's event loop, so `tests/conftest.py` puts its tests after every async one."""
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="session")
def browser(playwright):
    return launch_for_tests(playwright)


@pytest.fixture
def new_account(product):
    accounts = []
    with start_blocking_portal() as portal:

        def create():
            accounts.append(Account(product.server_url, portal))
            return accounts[-1]

        yield create
        for account in accounts:
            account.run(account.client.aclose)


@pytest.fixture
def account(new_account):
    return new_account()


@pytest.fixture
def page_errors():
    """Uncaught errors from every page. A test that expects one checks it, and clears the list."""
    errors = []
    yield errors
    assert not errors, "\n\n".join(error.stack or error.message for error in errors)


@pytest.fixture
def new_page(browser, product, page_errors):
    """`new_page(account, **context_options)`: a blank page in a browser that shares nothing with others.

    Nothing moves in it unless `reduced_motion` says so: a menu that is fading out cannot be opened again.
    """
    contexts = []

    def open_page(account=None, *, base_url=product.url, reduced_motion="reduce", **options):
        context = browser.new_context(base_url=base_url, reduced_motion=reduced_motion, **options)
        contexts.append(context)
        context.on("weberror", lambda event: page_errors.append(event.error))
        if account:
            account.sign_in(context, base_url)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page, account):
    return new_page(account)


@pytest.fixture
def guest_page(new_page):
    return new_page()


@pytest.fixture
def agent_id(account, model):
    """An agent of `account` that talks to `model`."""
    return account.run(create_agent, account.client, model)


@pytest.fixture
def account_as(account, agent_id, new_account):
    """`account_as("writer")`: a new account with that role on the agent. See `share` for the roles."""

    def create(role):
        other = new_account()
        account.run(share, account.client, agent_id, other.client, role)
        return other

    return create


@pytest.fixture
def session_id(account, agent_id):
    return account.run(create_session, account.client, agent_id)


@pytest.fixture
def chat(page, account, session_id, agent_id):
    """A new session's page, not yet opened."""
    return ChatPage(page, account, session_id, agent_id)
