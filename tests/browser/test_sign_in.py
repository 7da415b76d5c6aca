import pytest
from playwright.sync_api import expect

from seed_agents.accounts import local_account, local_sign_in_path
from seed_agents.protocol.words import key_from_words
from seed_agents.settings import WebSettings
from seed_agents.state import routes
from tests.support.agents_server import message
from tests.support.sdk import run_sdk


def invitation(page):
    return page.get_by_role("heading", name="Sign in to Seed Agents")


def open_account_menu(page):
    page.get_by_role("button", name="Account:").click()
    return page.get_by_role("dialog", name="Account")


def expect_signed_in_as(page, account_id):
    expect(open_account_menu(page)).to_contain_text(account_id)
    page.keyboard.press("Escape")


def sign_out(page):
    with page.expect_event("load"):
        open_account_menu(page).get_by_role("button", name="Sign out").click()
    expect(invitation(page)).to_be_visible()


def choose(page, way):
    page.get_by_role("tab", name=way).click()
    return page.get_by_role("tabpanel", name=way)


def socket_traffic(page):
    frames = []

    def record(socket):
        socket.on("framesent", lambda frame: frames.append(str(frame)))
        socket.on("framereceived", lambda frame: frames.append(str(frame)))

    page.on("websocket", record)
    return frames


@pytest.mark.parametrize("route", ["/", routes.AGENT, routes.SESSION, "/no/such/page"])
def test_every_page_invites_sign_in(guest_page, route):
    guest_page.goto(route.replace("[", "").replace("]", ""))
    expect(invitation(guest_page)).to_be_visible()
    expect(guest_page.get_by_text("this computer’s own account")).to_be_visible()


def test_the_local_link_works_once_and_a_cleared_browser_loses_nothing(product, new_page):
    settings = WebSettings(data_dir=product.data_dir)
    link, local_id = local_sign_in_path(settings), local_account(settings).key.account_id
    first, second = new_page(), new_page()
    for _ in range(2):
        first.goto(link)
        expect_signed_in_as(first, local_id)
    second.goto(link)
    second.get_by_role("link", name="Sign in another way").click()
    form = choose(second, "Key file")
    form.get_by_label("Key file").set_input_files(product.data_dir / "account.hmkey.json")
    form.get_by_role("button", name="Sign in").click()
    expect_signed_in_as(second, local_id)


def test_a_new_account_comes_back_from_its_download(guest_page):
    page = guest_page
    page.goto("/")
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_role("button", name="Continue")).to_be_disabled()
    shown = page.get_by_role("list", name="Your recovery words").inner_text()
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    page.get_by_role("button", name="Continue").click()
    expect_signed_in_as(page, key_from_words(shown).account_id)

    sign_out(page)
    form = choose(page, "Key file")
    form.get_by_label("Key file").set_input_files(download.value.path())
    form.get_by_role("button", name="Sign in").click()
    expect_signed_in_as(page, key_from_words(shown).account_id)


def test_words_survive_a_mistake_and_lead_back_to_the_page(product, guest_page, account, agent_id):
    page, traffic = guest_page, socket_traffic(guest_page)
    address = routes.agent_url(product.server_url, agent_id)
    page.goto(address)
    form = choose(page, "Recovery words")
    words, submit = form.get_by_label("Recovery words"), form.get_by_role("button", name="Sign in")
    words.fill(f"{account.words}qq")
    submit.click()
    expect(form.get_by_role("alert")).to_contain_text("Word 12")
    choose(page, "Key file")
    choose(page, "Recovery words")
    expect(words).to_have_value(f"{account.words}qq")

    words.fill(account.words)
    page.route("**/auth/words", lambda route: route.abort(), times=1)
    submit.click()
    expect(form.get_by_role("alert")).to_contain_text("did not answer")
    submit.click()
    expect_signed_in_as(page, account.id)
    assert page.url == product.url + address
    (cookie,) = page.context.cookies()
    assert account.id in "".join(traffic)
    for secret in (account.words, cookie["value"]):
        assert secret not in "".join(traffic) + page.evaluate("document.cookie") + product.stderr


