"""The Memory tab, as its owner, a writer and a reader."""

import wave
from io import BytesIO

import pytest
from playwright.sync_api import expect

from seed_agents.state import routes
from tests.support.chat_page import Wire
from tests.support.memory_tab import MemoryTab
from tests.support.tool_calls import by_hand, call, picture, write
from tests.support.website import Page

AWKWARD = {
    "회의록_봄.txt": b"spring",
    "회의록_밤.txt": b"night",
    "plan #2 (50%).txt": b"plan",
    "a+b&c=%41.txt": b"",
}
SCRIPT = "<script>localStorage.ran = 1</script>"


@pytest.fixture
def tab_of(new_page, product, account, agent_id):
    return lambda who, **options: MemoryTab(new_page(who, **options), product, account, agent_id)


def silence(seconds):
    with wave.open(data := BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 44100, 0, "NONE", ""))
        sound.writeframes(bytes(88200 * seconds))
    return data.getvalue()


def test_an_owner_adds_downloads_and_deletes_files(tab_of, account, site):
    tab = tab_of(account).visit()
    expect(tab.root).to_contain_text("Memory is empty")
    tab.upload(AWKWARD)
    for name, content in AWKWARD.items():
        tab.open(name)
        assert tab.download() == (name, content)

    tab.button("New file").click()
    tab.answer("Create", path="회의록_봄.txt")
    expect(tab.dialog).to_contain_text("회의록_봄.txt already exists.")
    tab.answer("Create", path=" ~/memory/notes\\2027/ideas.md ")
    expect(tab.row("notes/2027/ideas.md")).to_have_attribute("aria-current", "true")
    expect(tab.editor).to_be_focused()

    tab.drop(tab.row("notes"), {"a.txt": "first", "b.txt": "first"})
    tab.drop(tab.editor, {"top.txt": "dropped"})
    expect(tab.row("top.txt")).to_contain_text("7 B")
    expect(tab.editor).to_have_text("")
    tab.row("notes").hover()
    tab.upload({"a.txt": b"second", "b.txt": b"second"}, "Upload to notes")
    expect(tab.tray).to_contain_text("Do the same for all 2")
    assert tab.stored("notes/a.txt") == b"first"
    tab.button("Keep both").click()
    expect(tab.tray).to_contain_text("notes/b.txt already exists.")
    tab.button("Replace").click()
    expect(tab.tray).to_be_hidden()
    assert [tab.stored(f"notes/{name}.txt") for name in ("a", "a (2)", "b")] == [
        b"first",
        b"second",
        b"second",
    ]

    held = []
    tab.page.route("**/files/memory?*slow.bin&version=*", lambda route: held.append(route))
    tab.upload({"slow.bin": b"x"})
    expect(tab.tray.get_by_role("progressbar")).to_be_visible()
    with tab.page.expect_event("dialog", lambda asked: asked.dismiss() or asked.type == "beforeunload"):
        tab.page.evaluate("setTimeout(() => location.reload())")
    tab.agent_writes("notes/after staying", "")
    expect(tab.row("notes/after staying")).to_be_visible()
    with tab.page.expect_event("requestfailed", lambda request: request.method == "POST"):
        tab.button("Cancel slow.bin").click()
    held.pop().abort()
    expect(tab.tray).to_be_hidden()

    url = site.add(Page("from afar", "text/plain"), "far.txt")
    tab.button("Download from a URL").click()
    tab.answer("Download", url=url, path="top.txt")
    expect(tab.dialog).to_contain_text("top.txt already exists.")
    tab.answer("Download", url=f" {url} ", path="")
    expect(tab.editor).to_have_text("from afar")
    expect(tab.row("downloads/far.txt")).to_be_visible()

    tab.button("Publish to IPFS").click()
    tab.answer("Publish")
    expect(tab.dialog).to_contain_text("ipfs://bafk")
    expect(tab.button("Copy the address")).to_be_visible()
    tab.answer("Close")

    tab.append("!")
    expect(tab.row("downloads/far.txt").get_by_label("Unsaved")).to_be_visible()
    tab.row("downloads").press("Delete")
    expect(tab.dialog).to_contain_text("and so will your unsaved edits")
    tab.answer("Delete")
    expect(tab.root).to_contain_text("No file open")
    expect(tab.row("downloads")).to_be_hidden()
    expect(tab.unsaved).to_be_hidden()
    assert {path.name for path in tab.folder.iterdir()} == {*AWKWARD, "notes", "top.txt"}


