from playwright.sync_api import expect

from tests.support.delegation import calling
from tests.support.model_server import ToolCall
from tests.support.tool_calls import attach, message_with, picture

CONTINUE = ToolCall(
    "continue_session",
    {
        "reason": "topic_change",
        "title": "Pruning",
        "description": "When to prune.",
        "handoff": {
            "purpose": "Prune trees <2 m tall.",
            "currentRequest": "Say when to prune.",
            "cautions": ["Never in frost."],
        },
    },
)


def test_the_tab_that_watches_follows_the_conversation_once(chat, model):
    model.script("Plums.", calling(CONTINUE), "In summer.", "Still plums.")
    chat.open().send("What shall I plant?")
    chat.finished("Plums.")
    chat.send("When do I prune?")
    expect(chat.title).to_have_value("Pruning")
    chat.finished("In summer.")

    handoff = chat.page.get_by_role("group", name="Handoff")
    expect(handoff).to_contain_text("Prune trees <2 m tall.")
    handoff.get_by_text("Handoff notes").click()
    expect(handoff.get_by_text("Never in frost.")).to_be_visible()
    expect(chat.log).not_to_contain_text("session_continuation")

    handoff.get_by_role("link").click()
    expect(chat.page.get_by_role("note").filter(has_text="continues in Pruning")).to_be_visible()
    chat.send("What was it again?")
    chat.finished("Still plums.")
    assert chat.session_id in chat.page.url


def test_a_tab_that_comes_later_stays_and_is_shown_the_way(chat, model, account):
    model.script(calling(CONTINUE), "In summer.")
    photo = account.run(attach, account.client, chat.session_id, "tree.png", picture((40, 30)))
    account.send(message_with(chat.session_id, photo))
    link = chat.open().page.get_by_role("note").get_by_role("link", name="Pruning")
    expect(link).to_be_visible()
    assert chat.session_id in chat.page.url
    link.click()
    chat.finished("In summer.")
    expect(chat.questions.get_by_role("img", name="tree.png")).to_have_js_property("naturalWidth", 40)
