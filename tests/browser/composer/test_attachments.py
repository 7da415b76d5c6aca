from base64 import b64decode

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state.file_urls import attachment_url
from tests.browser.test_sign_in import sign_out
from tests.support.agents_server import log_of
from tests.support.chat_page import Wire
from tests.support.composing import attach, transfer

PNG = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
UPLOADS = "**/files/attachment?*name=*"
COUNT_KEPT = """async () => {
    const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const database = await result(indexedDB.open("sa-files"));
    return result(database.transaction("files").objectStore("files").count());
}"""


def chips(page):
    return page.get_by_role("list", name="Attachments").get_by_role("listitem")


def sent_files(account, session_id):
    (message,) = (each for each in account.run(log_of, account.client, session_id) if each.role == "user")
    read = (
        a.ReadSessionAttachment(session_id=session_id, attachment_id=each.id) for each in message.attachments
    )
    return {reply.attachment.name: reply.data for reply in map(account.send, read)}


def test_chosen_dropped_and_pasted_files_outlive_a_reload_and_are_sent(chat, account):
    page = chat.open().page
    attach(page, {"회의록_봄.txt": b"spring", "unwanted.txt": b"no", "dot.png": ("image/png", PNG)})
    transfer(chat.log, "drop", files={"회의록_밤.txt": b"night"})
    transfer(chat.box, "paste", {"text/plain": "plan #2 (50%).txt"}, {"plan #2 (50%).txt": b"plan"})
    page.get_by_role("button", name="Remove unwanted.txt").click()
    chat.box.fill("See these")
    expect(page.get_by_role("progressbar")).to_have_count(0)

    page.reload()
    expect(chips(page)).to_have_count(4)
    expect(chips(page).locator("img")).to_have_js_property("naturalWidth", 1)
    chat.box.press("Enter")
    chat.finished("OK.")
    assert chat.stored_questions() == ["See these"]
    assert sent_files(account, chat.session_id) == {
        "회의록_봄.txt": b"spring",
        "dot.png": PNG,
        "회의록_밤.txt": b"night",
        "plan #2 (50%).txt": b"plan",
    }
    expect(chips(page)).to_have_count(0)
    assert page.evaluate(COUNT_KEPT) == 0


def test_send_waits_for_uploads_which_can_be_cancelled_retried_and_resumed(chat, account):
    held = []
    page = chat.open().page
    page.route(UPLOADS, lambda route: held.append(route))
    attach(page, {"slow.txt": b"slow", "kept.txt": b"kept"})
    expect(page.get_by_role("progressbar")).to_have_count(2)
    chat.send("Look")
    expect(page.get_by_text("Sends once the files are uploaded")).to_be_visible()

    with page.expect_request(lambda request: "kept.txt" in request.url):
        page.get_by_role("button", name="Cancel slow.txt").click()
    expect(page.get_by_text("Sends once the files are uploaded")).to_be_hidden()
    with page.expect_request(UPLOADS):
        held.pop().abort()
    expect(page.get_by_role("progressbar")).to_have_count(1)
    held.pop().abort()
    expect(chips(page).get_by_role("alert")).to_contain_text("broke off")
    page.get_by_role("button", name="Retry kept.txt").click()
    expect(page.get_by_role("progressbar")).to_have_count(1)

    with page.expect_request(UPLOADS):
        page.reload()
    chat.box.press("Enter")
    expect(page.get_by_text("Sends once the files are uploaded")).to_be_visible()
    held.pop().continue_()
    chat.finished("OK.")
    assert sent_files(account, chat.session_id) == {"kept.txt": b"kept"}


def test_a_message_that_was_lost_comes_back_with_its_files(chat, account):
    wire = Wire(chat.page)
    attach(chat.open().page, {"notes.txt": b"notes"})
    wire.lose_sent = lambda frame: "attachments" in frame
    chat.box.press("Enter")
    expect(chat.questions).to_have_count(1)
    wire.lose_sent = lambda frame: False
    chat.page.reload()
    expect(chat.not_sent).to_be_visible()
    expect(chips(chat.page)).to_have_count(1)
    chat.box.press("Enter")
    chat.finished("OK.")
    assert chat.stored_questions() == ["Attached: notes.txt"]
    assert sent_files(account, chat.session_id) == {"notes.txt": b"notes"}


def test_files_for_a_new_chat_make_no_chat_until_they_are_sent(page, account, agent_id):
    page.goto("/")
    attach(page, {"a.txt": b"a", "b.txt": b"b"})
    box = page.get_by_role("textbox", name="Message")
    box.fill("Compare")
    assert page.evaluate(COUNT_KEPT) == 2
    page.reload()
    expect(chips(page)).to_have_count(2)
    assert account.send(a.ListSessions()).sessions == []

    box.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("OK.")
    (session,) = account.send(a.ListSessions()).sessions
    assert sent_files(account, session.id) == {"a.txt": b"a", "b.txt": b"b"}


def test_limits_are_stated_and_signing_out_forgets_the_files(chat, tmp_path):
    page = chat.open().page
    with (huge := tmp_path / "huge.bin").open("wb") as file:
        file.truncate(100 * 2**20 + 1)
    expect(page.get_by_role("button", name="Attach a file")).to_be_enabled()
    page.locator("input[type=file]").set_input_files(huge)
    expect(page.get_by_role("alert")).to_contain_text("huge.bin is over the limit of 100 MiB")
    attach(page, {f"{n}.txt": bytes([n]) for n in range(17)})
    expect(page.get_by_role("alert")).to_contain_text("16 files")
    expect(chips(page)).to_have_count(16)
    expect(page.get_by_role("progressbar")).to_have_count(0)

    sign_out(page)
    assert page.evaluate(COUNT_KEPT) == 0


def test_a_stored_page_downloads_under_its_name_and_a_picture_shows(chat, account, product):
    def url_of(name, mime_type, content):
        action = a.UploadSessionAttachment(
            session_id=chat.session_id, name=name, mime_type=mime_type, content=content
        )
        return attachment_url(product.server_url, chat.session_id, account.send(action).attachment.id)

    page = chat.open().page
    for name, mime_type in (("회의록 #2 (50%).html", "text/html"), ("drawing.svg", "image/svg+xml")):
        url = url_of(name, mime_type, f"<script>localStorage.ran = '{name}'</script>".encode())
        with page.expect_download() as download:
            page.evaluate("(url) => { location.href = url }", url)
        assert download.value.suggested_filename == name
    assert page.evaluate("localStorage.ran") is None

    page.goto(url_of("dot.png", "image/png", PNG))
    expect(page.locator("img")).to_have_js_property("naturalWidth", 1)
