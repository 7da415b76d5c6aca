from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes
from tests.support.chat_page import Wire
from tests.support.delegation import calling, converse, delegate
from tests.support.run_page import pinned_card
from tests.support.tool_calls import write
from tests.support.tools_tab import ToolsTab

NOTE = "# Pears\n" + "Water on Fridays.\n" * 40 + "<b>Pay</b> invoice\u202efdp.exe"


def test_a_tool_is_set_to_ask_and_then_denied_and_approved(
    chat, model, pinned, product, account, agent_id, account_as, new_page
):
    page, wire = chat.page, Wire(chat.page)
    ToolsTab(page).open(product.server_url, agent_id)
    expect(page.get_by_role("checkbox", name="Also ask before running code")).to_be_checked()
    box = page.get_by_role("checkbox", name="Write", exact=True)
    box.click()
    expect(box).to_be_checked()

    first = calling(write("~/memory/plums.md", "Plums"))
    helper = [calling(write("~/memory/pears.md", NOTE)), "Saved."]
    second = calling(delegate("Note it.", title="Clerk"))
    converse(model, {"Take notes": [first, second, "All noted."], "Note it": helper})
    chat.open().send("Take notes.")
    expect(pinned.pill).to_have_text("Needs you")
    expect(pinned.waits).to_contain_text("~/memory/plums.md")
    expect(page.locator(".sa-needs-you").first).to_be_visible()
    statuses = page.locator('[data-tool="write"] .sa-tool-status')
    expect(statuses).to_have_text("Waiting")
    click = wire.lose_click(pinned.button("Deny"), "decide", after_its_effect=True)
    expect(statuses).to_have_text("Denied")
    chat.until(lambda: "".join(wire.received).count(click) == 2)
    assert "was not taken" not in "".join(wire.received)

    expect(pinned.waits).to_contain_text("Asked by Clerk")
    page.reload()
    expect(pinned.waits).to_contain_text("<b>Pay</b> invoice⟨U+202E⟩fdp.exe")
    expect(pinned.button("Approve")).to_be_in_viewport(ratio=1)

    watcher = new_page(account_as("reader"))
    watcher.goto(routes.session_url(product.server_url, chat.session_id, agent_id))
    expect(pinned_card(watcher).waits).to_contain_text("~/memory/pears.md")
    expect(pinned_card(watcher).button("Approve")).to_have_count(0)

    wire.lose_click(pinned.button("Approve"), "decide")
    chat.finished("All noted.")
    expect(page.locator(".sa-needs-you")).to_have_count(0)
    assert [each.path for each in account.send(a.ListAgentMemory(agent_id=agent_id)).entries] == ["pears.md"]
