from playwright.sync_api import expect

from seed_agents.state import routes
from tests.support.chat_page import paragraphs
from tests.support.delegation import calling, converse, delegate
from tests.support.model_server import Gate, HttpError, Reply, ToolCall
from tests.support.run_page import scripted

LOOK = ToolCall("read", {"address": "~/self"})
NAPS = "await Promise.all(Array.from({length: 160}, () => ctx.sleep(0))); return 1;"


def names_in(region):
    return region.locator("li .sa-timeline-name > :last-child")


def test_a_timeline_grows_folds_and_comes_back_and_the_agent_adds_it_up(
    chat, model, pinned, frozen, agent_id
):
    page, gate = chat.page, Gate()
    steps = {
        "Plant": [
            calling(LOOK),
            calling(delegate("Dig")),
            calling(scripted(NAPS, "Naps")),
            "Planted.",
            "Hi.",
        ],
        "Dig": [Reply("Dug.", gate=gate)],
    }
    converse(model, steps)
    chat.open().send("Plant")
    gate.wait()
    live = pinned.open("Timeline")
    so_far = ["scripted", "Read ~/self", "scripted", "Waiting for children", "Dig", "Model call"]
    expect(names_in(live)).to_have_text(so_far)
    expect(live.get_by_role("listitem").last).to_contain_text("running for")
    gate.release()
    chat.finished("Planted.")
    timeline = frozen.root.get_by_role("region", name="Timeline")
    expect(timeline).to_contain_text("Naming the chat")

    page.set_viewport_size({"width": 360, "height": 740})
    page.reload()
    expect(timeline).to_contain_text("114 tokens (72 in, 42 out) · cost unknown")
    expect(frozen.root.locator(".sa-run-cost")).to_have_text("cost unknown")
    expect(names_in(timeline)).to_have_count(10)
    for name, rows in (("Naps", 14), ("151 to 160", 24)):
        timeline.get_by_role("button", name=f"Steps of {name}").press("Enter")
        expect(names_in(timeline)).to_have_count(rows)
    expect(timeline.get_by_text("Sleeping")).to_have_count(10)
    assert timeline.evaluate("(it) => it.scrollWidth <= it.clientWidth")

    model.script(HttpError(429, headers={"retry-after": "1"}))
    chat.send("Hello")
    chat.finished("Hi.")
    details = chat.details_of(chat.replies.last)
    expect(details).to_contain_text("Unknown: a custom or Ollama endpoint")
    turn = details.get_by_role("region", name="Timeline")
    expect(names_in(turn)).to_have_text(["Failed scripted", "scripted"])
    expect(turn.locator("[data-kind=other]")).to_contain_text("Other")

    page.keyboard.press("Escape")
    page.evaluate("window.stayed = true")
    timeline.get_by_role("link", name="Dig").press("Enter")
    chat.finished("Dug.")
    assert page.evaluate("window.stayed")

    page.goto(routes.agent_url(chat.account.client.address.url, agent_id, tab="cost"))
    page.get_by_role("button", name="Last 7 days").click()
    table = page.get_by_role("table", name="Last 7 days, by model")
    expect(table.get_by_role("cell")).to_have_text(["7", "133", "unknown"])


def test_a_drawer_opens_below_its_button_at_the_end_of_a_chat(chat, model, frozen):
    converse(model, {"Plant": [paragraphs(30), calling(delegate("Dig")), "Planted."], "Dig": ["Dug."]})
    chat.open().send("Plant")
    chat.finished("Paragraph 29")
    chat.send("Go on")
    chat.finished("Planted.")
    expect(frozen.pill).to_have_text("Done")
    chat.settle()
    button = frozen.button("Timeline")
    y = button.bounding_box()["y"]
    expect(frozen.open("Timeline").get_by_role("link", name="Dig")).to_be_visible()
    chat.settle()
    assert button.bounding_box()["y"] == y
