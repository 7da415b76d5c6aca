"""What a screen reader is told, and where the keyboard is left."""

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes
from tests.support.agents_server import message
from tests.support.approving import ask_first
from tests.support.chat_page import ChatPage, paragraphs
from tests.support.delegation import calling
from tests.support.model_server import Gate, HttpError, Reply
from tests.support.run_page import pinned_card
from tests.support.tool_calls import write
from tests.support.tour.audit import faults_in
from tests.support.tour.world import WORD_COUNT

# The live region is in a closed shadow root, which only whoever sees it made can watch.
LISTEN = """globalThis.heard = [];
const attach = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
    const root = attach.call(this, options);
    new MutationObserver((changes) => {
        for (const {target, addedNodes} of changes)
            if (target.ariaLive === "polite") heard.push(...[...addedNodes].map((line) => line.textContent));
    }).observe(root, {childList: true, subtree: true});
    return root;
};"""
REPLY = "## Pears\n\nThey like **clay** & [sun](https://example.com).\n\n- Water\n- Prune\n\n```\nx = 1\n```"


def polite_text(page):
    """What the browser's accessibility tree has in polite regions."""
    nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    by_id = {node["nodeId"]: node for node in nodes}

    def text(node):
        inside = (text(by_id[child]) for child in node["childIds"] if child in by_id)
        return node.get("name", {}).get("value") or "".join(inside)

    def is_polite(node):
        return any(
            each["name"] == "live" and each["value"]["value"] == "polite" for each in node["properties"]
        )

    return " ".join(text(node) for node in nodes if "properties" in node and is_polite(node))


async def write_history(client, model, session_id):
    """More than a page of rows, with a reply at either end."""
    model.script(*[paragraphs(3)] * 3)
    for size in (1, 60, 60):
        parts = [a.TextPart(text=f"Question {n}") for n in range(size)]
        await client.send(a.MessageSession(session_id=session_id, content=parts))


def test_a_chat_is_heard_once_and_keeps_the_focus(page, account, agent_id, session_id, model):
    account.run(write_history, account.client, model, session_id)
    account.run(ask_first, account.client, agent_id, "write")
    page.add_init_script(LISTEN)
    chat, expected = ChatPage(page, account, session_id, agent_id).open(), []

    def hears(*news):
        expected.extend(news)
        chat.until(lambda: len(page.evaluate("heard")) >= len(expected))
        assert page.evaluate("heard") == expected

    def scroll_to_the_first_question():
        def has_arrived():
            chat.wheel(-100_000)
            return chat.replies.count() and chat.questions.first.inner_text().strip() == "Question 0"

        chat.until(has_arrived)

    scroll_to_the_first_question()
    hears()

    gate = Gate(after="clay")
    model.script(Reply(REPLY, gate=gate))
    chat.send("Soil?")
    expect(chat.answer).to_contain_text("clay")
    expect(chat.box).to_be_focused()
    hears()
    assert faults_in(page) == [], "The tour has no reply under way."
    gate.release()
    hears("Reply: Pears\nThey like clay & sun.\nWater\nPrune\nCode block.")
    assert "They like clay & sun." in polite_text(page)
    chat.finished("Prune")
    expect(chat.box).to_be_focused()

    model.script(Reply("Plums like loam.", gate=Gate(after="Plums")))
    chat.send("And plums?")
    expect(chat.answer).to_contain_text("Plums")
    chat.stop.press("Enter")
    hears("Interrupted reply: Plums")
    expect(chat.box).to_be_focused()

    model.script(HttpError(400, "No figs."), calling(write("~/memory/figs.md", "Figs")), "Noted.")
    chat.send("Figs?")
    hears(f"Error: {chat.log.get_by_role('note', name='Error').locator('span').first.inner_text()}")
    chat.retry.press("Enter")
    hears("A run needs you: Approve this call to write?")
    expect(chat.log.locator(":focus")).to_have_count(1)
    pinned_card(page).button("Approve").press("Enter")
    hears("Reply: Noted.")

    chat.box.press("Escape")
    model.script("Meanwhile.")
    account.send(message(session_id, "And now?"))
    hears("Reply: Meanwhile.")
    chat.settle()
    expect(chat.box, "Leaving the box on purpose lasts.").not_to_be_focused()

    # A row stays while it has the focus, and while a dialog that it opened has.
    details = chat.replies.filter(has_text="Noted.").get_by_role("button", name="Message details")
    details.focus()
    scroll_to_the_first_question()
    expect(details).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Details")
    model.script("Later.")
    account.send(message(session_id, "Anything else?"))
    hears("Reply: Later.")
    assert "Later." in polite_text(page)
    page.keyboard.press("Escape")
    expect(details).to_be_focused()

    menu = page.get_by_role("button", name="Chat menu")
    menu.click()
    page.get_by_role("menuitem", name="Delete").click()
    page.get_by_role("button", name="Cancel").click()
    expect(menu).to_be_focused()
    hears()


def test_the_focus_outlives_pages_rows_and_dialogs(new_page, account, agent_id, product):
    for name in ("first", "second"):
        account.send(a.SaveAgentTool(agent_id=agent_id, tool=WORD_COUNT.model_copy(update={"name": name})))
    page = new_page(account, reduced_motion="reduce")
    main = page.get_by_role("main")

    def button(name):
        return page.get_by_role("button", name=name, exact=True)

    page.goto(routes.agent_url(product.server_url, agent_id, tab="tools"))
    expect(button("Delete first")).to_be_visible()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to content")).to_be_focused()
    page.keyboard.press("Enter")
    expect(main).to_be_focused()

    button("Edit second").press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    expect(button("Edit second")).to_be_focused()

    button("Delete first").press("Enter")
    page.get_by_role("alertdialog").get_by_role("button", name="Delete").press("Enter")
    expect(button("Delete first")).to_have_count(0)
    expect(page.get_by_role("group", name="second", exact=True)).to_be_focused()

    page.get_by_role("navigation").get_by_role("link", name="Settings").press("Enter")
    expect(page.get_by_role("heading", name="Agent Servers")).to_be_visible()
    expect(main).to_be_focused()

    # These are the moving parts that Radix leaves on.
    moving = """(main) => [main, document.querySelector(".sa-docked > div")].map((parent) =>
        ["rt-Skeleton", "rt-SpinnerLeaf"].map((className) => {
            const part = parent.appendChild(Object.assign(document.createElement("span"), {className}));
            part.style.setProperty("--spinner-animation-duration", "1s");
            const count = part.getAnimations().length;
            part.remove();
            return count;
        }))"""
    assert main.evaluate(moving) == [[0, 0], [1, 1]], "Ours hold still, and a host's are left alone."
    page.emulate_media(reduced_motion="no-preference")
    assert main.evaluate(moving) == [[1, 1], [1, 1]]
