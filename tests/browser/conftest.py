"""Browser tests run the real command in Chromium. They are plain `def` tests, with Playwright's sync API.

`page` is signed in as a new `account`; `guest_page` is not signed in; `new_page` opens more browsers.
Paths given to `page.goto` are relative to the site.
"""

import shutil

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect, sync_playwright

from seed_agents.accounts import paths
from seed_agents.client import AgentsClient
from seed_agents.protocol.words import key_from_words, new_words
from tests.support.agents_server import create_agent, create_session
from tests.support.product import Product
from tests.support.sharing import share

ONLY_LOOPBACK = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

expect.set_options(timeout=15_000)


class Account:
    """A new account, and a way to act as it on the product's server from a sync test."""

    def __init__(self, server_url, portal):
        self.words = new_words()
        self.key = key_from_words(self.words)
        self.id = self.key.account_id
        self.client = AgentsClient(server_url, self.key)
        self.run = portal.call
        """`account.run(async_function, *arguments)`, on the loop that `client` uses."""
        self.start = portal.start_task_soon
        """The same without waiting. It returns a future."""

    def send(self, action):
        return self.run(self.client.send, action)

    def sign_in(self, context, site_url):
        reply = context.request.post(
            site_url + paths.WORDS, form={"words": self.words}, headers={"Origin": site_url}
        )
        assert reply.ok, reply.text()


@pytest.fixture(scope="session")
def product(tmp_path_factory, site, seed_site, chatgpt, vault):
    settings = site.server_settings | seed_site.server_settings | chatgpt.server_settings()
    settings["vault_url"] = vault.url
    env = {f"SEED_AGENTS_{name.upper()}": value for name, value in settings.items()}
    with Product(tmp_path_factory.mktemp("product") / "data", env=env) as running:
        yield running
    assert "Traceback" not in running.stderr, running.stderr


# Sync Playwright occupies the thread's event loop, so it must end before a module of async tests begins.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=ONLY_LOOPBACK)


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
    """`new_page(account, **context_options)`: a blank page in a browser that shares nothing with others."""
    contexts = []

    def open_page(account=None, *, base_url=product.url, **options):
        context = browser.new_context(base_url=base_url, **options)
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
