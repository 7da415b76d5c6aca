from playwright.sync_api import expect

from tests.support.chat_page import Wire, fill_history
from tests.support.composing import Wrench
from tests.support.delegation import calling, converse, finish, plan
from tests.support.model_server import Gate, Reply
from tests.support.run_page import scripted

NEXT = "await ctx.waitForEvent({signal: 'next'});"


def at_once(count, expression):
    return f"await ctx.parallel(Array.from({{length: {count}}}, (_, n) => () => {expression}));"


def logging(start, end):
    return at_once(end - start, f"ctx.log('info', `row ${{n + {start}}}.`)")


def bytes_of_run_patches(frames):
    return sum(len(frame) for frame in frames if "runs_state" in frame)


def test_steps_progress_and_the_three_drawers(chat, model, pinned, frozen):
    body = f"""
  await ctx.step('Save draft', () =>
    ctx.call('write', {{address: '~/memory/order.md', content: '3 plums'}}, {{description: 'Save it'}}))
  await ctx.log('warn', '<b>Frost</b> tonight')
  // ```
  await ctx.step('Confirm', async () => {{
    {NEXT}
    ctx.progress({{fraction: 0.4, label: 'Calling'}})
    {NEXT}
  }})"""
    model.script(calling(scripted(body)), "Ordered.")
    chat.open().send("Order them.")
    pinned.expect_lines(("Order trees", "Waiting"), ("Save draft", "Done"), ("Confirm", "Waiting"))
    pinned.button("Answer").click()
    expect(pinned.root.get_by_role("progressbar")).to_have_attribute("value", "40")
    expect(pinned.line("Order trees")).to_contain_text("Calling")

    calls = pinned.open("Tool calls")
    calls.locator("summary").first.click()
    expect(calls).to_contain_text("3 plums")
    code = pinned.open("Code")
    expect(code.locator(".hljs-keyword").first).to_have_text("export")
    expect(code.locator("pre")).to_contain_text("'Confirm'")
    expect(pinned.open("Activity")).to_contain_text("<b>Frost</b> tonight")

    pinned.button("Answer").click()
    expect(frozen.root.get_by_role("region", name="Activity")).to_contain_text("Order trees finished")


def test_fifty_children_are_not_sent_again_and_keep_the_readers_place(chat, model, pinned, frozen):
    wire, first, rest = Wire(chat.page), Gate(), Gate()
    body = at_once(50, "ctx.delegate({brief: `Bed ${n}.`, title: `Bed ${n}`})")
    beds = {"Bed": [Reply("Fine.", gate=rest)], "Bed 0.": [Reply("Fine.", gate=first)]}
    converse(model, {"Survey": [calling(scripted(body)), "Surveyed."], **beds})
    chat.open().send("Survey the beds.")
    expect(pinned.waits).to_have_text("Waiting on 50 sub-sessions")
    expect(pinned.line("Bed 9")).to_have_attribute("data-status", "running")
    whole = bytes_of_run_patches(wire.received)
    assert pinned.root.bounding_box()["height"] <= chat.page.viewport_size["height"] * 0.4 + 1
    wrench = Wrench(chat.page)
    wrench.choose("Run code")
    expect(chat.page.get_by_role("button", name="Send", exact=True)).to_be_in_viewport(ratio=1)
    wrench.button.click()

    pinned.line("Bed 30").scroll_into_view_if_needed()
    place, seen = pinned.line("Bed 30").bounding_box()["y"], len(wire.received)
    first.release()
    expect(pinned.waits).to_have_text("Waiting on 49 sub-sessions")
    assert pinned.line("Bed 30").bounding_box()["y"] == place
    assert 0 < bytes_of_run_patches(wire.received[seen:]) < whole / 3

    rest.release()
    chat.finished("Surveyed.")
    chat.page.reload()
    expect(frozen.lines).to_have_count(51)
    expect(frozen.line("Order trees")).to_contain_text("50 of 50 done")


def test_a_long_journal_is_a_tail_that_follows_until_the_reader_scrolls(chat, model, pinned):
    wire = Wire(chat.page)
    body = NEXT.join([logging(0, 4900), logging(4900, 4905), logging(4905, 4910), ""])
    model.script(calling(scripted(body)), "Logged.")
    chat.open().send("Log.")
    expect(pinned.pill).to_have_text("Needs you")
    assert not any("row 4899." in frame for frame in wire.received)
    tail = pinned.open("Activity")
    expect(tail.get_by_text("row 4899.")).to_be_in_viewport()
    expect(tail.locator(".sa-run-entry")).to_have_count(200)

    seen = len(wire.received)
    pinned.button("Answer").click()
    expect(tail.get_by_text("row 4904.")).to_be_in_viewport()
    assert not any("row 4899." in frame for frame in wire.received[seen:])

    line = tail.get_by_text("row 4800.")
    line.scroll_into_view_if_needed()
    place = line.bounding_box()["y"]
    pinned.button("Answer").click()
    expect(tail).to_contain_text("row 4909.")
    expect(pinned.pill).to_have_text("Needs you")
    assert abs(line.bounding_box()["y"] - place) <= 1


def test_a_lost_patch_and_a_cut_socket_are_made_good(chat, model, pinned):
    wire = Wire(chat.page)
    steps = "".join(
        f"await ctx.step('{name}', async () => {{ {NEXT} }});" for name in ("Dig", "Sow", "Water")
    )
    model.script(calling(scripted(steps)), "Done.")
    chat.open().send("Go")
    tail = pinned.open("Activity")
    expect(pinned.pill).to_have_text("Needs you")

    lost = []
    wire.lose_received = lambda frame: "Sow" in frame and not lost and not lost.append(frame)
    pinned.button("Answer").click()
    chat.until(lambda: lost)
    pinned.open("Code")
    expect(pinned.line("Sow")).to_be_visible()

    pinned.open("Activity")
    wire.cut()
    chat.until(lambda: len(wire.sockets) == 2)
    pinned.button("Answer").click()
    expect(tail).to_contain_text("step: Water")


def test_a_card_far_up_the_history_is_read_when_the_reader_gets_there(chat, model, account, frozen):
    model.script(calling(plan(dig="done")), "Dug.")
    account.run(finish, account.client, chat.session_id, "Dig.")
    account.run(fill_history, account.client, model, chat.session_id, 30)
    wire = Wire(chat.page)
    chat.open().finished("Reply 29")
    assert not any("Orchard" in frame for frame in wire.received)
    chat.until(lambda: chat.wheel(-20_000) or frozen.root.count())
    frozen.expect_lines(("Dig", "Done"))
