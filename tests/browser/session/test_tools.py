"""What each tool's row shows, from real calls on our server."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.agents_server import message
from tests.support.chat_page import Wire
from tests.support.delegation import calling, converse, delegate
from tests.support.model_server import HttpError, ToolCall
from tests.support.tool_calls import by_hand, call, read, write
from tests.support.website import Page, redirect, search_results

PAGE = (
    "<title>Kale</title><article><p>Kale likes <b>cold</b> weather. <img src='{}' alt='leaf'></p></article>"
)


@pytest.fixture(autouse=True)
def tall_window(page):
    page.set_viewport_size({"width": 1100, "height": 2400})


def own_tool(name, body):
    source = f"def main(input):\n    {body}"
    document = {"description": "Counts.", "runtime": "python", "input": {"type": "object"}, "source": source}
    return write(f"~/tools/{name}", json.dumps(document))


def test_each_tool_has_a_view_of_its_own(chat, model, account, site):
    tracker = site.add(Page("gif"))
    target = site.add(Page(PAGE.format(tracker)))
    hit = ("Spacing <b>kale</b>", "https://garden.example/kale", f"Leave 45 cm. ![]({tracker})")
    site.searches["spacing"] = search_results(hit)
    code = "print(6 * 7)\nopen('sum.txt', 'w').write('42')"
    model.script(
        calling(write("~/memory/beds/north.md", "Sow kale."), read("~/memory/gone.md")),
        calling(
            read(site.add(redirect(target))),
            call("web_search", query="spacing"),
            own_tool("count", "return 7"),
        ),
        calling(
            call("execute", runtime="python", description="Do the sum", code=code), call("count", of="beds")
        ),
        calling(
            ToolCall("execute", {"runtime": "shell", "description": "Give up", "code": "echo no >&2; exit 3"})
        ),
        calling(
            call("web_search", q="typo"), ToolCall("status", {"title": "Beds"}), ToolCall("dig", {"cm": 30})
        ),
        "Done.",
    )
    account.send(message(chat.session_id, "Go"))
    account.send(by_hand(chat.session_id, read("~/memory/beds/")))
    chat.open()

    expect(chat.open_tool("north.md")).to_contain_text("Sow kale.")
    memory = chat.tool("north.md").get_by_role("link", name="Open")
    expect(memory).to_have_attribute("href", re.compile(r"/agent/.+&tab=memory&file=beds%2Fnorth.md$"))
    expect(chat.tool("gone.md")).to_contain_text("Failed")
    expect(chat.open_tool("gone.md")).to_contain_text("nothing at gone.md")

    web_page = chat.open_tool(re.compile("ReadKale"))
    expect(web_page.get_by_role("link", name=target)).to_be_visible()
    expect(web_page.locator("strong")).to_have_text("cold")
    expect(chat.tool("spacing")).to_contain_text(re.compile("Search the web.*1 result"))
    expect(chat.open_tool("spacing").get_by_role("link")).to_have_attribute("href", hit[1])
    expect(chat.log.locator("img")).to_have_count(0)

    ran = chat.open_tool("Do the sum")
    expect(chat.tool("Do the sum")).to_contain_text("Exit 0")
    expect(ran.locator(".hljs-built_in").first).to_have_text("print")
    expect(ran).to_contain_text(re.compile(r"Output42\s*Changed filessum.txtadded"))
    expect(chat.tool("Give up")).to_contain_text(re.compile("Run code.*Exit 3"))
    expect(chat.open_tool("Give up")).to_contain_text("Error outputno")

    expect(chat.open_tool("~/tools/count").locator(".hljs-keyword").first).to_have_text("def")
    expect(chat.open_tool("of: beds")).to_contain_text("Result7")
    expect(chat.tool("typo")).to_contain_text("Wrong input")
    expect(chat.open_tool("typo")).to_contain_text(re.compile("'query' is a required.*Contract", re.S))
    expect(chat.open_tool("StatusBeds")).to_contain_text("TitleBeds")
    expect(chat.tool("cm: 30")).to_contain_text(re.compile("dig.*Failed"))

    expect(chat.log.get_by_text("You", exact=True)).to_have_count(1)
    expect(chat.open_tool("You").get_by_role("link")).to_have_text("north.md")


def test_a_delegate_row_leads_to_its_child_and_the_child_back_up(chat, model, page):
    typed = {"type": "object", "properties": {"soil": {"type": "string"}}, "required": ["soil"]}
    children = calling(
        delegate("Ask about **pears**", title="Pears", output=typed), delegate("Plums?", title="Plums")
    )
    answer = calling(ToolCall("return_result", {"soil": "clay"}))
    converse(model, {"Go": [children, "Both are back."], "Ask": [answer, "Sent."], "Plums": [HttpError(400)]})
    chat.open().send("Go")
    chat.finished("Both are back.")
    expect(chat.tool("Plums")).to_contain_text("Failed")
    expect(chat.open_tool("Plums")).to_contain_text("HTTP 400")
    expect(chat.open_tool("Pears")).to_contain_text(re.compile(r'Ask about pears.*"soil": "clay"', re.S))

    chat.tool("Pears").get_by_role("link", name="Open Pears").first.click()
    expect(chat.title).to_have_value("Pears")
    expect(chat.open_tool("soil: clay")).to_contain_text('"soil": "clay"')
    page.get_by_role("link", name="Up to the parent chat").click()
    chat.finished("Both are back.")


def test_running_code_shows_its_output_until_it_is_stopped(chat, model):
    code = "echo sowing; sleep 1; echo watering; sleep 40"
    model.script(calling(call("execute", runtime="shell", description="Tend it", code=code)), "Carrying on.")
    chat.open().send("Go")
    expect(chat.tools.get_by_label("Output so far")).to_have_text("sowing\nwatering")
    expect(chat.tools).to_contain_text("Running…")
    chat.stop.click()
    expect(chat.tools).to_contain_text("Interrupted")
    expect(chat.tools.get_by_label("Output so far")).to_be_hidden()
    chat.send("carry on")
    chat.finished("Carrying on.")


def test_a_result_of_five_megabytes_reaches_the_page_only_as_a_download(chat, model, page):
    wire = Wire(page)
    model.script(
        calling(own_tool("flood", "return 'seed ' * 1_000_000 + 'end'"), call("flood", all=True)), "Done."
    )
    chat.open().send("Go")
    chat.finished("Done.")
    assert not any("seed seed" in frame for frame in wire.received)

    opened = chat.open_tool("all: true")
    expect(opened).to_contain_text("seed seed")
    with page.expect_download() as download:
        opened.get_by_role("link", name="Download the whole output").click()
    assert json.loads(Path(download.value.path()).read_text())["result"] == "seed " * 1_000_000 + "end"
    expect(chat.details_of(chat.tool("all: true"))).to_contain_text("Download the whole output")
    assert sum(map(len, wire.received)) < 250_000
