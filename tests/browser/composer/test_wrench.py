import pytest
from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ToolDocument
from tests.support.agents_server import definition, log_of
from tests.support.chat_page import ChatPage, Wire
from tests.support.composing import Wrench
from tests.support.model_server import Gate, Reply, ToolCall

PLANT = {
    "type": "object",
    "required": ["bed", "rows"],
    "properties": {
        "bed": {"type": "string", "pattern": "^[A-Z]$", "description": "One capital letter."},
        "rows": {"type": "integer", "minimum": 1},
        "depth": {"type": ["number", "null"], "default": 2.5},
        "water": {"type": "boolean", "default": True},
        "label": {"type": "boolean"},
        "size": {"enum": ["small", 2]},
        "code": {"type": "string"},
        "seeds": {"type": "array", "items": {"type": "string"}},
        "soil": {"type": "object", "required": ["ph"], "properties": {"ph": {"type": "number"}}},
        "cover": {"type": "object", "required": ["kind"], "properties": {"kind": {"type": "string"}}},
        "extra": {"anyOf": [{"type": "string"}, {"type": "array"}]},
    },
}


@pytest.fixture
def wrench(chat):
    return Wrench(chat.page)


@pytest.fixture
def plant(account, agent_id):
    source = "def main(input):\n    return input\n"
    tool = ToolDocument(name="plant", description="Plants.", input=PLANT, source=source, runtime="python")
    account.send(a.SaveAgentTool(agent_id=agent_id, tool=tool))


def events(chat):
    return chat.account.run(log_of, chat.account.client, chat.session_id)


def test_a_write_and_a_read_join_the_log_for_the_agent_to_see(chat, wrench, model):
    chat.open()
    wrench.run("Write", Address=" ~/memory/beds.md ", Content="North:\n\tkale  \n")
    wrench.choose("Read")
    chat.page.keyboard.type("~/memory/missing.md\n")
    expect(wrench.palette.get_by_role("alert")).to_contain_text("missing.md")
    wrench.field("Address").fill("~/memory/beds.md")
    wrench.field("Address").press("Enter")
    expect(wrench.palette).to_be_hidden()
    expect(chat.box).to_be_focused()

    expect(chat.tools).to_have_count(3)
    assert {event.actor for event in events(chat)} == {"user"}
    assert events(chat)[-1].output["content"] == "North:\n\tkale  \n"
    assert not model.turns
    chat.send("What grows?")
    chat.finished("OK.")
    assert "kale" in str(model.turns[-1].messages)
    wrench.choose("Write")
    expect(wrench.field("Content")).to_have_value("")


def test_it_lists_what_the_agent_is_granted(chat, wrench, account, agent_id, model, plant):
    chat.open()
    wrench.button.click()
    callables = ["Seed attributes", "Run code", "Query Seed", "Search Seed", "Search the web", "plant"]
    expect(wrench.tools).to_have_text(["Read", "Write", *callables])
    chat.page.keyboard.press("Escape")
    expect(wrench.palette).to_be_hidden()
    account.send(a.UpdateAgent(agent_id=agent_id, definition=definition(model.name, tools=["web_search"])))
    wrench.button.click()
    expect(wrench.tools).to_have_text(["Read", "Write", "Search the web"])


