import re

from playwright.sync_api import expect

from seed_agents.protocol.actions import AcceptAgentInvite, InviteAgentCollaborator
from seed_agents.state import routes
from tests.support.agents_server import create_session
from tests.support.chat_page import ChatPage
from tests.support.delegation import calling, converse, delegate, results_in
from tests.support.model_server import Gate, Reply, ToolCall
from tests.support.run_page import frozen_card, pinned_card, scripted

ASK = "ctx.waitForEvent({signal: 'approved'}, {label: 'Approve the order'})"


def script_output(chat):
    [result] = chat.account.run(results_in, chat.account.client, chat.session_id)
    return result.output["output"]


def test_answering_with_a_payload_that_outlives_updates_and_a_reload(chat, model, pinned, frozen):
    gate = Gate()
    body = f"return (await Promise.all([{ASK}, ctx.delegate({{brief: 'Price?', title: 'Price'}})]))[0]"
    converse(model, {"Order": [calling(scripted(body)), "Ordered."], "Price": [Reply("Nine.", gate=gate)]})
    chat.open().send("Order them.")
    expect(pinned.pill).to_have_text("Needs you")
    expect(pinned.waits).to_contain_text("Approve the order")
    pinned.button("Add payload").click()
    chat.page.keyboard.type('{"by": "Fri')

    gate.release()
    expect(pinned.line("Price")).to_have_attribute("data-status", "done")
    chat.page.keyboard.type("day")
    expect(pinned.payload).to_have_value('{"by": "Friday')
    pinned.button("Answer").click()
    expect(pinned.root.get_by_role("alert")).to_contain_text("not JSON")

    chat.page.reload()
    expect(pinned.payload).to_have_value('{"by": "Friday')
    pinned.payload.fill('{"by": "Friday", "count": 3}\n')
    pinned.button("Answer").click()
    chat.finished("Ordered.")
    expect(frozen.pill).to_have_text("Done")
    assert script_output(chat)["payload"] == {"by": "Friday", "count": 3}
    assert "Friday" not in chat.page.evaluate("JSON.stringify(localStorage)")


def test_a_wait_deep_in_the_tree_shows_in_every_list_and_on_a_collapsed_card(chat, model, pinned, agent_id):
    buyer = [calling(scripted(f"return await {ASK}")), "Bought."]
    converse(model, {"Order": [calling(delegate("Buy.", title="Buyer")), "Ordered."], "Buy": buyer})
    chat.open().send("Order them.")
    marks = chat.page.locator(".sa-needs-you")
    expect(marks).to_have_count(1)
    listed = chat.page.get_by_role("main").get_by_role("link", name="Needs you")
    chat.page.goto(routes.agent_url(chat.account.client.address.url, agent_id))
    expect(listed).to_contain_text("Order them.")
    chat.page.goto(routes.INDEX)
    listed.click()

    pinned.expect_lines(("Buyer", "Waiting"), ("Order trees", "Waiting"))
    pinned.button("Collapse run").click()
    expect(pinned.lines).to_have_count(0)
    pinned.button("Answer").click()
    chat.finished("Ordered.")
    expect(marks).to_have_count(0)


def test_a_timer_counts_down(chat, model, pinned, frozen):
    converse(model, {"Order": [calling(scripted("await ctx.sleep(ctx.minutes(10))")), "Given up."]})
    chat.open().send("Order them.")
    countdown = pinned.root.get_by_role("timer")
    expect(countdown).to_have_text(re.compile(r"wakes in 9m \d+s"))
    expect(countdown).not_to_have_text(countdown.inner_text())
    pinned.button("Cancel Order trees").click()
    frozen.expect_lines(("Order trees", "Canceled"))


def test_resuming_after_a_budget_pause(chat, model, pinned):
    model.script(calling(ToolCall("read", {"address": "~/self"}), output_tokens=6_000_000), "Carried on.")
    chat.open().send("Go")
    expect(pinned.pill).to_have_text("Paused")
    chat.page.reload()
    expect(pinned.waits).to_contain_text("Paused after 1 round")
    pinned.button("Resume").click()
    chat.finished("Carried on.")
    expect(chat.page.locator(".sa-run")).to_have_count(0)


def test_detached_work_stays_pinned_after_its_turn_has_frozen(chat, model, pinned, frozen):
    model.script(calling(scripted(f"return await {ASK}", **{"await": False})), "Started.", "Still here.")
    chat.open().send("Order them.")
    chat.finished("Started.")
    chat.send("Hello?")
    chat.finished("Still here.")
    chat.page.reload()
    expect(frozen.pill).to_have_text("Done")
    expect(pinned.root).to_have_accessible_name("Run: Order trees")
    pinned.button("Answer").click()
    expect(pinned.root).to_have_count(0)
    frozen.expect_lines(("Order trees", "Done"))


def test_a_refused_answer_says_why_and_keeps_its_payload(chat, model, pinned):
    model.script(calling(scripted(f"return await {ASK}")), "Ordered.")
    chat.open().send("Order them.")
    pinned.button("Add payload").click()
    too_large = f'"{"plum " * 60_000}"'
    pinned.payload.fill(too_large)
    pinned.button("Answer").click()
    expect(chat.page.get_by_role("alert")).to_contain_text(re.compile("The run was not answered.*KiB"))
    assert pinned.payload.input_value() == too_large
    pinned.button("Remove payload").click()
    pinned.button("Answer").click()
    chat.finished("Ordered.")
    expect(chat.page.get_by_role("alert")).to_have_count(0)


def test_a_reader_sees_the_wait_without_its_buttons(chat, model, pinned, agent_id, new_page, new_account):
    model.script(calling(scripted(f"return await {ASK}")))
    chat.open().send("Order them.")
    expect(pinned.button("Answer")).to_be_visible()
    invited = new_account()
    chat.account.send(InviteAgentCollaborator(agent_id=agent_id, account_id=invited.id, role="reader"))
    invited.send(AcceptAgentInvite(agent_id=agent_id))
    reader = new_page(invited)
    reader.goto(chat.url)
    card = pinned_card(reader)
    expect(card.waits).to_contain_text("Approve the order")
    expect(card.waits).to_contain_text("owner or a writer")
    expect(card.root.get_by_role("button", name=re.compile("Answer|Cancel"))).to_have_count(0)


def test_a_visitor_stops_a_turn_that_waits_for_its_sub_agent(model, agent_id, account_as, new_page):
    gate, visitor = Gate(), account_as("visitor")
    converse(model, {"Order": [calling(delegate("Buy.", title="Buyer"))], "Buy": [Reply("No.", gate=gate)]})
    page, session_id = new_page(visitor), visitor.run(create_session, visitor.client, agent_id)
    ChatPage(page, visitor, session_id, agent_id).open().send("Order them.")
    card = pinned_card(page)
    card.expect_lines(("Buyer", "Running"))
    expect(card.button("Cancel Buyer")).to_have_count(0)
    card.button("Cancel run").click()
    frozen_card(page).expect_lines(("Buyer", "Canceled"))
    gate.release()