def test_enter_signs_in_with_a_passphrase(guest_page, account):
    guest_page.goto("/")
    form = choose(guest_page, "Recovery words")
    form.get_by_label("Recovery words").fill(account.words)
    form.get_by_label("Passphrase").fill("合言葉")
    guest_page.keyboard.press("Enter")
    expect_signed_in_as(guest_page, key_from_words(account.words, "合言葉").account_id)


def test_a_protected_key_file_from_seeds_own_sdk(guest_page, account):
    text = run_sdk(
        """
        const {create, stringify} = await sdk("keyfile");
        const profile = {name: "<i>Research</i>"};
        const key = unhex(input.seed);
        return stringify(await create({publicKey: input.id, key, password: "pw", profile}));
        """,
        {"id": account.id, "seed": account.key.seed.hex()},
    )
    guest_page.goto("/")
    form = choose(guest_page, "Key file")
    file = {"name": "a.hmkey.json", "mimeType": "application/json", "buffer": text.encode("utf-16")}
    form.get_by_label("Key file").set_input_files(file)
    form.get_by_label("Password").fill("wrong")
    form.get_by_label("Password").press("Enter")
    expect(form.get_by_role("alert")).to_contain_text("password does not open")
    form.get_by_label("Password").fill("pw")
    form.get_by_label("Password").press("Enter")
    expect(guest_page.get_by_role("button", name="Account:")).to_have_text("<i>Research</i>")


def test_signing_out_reaches_other_tabs_and_no_other_browser(
    product, page, new_page, account, agent_id, session_id
):
    other_tab, other_browser = page.context.new_page(), new_page(account)
    traffic = socket_traffic(other_tab)
    account.send(message(session_id, "Said before"))
    for each in (page, other_tab, other_browser):
        each.goto(routes.session_url(product.server_url, session_id, agent_id))
        expect(each.get_by_text("OK.", exact=True)).to_be_visible()
    for each in (page, other_tab):
        each.get_by_role("textbox", name="Message").fill("A private draft")
    page.wait_for_function("() => JSON.stringify(localStorage).includes('A private draft')")

    sign_out(page)
    expect(invitation(other_tab)).to_be_visible()
    account.send(message(session_id, "Said afterwards"))
    expect(other_browser.get_by_text("Said afterwards")).to_be_visible()
    assert "A private draft" not in other_tab.evaluate("JSON.stringify(localStorage)")
    assert "Said before" in "".join(traffic)
    assert "Said afterwards" not in "".join(traffic)

    account.sign_in(page.context, product.url)
    other_tab.evaluate("dispatchEvent(new Event('focus'))")
    expect(other_tab.get_by_text("Said afterwards")).to_be_visible()


def test_the_account_menu_works_under_the_content_security_policy(new_page, account):
    page = new_page(account, permissions=["clipboard-read", "clipboard-write"], color_scheme="light")
    page.add_init_script(
        """
        window.faults = [];
        addEventListener("securitypolicyviolation", (event) => faults.push(event.violatedDirective));
        new MutationObserver(() => document.querySelector(".sa-invitation") && faults.push("invited"))
          .observe(document, {childList: true, subtree: true});
        """
    )
    assert "unsafe-eval" not in page.goto("/").headers["content-security-policy"]
    menu = open_account_menu(page)
    menu.get_by_role("button", name="Copy account id").click()
    expect(menu).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == account.id
    menu.get_by_role("radio", name="Dark").click()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    assert page.evaluate("faults") == []


def test_no_other_origin_is_granted_cors(page):
    headers = {"origin": "http://127.0.0.1:1", "access-control-request-method": "POST"}
    for method in ("GET", "OPTIONS"):
        response = page.request.fetch("/auth/status", method=method, headers=headers)
        assert not response.ok
        assert "access-control-allow-origin" not in response.headers