def test_a_generated_form_checks_keeps_and_sends_its_values(chat, wrench, plant):
    wire = Wire(chat.page)
    chat.open()
    wrench.choose("plant")
    palette, field, sent = wrench.palette, wrench.field, len(wire.sent)
    expect(field("Depth")).to_have_value("2.5")
    field("Rows").fill("1,5")
    field("Extra").fill("[1,")
    palette.get_by_text("Soil", exact=True).click()
    field("Ph").fill("sour")
    palette.get_by_text("Soil", exact=True).click()
    wrench.run_button.click()
    expect(field("Bed")).to_be_focused()
    expect(field("Bed")).to_have_accessible_description("This is required. One capital letter.")
    expect(palette.get_by_role("alert")).to_contain_text(["required", "a number", "a number", "not JSON"])

    for name, text in {"Bed": "north", "Rows": " 3 ", "Extra": "[1, null]", "Ph": "6.5"}.items():
        field(name).fill(text)
    field("Code").press_sequentially("a\n  b")
    field("Water").uncheck()
    field("Size").select_option("2")
    for index, seed in enumerate(["kale", "weed", "leek"], 1):
        palette.get_by_role("button", name="Add to Seeds").click()
        field(f"Seeds {index}").fill(seed)
    palette.get_by_role("button", name="Remove Seeds 2").click()
    assert not [frame for frame in wire.sent[sent:] if "event" in frame]

    wrench.run_button.click()
    link = palette.get_by_role("link", name="Show it in the chat")
    expect(link).to_be_visible()
    miss = chat.account.send(a.GetSession(session_id=chat.session_id)).events[-1]
    expect(link).to_have_attribute("href", f"#event={miss.id}")
    link.click()
    expect(chat.tools.last).to_be_in_viewport()
    expect(field("Bed")).to_have_attribute("aria-invalid", "true")
    expect(field("Bed")).to_have_value("north")

    field("Bed").fill("N")
    wrench.run_button.click()
    expect(palette).to_be_hidden()
    assert events(chat)[-1].output["result"] == {
        "bed": "N",
        "rows": 3,
        "depth": 2.5,
        "water": False,
        "size": 2,
        "code": "a\n  b",
        "seeds": ["kale", "leek"],
        "soil": {"ph": 6.5},
        "extra": [1, None],
    }


def test_it_is_disabled_while_the_agent_works(chat, wrench, model):
    gate = Gate(after="First")
    model.script(Reply("First and last.", gate=gate))
    chat.open()
    wrench.choose("Read")
    wrench.field("Address").fill("~/self")
    chat.send("Hello")
    expect(wrench.button).to_be_disabled()
    expect(wrench.run_button).to_be_disabled()
    expect(wrench.palette.get_by_role("status")).to_contain_text("The agent is working")
    wrench.palette.get_by_role("button", name="Close the tools").click()
    wrench.button.click(force=True)
    expect(chat.page.get_by_role("tooltip")).to_contain_text("The agent is working")

    gate.release()
    chat.finished("last.")
    expect(wrench.palette).to_be_hidden()
    wrench.choose("Read")
    expect(wrench.field("Address")).to_have_value("~/self")


def test_it_is_disabled_for_a_visitor_who_may_only_chat(new_page, new_account, account, agent_id):
    account.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=True))
    account.send(a.SetAgentPublicChat(agent_id=agent_id, public_chat=True))
    visitor = new_account()
    session_id = visitor.send(a.CreateSession(agent_id=agent_id)).session_id
    page = new_page(visitor)
    page.goto(ChatPage(page, visitor, session_id, agent_id).url)
    wrench = Wrench(page)
    expect(wrench.button).to_have_accessible_description("Running a tool needs write access to this agent.")
    expect(wrench.button).to_be_disabled()


def test_a_line_replaces_the_composer_while_the_parent_drives(chat, model, account, agent_id):
    gate = Gate(after="Dig")
    model.script(Reply("", calls=[ToolCall("delegate", {"brief": "Dig"})]), Reply("Digging done.", gate=gate))
    chat.open().send("Go")
    gate.wait()
    (session,) = account.send(a.ListSessions(parent_session_id=chat.session_id)).sessions
    child = ChatPage(chat.page, account, session.id, agent_id).open()
    expect(chat.page.get_by_role("link", name="Open the parent")).to_have_attribute("href", chat.url)
    expect(child.box).to_be_hidden()

    gate.release()
    child.finished("done.")
    expect(child.box).to_be_editable()
    expect(child.open().box).to_be_editable()
