import re

from playwright.sync_api import expect

from tests.support.delegation import calling, converse, delegate, plan
from tests.support.model_server import Gate, HttpError, Reply, ToolCall


def two_children(model):
    pears, plums, closing = Gate(), Gate(), Gate()
    converse(
        model,
        {
            "Pear or plum": [
                calling(
                    plan(survey="done", ask="running", decide="pending"),
                    delegate("Soil for pears?", title="Pears"),
                    delegate("Soil for plums?", title="Plums"),
                ),
                calling(plan(survey="done", ask="done", decide="done")),
                Reply("Plant the plum.", gate=closing),
            ],
            "Soil for pears": [Reply("Clay.", gate=pears)],
            "Soil for plums": [Reply("Loam.", gate=plums)],
        },
    )
    return pears, plums, closing


def asking(pears, plums):
    return (
        ("Survey", "Done"),
        ("Ask", "Running"),
        ("Pears", pears),
        ("Plums", plums),
        ("Decide", "Not started"),
    )


def kinds_of_rows(chat):
    return chat.log.locator(".sa-row").evaluate_all("rows => rows.map(row => row.dataset.kind)")


def test_a_plan_is_pinned_then_freezes_and_reloads_the_same(chat, model, pinned, frozen):
    pears, plums, closing = two_children(model)
    chat.open().send("Pear or plum?")
    pinned.expect_lines(*asking("Running", "Running"))
    expect(pinned.waits).to_have_text("Waiting on 2 sub-sessions")
    expect(pinned.root.get_by_role("meter", name="Context used")).to_be_visible()
    clock = pinned.root.locator(".sa-run-head time")
    expect(clock).not_to_have_text(clock.inner_text())

    pears.release()
    expect(pinned.waits).to_have_text("Waiting on 1 sub-session")
    chat.page.reload()
    pinned.expect_lines(*asking("Done", "Running"))
    expect(frozen.root).to_have_count(0)

    # The plan settles while the run is still writing its answer.
    plums.release()
    expect(frozen.pill).to_have_text("Running")
    expect(pinned.root).to_have_count(0)
    closing.release()
    chat.finished("Plant the plum.")
    expect(frozen.pill).to_have_text("Done")
    expect(frozen.root).to_contain_text("95 tokens")
    assert kinds_of_rows(chat) == ["user", "tool", "tool", "run", "assistant"]

    expect(frozen.open("Activity")).to_contain_text("Plums finished")
    before = frozen.root.inner_text()
    chat.page.reload()
    expect(frozen.root).to_have_text(before, use_inner_text=True)
    assert kinds_of_rows(chat) == ["user", "tool", "tool", "run", "assistant"]

    frozen.root.get_by_role("link", name="Pears").click()
    expect(chat.answer).to_have_text("Clay.")
    expect(chat.page.locator(".sa-run")).to_have_count(0)


def test_canceling_a_child_and_then_the_run(chat, model, pinned, frozen):
    two_children(model)
    chat.open().send("Pear or plum?")
    chat.tool("Pears").locator("summary").first.click()
    in_its_row = chat.tool("Pears").locator(".sa-run-line")
    expect(in_its_row).to_contain_text("Pears")
    expect(in_its_row).to_have_attribute("data-status", "running")
    pinned.button("Cancel Pears").press("Enter")
    expect(in_its_row).to_have_attribute("data-status", "canceled")
    pinned.expect_lines(*asking("Canceled", "Running"))
    expect(pinned.root).to_be_focused()
    pinned.button("Cancel run").press("Enter")
    expect(frozen.pill).to_have_text("Canceled")
    stopped = [(label, "Canceled") for label in ("Ask", "Pears", "Plums")]
    frozen.expect_lines(("Survey", "Done"), *stopped, ("Decide", "Not started"))
    expect(chat.box).to_be_focused()
    expect(frozen.root.get_by_role("button", name="Cancel")).to_have_count(0)
    expect(pinned.root).to_have_count(0)


def test_failures_show_on_the_card_and_retry_stays(chat, model, frozen):
    parent = [
        calling(plan(ask="running"), delegate("Soil?", title="Pears")),
        HttpError(400, "Out of credit."),
    ]
    converse(model, {"Go": parent, "Soil": [HttpError(400, "No such model.")]})
    chat.open().send("Go")
    expect(frozen.pill).to_have_text("Failed")
    frozen.expect_lines(("Ask", "Failed"))
    expect(frozen.lines).to_contain_text("No such model.")
    expect(frozen.root).to_contain_text("Out of credit.")
    expect(chat.retry).to_be_visible()


def test_steps_left_open_are_named(chat, model, frozen):
    converse(model, {"Go": [calling(plan(dig="done", water="running")), "That is all."]})
    chat.open().send("Go")
    expect(frozen.root).to_contain_text("Ended with steps still open: Water.")


def test_a_child_with_a_typed_result_has_its_own_card(chat, model, pinned, frozen):
    gate = Gate()
    schema = {"type": "object", "properties": {"soil": {"type": "string"}}}
    child = [
        calling(plan(test="running")),
        calling(ToolCall("return_result", {"soil": "clay"}), gate=gate),
        "Sent.",
    ]
    converse(
        model, {"Go": [calling(delegate("Soil?", title="Pears", output=schema)), "Clay."], "Soil": child}
    )
    chat.open().send("Go")
    pinned.root.get_by_role("link", name="Pears").click()
    pinned.expect_lines(("Test", "Running"))
    gate.release()
    expect(frozen.pill).to_have_text("Done")
    expect(pinned.root).to_have_count(0)


def test_a_plain_turn_has_a_context_meter_and_no_card(chat, model):
    model.script(*(Reply(f"Read {n}.", input_tokens=n * 1280) for n in (10, 72, 90)))
    meter, warning = (
        chat.page.get_by_role("meter", name="Context used"),
        chat.page.locator(".sa-context-warning"),
    )
    chat.open().send("One")
    expect(meter).to_have_attribute("aria-valuetext", "Context: 12.8k of 128k tokens")
    expect(warning).to_have_count(0)
    chat.send("Two")
    expect(warning).to_have_text(re.compile("72% full. The agent may soon"))
    chat.send("Three")
    expect(warning).to_have_text(re.compile("90% full. The next reply may not fit"))
    chat.page.reload()
    expect(meter).to_have_text("90%")
    expect(chat.page.locator(".sa-run")).to_have_count(0)
