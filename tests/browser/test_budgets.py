"""What the pages cost, in counts that do not depend on the machine. `benchmarks/browser` has the clocks.

The bytes and redraws of a streamed reply are counted in `session/test_reading.py`.
"""

from playwright.sync_api import expect

from benchmarks.browser.chats import LARGE_REPLIES
from benchmarks.browser.meter import MARK, Traffic
from benchmarks.browser.sites import history, store
from seed_agents.state import routes
from tests.support.chat_page import ChatPage, Wire
from tests.support.composing import with_editor

HEARTBEATS = {"2", "3"}
MOST_ADDED_AT_ONCE = """
globalThis.mostAdded = 0;
const sizeOf = (node) => 1 + (node.querySelectorAll?.("*").length ?? 0);
new MutationObserver((changes) => {
  const added = changes.flatMap((change) => [...change.addedNodes]);
  mostAdded = Math.max(mostAdded, added.reduce((sum, node) => sum + sizeOf(node), 0));
}).observe(document, { subtree: true, childList: true });
"""
SELECTED = "(block) => (getSelection().selectAllChildren(block), getSelection().toString())"


def test_pages_stay_within_their_budgets(page, product, account, agent_id, session_id):
    traffic = Traffic(page)
    page.goto(routes.INDEX)
    expect(page.get_by_role("navigation").get_by_role("link", name="Gardener")).to_be_visible()
    assert 100 < traffic.gzipped_kb(".js") < 400
    assert 10 < traffic.gzipped_kb(".css") < 100

    store(product.data_dir, session_id, history(10_000))
    page.goto("about:blank")
    traffic.clear()
    page.clock.install()
    chat = ChatPage(page, account, session_id, agent_id).open()
    chat.finished(MARK)
    with_editor(chat.box)
    chat.settle()
    assert 100 < traffic.gzipped_kb(".js") < 600
    assert sum(map(len, traffic.frames_received)) < 70_000
    assert chat.log.locator(".sa-row").count() < 20
    assert page.locator("*").count() < 1200

    traffic.clear()
    page.clock.run_for(20_000)
    chat.settle()
    assert not traffic.responses
    assert {*traffic.frames_sent, *traffic.frames_received} <= HEARTBEATS


def test_a_very_long_reply_is_drawn_in_parts_and_is_all_there(page, product, account, agent_id, session_id):
    code, table = LARGE_REPLIES.values()
    store(product.data_dir, session_id, [("assistant", f"{code}\n\n{table}")])
    page.add_init_script(MOST_ADDED_AT_ONCE)
    ChatPage(page, account, session_id, agent_id).open()
    expect(page.locator(".sa-table tbody tr")).to_have_count(1451)
    expect(page.locator(".sa-code .hljs-title")).to_have_count(1150)
    assert page.evaluate("mostAdded") < 3000 < page.locator("*").count() / 10
    expect(page.locator(".sa-table tr").last).to_be_in_viewport()
    assert page.locator(".sa-code code").evaluate(SELECTED).strip() == code.removeprefix("```python").strip(
        "`\n"
    )
    assert page.evaluate("find('def grow_600(', true, false, true)")


def test_a_click_is_answered_before_its_round_trip(page, product, agent_id, session_id):
    wire = Wire(page)
    page.goto(routes.agent_url(product.server_url, agent_id))
    tab = page.get_by_role("group", name="Tabs").get_by_role("link", name="Prompt")
    to_chat = page.get_by_role("navigation").get_by_role("region", name="Chats").get_by_role("link")
    expect(tab).to_be_visible()
    expect(to_chat).to_have_attribute("aria-current", "false")

    wire.lose_sent = lambda frame: True
    for link in (tab, to_chat):
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        expect(page.get_by_role("main").get_by_role("status", name="Loading")).to_be_visible()
