"""The site, for an account that its only server does not admit."""

import re

from playwright.sync_api import expect

from seed_agents.client import AgentsClient
from seed_agents.state import routes
from tests.support.agents_server import create_agent
from tests.support.product import ForkedProduct
from tests.support.sharing import share


def test_only_an_admitted_account_is_offered_a_new_agent(tmp_path, new_page, account, new_account, model):
    outsider = new_account()
    with ForkedProduct(tmp_path / "data", env={"SEED_AGENTS_ADMIT": account.id}) as site:
        page = new_page(outsider, base_url=site.url)
        offers = page.get_by_role("button", name=re.compile("^(Create|New) agent$"))
        page.goto(routes.INDEX)
        expect(page.get_by_text("This server is by invitation")).to_be_visible()
        expect(offers).to_have_count(0)

        async def share_for_reading():
            async with (
                AgentsClient(site.server_url, account.key) as owner,
                AgentsClient(site.server_url, outsider.key) as reader,
            ):
                await share(owner, await create_agent(owner, model), reader, "reader")

        account.run(share_for_reading)
        expect(page.get_by_text("No agent to chat with")).to_be_visible()
        expect(page.get_by_role("main")).to_contain_text(f"admit your account, {outsider.id}")
        expect(offers).to_have_count(0)

        account.sign_in(page.context, site.url)
        page.reload()
        expect(offers).to_have_count(2)
