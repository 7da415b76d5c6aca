"""The connected panel and pages, mounted in another app."""

import re
import stat
from uuid import uuid4

from playwright.sync_api import expect

from seed_agents.accounts import paths
from seed_agents.state import routes
from tests.support.chat_page import Wire
from tests.support.example_pages import choose, css, open_live, write
from tests.support.pages import button
from tests.support.reflex_socket import load_page


def test_the_host_keeps_its_state_as_someone_signs_in_chats_and_signs_out(
    example, new_page, account, agent_id, model
):
    page = new_page(base_url=example.url)
    order, panel = page.get_by_role("link", name="Order"), page.frame_locator(".sa-dock iframe")
    open_live(page, "/")
    button(page, "Add Peas").click()
    expect(order).to_have_text("Order 1")
    button(page, "Ask").click()
    with page.expect_popup() as opened:
        button(panel, "Sign in").click()
    popup = opened.value
    popup.get_by_role("tab", name="Recovery words").click()
    popup.get_by_role("textbox", name="Recovery words").fill(account.words)
    button(popup, "Sign in").click()
    with popup.expect_event("close"):
        button(popup, "Allow").click()

    expect(panel.get_by_role("heading", name="Ask Gardener")).to_be_visible()
    model.script("Peas like a trellis.")
    choose(panel, {"plot.txt": b"North"})
    write(panel.locator(".sa-composer"), "What suits me?").press("Enter")
    log = panel.get_by_role("log")
    expect(log).to_contain_text("Peas like a trellis.")
    expect(log.get_by_role("link", name="plot.txt")).to_be_visible()
    log.get_by_text("Context").click()
    expect(log).to_contain_text("Title: Seeds · Allotment")

    order.click()
    expect(page.locator(".sa-run")).to_contain_text("Peas × 1")
    button(page, "Dark mode").click()
    expect(panel.locator("html")).to_have_class(re.compile("dark"))
    for name in ("--accent-9", "--gray-2", "font-family"):
        assert css(log, name) == css(page.locator("main"), name)
    assert "Inter" not in css(log, "font-family")

    # A link of the host's own leads to a new document, which has our headers and knows of the sign-in.
    with page.expect_response(lambda reply: reply.request.is_navigation_request() and reply.ok) as loaded:
        page.get_by_role("link", name="Agents").click()
    assert "script-src 'self'" in loaded.value.headers["content-security-policy"]
    page.get_by_role("region", name="Recent chats").get_by_role("link").click()
    expect(page.get_by_role("log")).to_contain_text("Peas like a trellis.")
    # In a tab of its own, since a move leaves the host's state behind.
    wire = Wire(moving := page.context.new_page())
    moving.goto(page.url)
    model.script("Beans do too.")
    button(moving, "Edit and resend").press("Enter")
    moving.get_by_role("textbox", name="Your message").fill("And beans?")
    wire.lose_click(button(moving, "Send in a fork"), "resend")
    expect(moving.get_by_role("log")).to_contain_text("Beans do too.")
    wire.assert_a_move_loses_nothing(moving, model)
    moving.close()
    page.goto("/order")
    expect(order).to_have_text("Order 1")

    # Neither the tab's token without the cookie, nor the cookie on another site's socket, is of any use.
    token, cookies = page.evaluate("sessionStorage.token"), page.context.cookies()
    cookie = "; ".join(f"{each['name']}={each['value']}" for each in cookies)
    page.goto("/api/seeds")
    assert account.id in load_page(example.url, routes.INDEX, token=uuid4(), cookie=cookie)
    assert account.id not in load_page(example.url, routes.INDEX, token=token)
    foreign = load_page(example.url, routes.INDEX, token=uuid4(), cookie=cookie, origin="http://localhost:1")
    assert account.id not in foreign
    assert "Packing your order" in foreign
    assert not re.search(r'"known\w*": ?true', foreign)

    states = example.frontend / ".states"
    assert stat.S_IMODE(states.stat().st_mode) == 0o700
    written = b"".join(file.read_bytes() for file in states.iterdir())
    assert b"seed_agents_sealed" in written
    assert not [each["name"] for each in cookies if each["value"].encode() in written]

    assert page.request.post(paths.SIGN_OUT, headers={"Origin": example.url}).ok
    assert account.id not in load_page(example.url, "/", token=token)
    page.goto("/order")
    expect(order).to_have_text("Order 1")
    expect(button(panel, "Sign in")).to_be_visible()