def test_a_writers_edit_is_neither_lost_nor_saved_over_the_agents(tab_of, account_as):
    tab = tab_of(account_as("writer"))
    page, wire = tab.page, Wire(tab.page)
    page.on("dialog", lambda dialog: dialog.accept())
    tab.agent_writes("mixed.txt", "\ufeffone\r\ntwo\nthree\rfour\r\n")
    tab.agent_writes("other.txt", "other")
    tab.visit(file="mixed.txt").append("zebra")
    tab.open("other.txt")
    tab.agent_writes("other.txt", "rewritten")
    expect(tab.editor).to_have_text("rewritten")
    page.get_by_role("link", name="Sessions").click()
    page.get_by_role("link", name="Memory").click()
    tab.unsaved.get_by_role("button", name="mixed.txt").click()
    expect(tab.editor).to_contain_text("zebra")
    page.reload()
    expect(tab.editor).to_contain_text("zebra")
    tab.save()
    assert tab.stored("mixed.txt").decode() == "\ufeffone\r\ntwo\nthree\rfour\r\nzebra"
    assert not any("zebra" in str(frame) for frame in wire.sent + wire.received)

    tab.append("s")
    tab.button("Revert").click()
    expect(tab.editor).not_to_contain_text("zebras")
    expect(tab.row("mixed.txt").get_by_label("Unsaved")).to_be_hidden()
    tab.editor.press("ControlOrMeta+z")
    expect(tab.editor).to_contain_text("zebras")

    # No hint tells of this write, so only the save's own check can find it.
    (tab.folder / "mixed.txt").write_text("unannounced")
    tab.editor.press("ControlOrMeta+s")
    expect(tab.notice).to_contain_text("This file changed while you were editing it.")
    assert tab.stored("mixed.txt") == b"unannounced"
    expect(tab.row("mixed.txt").get_by_label("Unsaved")).to_be_visible()
    page.reload()
    tab.button("Compare").click()
    expect(tab.editor).to_contain_text("unannounced")
    tab.save("Overwrite with mine")
    assert tab.stored("mixed.txt").endswith(b"four\r\nzebras")

    tab.append("?")
    tab.agent_writes("mixed.txt", "theirs\n")
    tab.button("Use theirs").click()
    tab.append("mine")
    tab.agent_deletes("mixed.txt")
    expect(tab.notice).to_contain_text("This file was deleted")
    tab.save("Save it again")
    assert tab.stored("mixed.txt") == b"theirs\nmine"
    expect(tab.row("mixed.txt")).to_have_text("mixed.txt 11 B")
    expect(tab.row("mixed.txt").get_by_label("Unsaved")).to_be_hidden()


def test_a_reader_follows_a_tool_rows_link_and_sees_previews(
    tab_of, product, account, account_as, agent_id, session_id
):
    tab = tab_of(account_as("reader"))
    page = tab.page
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{SCRIPT}</svg>'
    for path, content in {
        "a.png": picture((30, 20)),
        "a.wav": silence(60),
        "a.svg": drawing,
        "a.html": SCRIPT,
        "html.png": SCRIPT,
        "latin.txt": b"caf\xe9",
        "huge.mp4": "",
    }.items():
        tab.agent_writes(path, content)
    with (tab.folder / "huge.mp4").open("wb") as huge:
        huge.truncate(32_000_001)
    account.send(by_hand(session_id, write("~/memory/deep/plan #2 (50%).txt", "the plan")))
    page.goto(routes.session_url(product.server_url, session_id, agent_id))
    page.get_by_role("link", name="plan #2 (50%).txt").click()
    tab.append("typed")
    expect(tab.editor).to_have_text("the plan")
    expect(tab.root).to_contain_text("Read-only")
    for name in ("Save", "Delete", "New file", "Upload files", "Download from a URL", "Publish to IPFS"):
        expect(tab.button(name)).to_have_count(0)

    tab.open("a.png")
    expect(tab.root.locator("img")).to_have_js_property("naturalWidth", 30)
    tab.open("a.wav")
    expect(sound := tab.root.locator("audio")).to_have_js_property("duration", 60)
    assert sound.evaluate("sound => sound.seekable.end(0)") == 60
    for path, words in {
        "huge.mp4": "over 32 MB",
        "latin.txt": "not UTF-8",
        "html.png": "cannot show",
    }.items():
        tab.open(path)
        expect(tab.root).to_contain_text(words)
    beside = page.context.new_page()
    for path in ("a.html", "a.svg"):
        tab.open(path)
        expect(tab.editor).to_contain_text(SCRIPT)
        with beside.expect_download():
            address = tab.root.get_by_role("link", name="Download").evaluate("link => link.href")
            beside.evaluate("address => { location = address }", address)
    expect(tab.root.locator("img")).to_have_js_property("naturalWidth", 9)
    assert page.evaluate("localStorage.ran") is None
    tab.agent_deletes("a.svg")
    expect(tab.root).to_contain_text("No such file")

    code = "cp a.wav clip.mp4"  # A browser goes by the bytes, and plays it.
    account.send(by_hand(session_id, call("execute", runtime="shell", description="Copy", code=code)))
    tab.open("clip.mp4")
    expect(tab.root.locator("video")).to_have_js_property("duration", 60)


def test_ten_thousand_files_and_a_large_text_on_a_phone(tab_of, account):
    tab = tab_of(account, viewport={"width": 360, "height": 700})
    wire = Wire(tab.page)
    large = "".join(f"line {number} of a long log\r\n" for number in range(200_000))
    tab.agent_writes("many/7000.md", large)
    for number in {*range(10_000)} - {7000}:
        (tab.folder / f"many/{number}.md").touch()
    tab.visit(file="many/7000.md").append("the end")
    tab.save()
    assert tab.stored("many/7000.md").decode() == large + "the end"
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 360

    tab.button("Back to the files").click()
    expect(tab.row("many/7000.md")).to_be_in_viewport()
    tab.row("many/7000.md").press("End")
    expect(tab.row("many/9999.md")).to_be_focused()
    tab.agent_writes("many/9999.md", "grown")
    expect(tab.row("many/9999.md")).to_contain_text("5 B")
    tab.page.get_by_label("Find a file").fill(" MANY/42 2.md")
    expect(tab.list.get_by_role("listitem")).to_have_count(12)
    expect(tab.root).to_contain_text("10,000 files")
    assert sum(map(len, wire.received)) < 200_000
