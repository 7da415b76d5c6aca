"""Two web processes on Postgres, behind a proxy that ends TLS."""

import signal
from contextlib import ExitStack
from types import SimpleNamespace

import httpx2
import pytest
from playwright.sync_api import expect
from tenacity import retry, stop_after_delay, wait_fixed

from seed_agents.accounts import SignIns, local_sign_in_path, paths
from seed_agents.protocol.actions import ListAgents, ListSessions
from seed_agents.protocol.errors import Refusal
from seed_agents.settings import WebSettings
from seed_agents.state import file_urls, routes
from seed_agents.web.ready import READY
from tests.support.agents_server import AgentsServer
from tests.support.chat_page import ChatPage, paragraphs
from tests.support.composing import attach
from tests.support.model_server import Gate, Reply, scripted_model
from tests.support.postgres import database_for
from tests.support.product import Command, free_ports
from tests.support.proxy import tls_proxy

RUNS_INJECTED_SCRIPTS = """() => {
    document.head.append(Object.assign(document.createElement("script"), {text: "window.ran = true"}));
    const button = document.createElement("button");
    button.setAttribute("onclick", "window.ran = true");
    button.click();
    return Boolean(window.ran);
}"""
STORED = "JSON.stringify([localStorage, sessionStorage])"
FIREFOX = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0"


@pytest.fixture(scope="module")
def hosted_server(tmp_path_factory):
    settings = {"public_url": "https://agents.example", "admit": "everyone", "allowed_hosts": "127.0.0.1"}
    with AgentsServer(tmp_path_factory.mktemp("hosted-server"), **settings) as running:
        yield running


@pytest.fixture(scope="module")
def product(tmp_path_factory, hosted_server):
    folder = tmp_path_factory.mktemp("hosted")
    port, *site_ports = free_ports(3)
    url, sites = f"https://localhost:{port}", []
    settings = WebSettings(data_dir=folder / "data", public_url=url, database_url=database_for(folder))
    options = ["--public-url", url, "--data-dir", settings.data_dir, "--database-url", settings.database_url]

    def start_site():
        own_port, env = site_ports[len(sites)], {"SEED_AGENT_SERVER_URL": hosted_server.url}
        sites.append(stack.enter_context(Command("web", "--port", own_port, *options, env=env)))
        assert sites[-1].process.stdout.readline().strip() == url, sites[-1].stderr
        return SimpleNamespace(url=f"http://127.0.0.1:{own_port}", process=sites[-1].process)

    with ExitStack() as stack:
        first = start_site()
        stack.enter_context(tls_proxy(folder, port, site_ports))
        yield SimpleNamespace(
            url=url, server_url=hosted_server.url, settings=settings, first=first, start_site=start_site
        )
    assert "Traceback" not in (logs := "".join(site.stderr for site in sites)), logs


@retry(stop=stop_after_delay(30), wait=wait_fixed(0.05), reraise=True)
def ready(url):
    return httpx2.get(url + READY, verify=False, trust_env=False).raise_for_status()


@retry(stop=stop_after_delay(30), wait=wait_fixed(0.05), reraise=True)
async def is_refused_in_the_end(server, signer):
    async with server.client(signer) as client:
        try:
            await client.send(ListAgents())
        except Refusal as refusal:
            return refusal.status
    raise AssertionError("The key still works.")


def headers_of(page, url):
    [cookie] = page.context.cookies()
    return {"host": url.removeprefix("https://"), "origin": url, "cookie": "{name}={value}".format(**cookie)}


def test_a_browser_loses_nothing_when_its_process_is_killed(
    product, new_page, account, agent_id, session_id, model, hosted_server
):
    assert "max-age=31536000" in ready(product.url).headers["strict-transport-security"]
    page = new_page(ignore_https_errors=True)
    page.goto(local_sign_in_path(product.settings))
    expect(page.get_by_text("does not accept links to its local account")).to_be_visible()
    page.goto(routes.INDEX)
    expect(page.get_by_text("Recovery words").first).to_be_visible()
    expect(page.get_by_text("seed-agents link")).to_have_count(0)
    assert page.evaluate(RUNS_INJECTED_SCRIPTS) is False
    account.sign_in(page.context, product.url)
    [cookie] = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["name"][:7]) == (True, True, "__Host-")

    settings = page.context.new_page()
    settings.goto(routes.SETTINGS)
    settings.get_by_label("Node address").fill("http://half-typ")
    gates, text = [Gate(after="Paragraph 2"), Gate(after="Paragraph 6")], paragraphs(8)
    model.script(Reply(text, gate=gates))
    chat = ChatPage(page, account, session_id, agent_id).open()
    chat.send("Go")
    expect(chat.answer).to_contain_text("Paragraph 2")

    creating = page.context.new_page()
    creating.goto(routes.agent_url(product.server_url, agent_id, tab="settings"))
    creating.get_by_label("Name", exact=True).fill("Unsaved name")
    creating.get_by_role("button", name="New agent").click()
    new_agent = creating.get_by_role("dialog", name="Create agent")
    new_agent.get_by_label("Name", exact=True).fill("Beekeeper")
    new_agent.get_by_role("checkbox", name="Seed account").uncheck()
    new_agent.get_by_label("Thoroughness").select_option("deep")
    new_agent.get_by_role("button", name="Add a provider").click()
    new_provider, keyed = creating.get_by_role("dialog").last, scripted_model(api_key="sk-half-typed")
    new_provider.get_by_role("button", name="Custom", exact=True).click()
    new_provider.get_by_label("Base URL").fill(keyed.base_url)
    new_provider.get_by_label("API key").fill("sk-half")

    starting = ChatPage(page.context.new_page(), account, "", agent_id)
    starting.page.goto(routes.INDEX)
    starting.box.fill("First of a new chat")

    agent_name = account.send(ListAgents()).agents[0].definition.name
    searching = page.context.new_page()
    searching.goto(routes.SEARCH)
    searching.get_by_role("searchbox").fill("go")
    expect(hits := searching.get_by_role("list", name="Results").get_by_role("link").first).to_be_visible()
    hit = hits.element_handle()
    searching.keyboard.press("Control+k")

    signing_in, heard = new_page(ignore_https_errors=True), []
    signing_in.on("websocket", lambda socket: socket.on("framereceived", lambda frame: heard.append(frame)))
    signing_in.goto(routes.INDEX)
    signing_in.get_by_role("tab", name="Recovery words").click()
    words = signing_in.get_by_role("textbox", name="Recovery words")
    words.fill(account.words)

    second = product.start_site()
    headers = headers_of(page, product.url)
    upload = f"{second.url}{file_urls.session_upload_url(product.server_url, session_id)}&name=peas.txt"
    assert httpx2.post(upload, content=b"peas", headers=headers, trust_env=False).status_code == 200
    attach(page, {"beans.txt": b"beans"})
    expect(page.get_by_role("list", name="Attachments")).to_contain_text("beans.txt")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    chat.box.fill("Sent as it died")

    heard.clear()
    product.first.process.send_signal(signal.SIGSTOP)
    try:
        for sender in (chat, starting):
            sender.box.press("Enter")
            expect(sender.draft).to_have_value("")
        searching.keyboard.type(f"{agent_name} mem")
        expect(searching.get_by_role("dialog")).to_contain_text("Searching…")
    finally:
        product.first.process.kill()
    chat.box.fill("A draft")
    gates[0].release()
    lines = text.replace("**", "").split("\n\n")
    answer = chat.replies.first.locator(".sa-message > .sa-markdown p")
    expect(answer).to_have_text([*lines[:6], "Paragraph 6"])
    gates[1].release()
    expect(answer).to_have_text(lines)
    chat.finished("OK.")
    assert chat.stored_questions() == ["Go", "Sent as it died"]
    expect(chat.questions.last).to_contain_text("beans.txt")
    expect(chat.draft).to_have_value("A draft")
    expect(chat.not_sent).to_have_count(0)

    starting.finished("OK.")
    [starting.session_id] = {each.id for each in account.send(ListSessions()).sessions} - {session_id}
    assert starting.stored_questions() == ["First of a new chat"]

    expect(searching.get_by_role("option", name=f"{agent_name} · Memory")).to_be_visible()
    assert hit.is_visible()
    chat.until(lambda: any('"is_hydrated_rx_state_":true' in frame for frame in heard))
    expect(words).to_have_value(account.words)
    assert account.words not in signing_in.evaluate(STORED)

    expect(new_provider.get_by_label("API key")).to_be_focused()
    assert "sk-half" not in creating.evaluate(STORED)
    creating.keyboard.type("-typed")
    new_provider.get_by_role("button", name="Save provider").click()
    expect(new_agent.get_by_role("combobox", name="Provider")).to_have_value("Custom")
    expect(new_agent.get_by_role("combobox", name="Model")).to_have_value(keyed.name)
    expect(creating.locator("main [name=name]")).to_have_value("Unsaved name")
    expect(creating.locator("main [name=model]")).to_have_value(model.name)
    new_agent.get_by_role("button", name="Create agent").click()
    expect(creating.get_by_role("heading", name="Beekeeper")).to_be_visible()
    [made] = [each.definition for each in account.send(ListAgents()).agents if each.id != agent_id]
    assert (made.model_provider, made.thoroughness, made.key_names) == ("Custom", "deep", [])

    lost_laptop = new_page(account, ignore_https_errors=True, user_agent=FIREFOX)
    ChatPage(lost_laptop, account, session_id, agent_id).open()
    copied_key = account.run(SignIns(product.settings).find, headers_of(lost_laptop, product.url)).signer
    listed = settings.get_by_role("region", name="Sign-ins")
    expect(listed).to_contain_text("This browser")
    expect(settings.get_by_label("Node address")).to_have_value("http://half-typ")
    settings.reload()
    listed.get_by_role("button", name="Sign out Firefox on Windows").click()
    settings.get_by_role("alertdialog").get_by_role("button", name="Sign out").click()
    expect(lost_laptop.get_by_text("Recovery words").first).to_be_visible()
    expect(lost_laptop.get_by_role("log")).to_have_count(0)
    expect(listed.locator(".sa-item")).to_have_count(1)
    assert account.run(is_refused_in_the_end, hosted_server, copied_key) == 401

    others = [new_page(account, ignore_https_errors=True) for _ in range(2)]
    settings.reload()
    listed.get_by_role("button", name="Sign out everywhere else").click()
    settings.get_by_role("alertdialog").get_by_role("button", name="Sign out").click()
    expect(listed.locator(".sa-item")).to_have_count(1)
    signed_in = [each.request.get(paths.STATUS).json()["signedIn"] for each in (page, *others)]
    assert signed_in == [True, False, False]

    # The client cannot name its own address to the proxy, and so cannot pass the limit by changing it.
    statuses = {
        page.request.get(paths.LINK, headers={"x-forwarded-for": f"192.0.2.{n}"}, max_redirects=0).status
        for n in range(80)
    }
    assert statuses == {303, 429}


def test_a_hosted_site_refuses_a_server_that_trusts_everyone(server, tmp_path):
    options = ["--port", *free_ports(1), "--data-dir", tmp_path, "--public-url", "https://agents.example"]
    with Command("web", *options, env={"SEED_AGENT_SERVER_URL": server.url}) as site:
        assert "must not trust everyone" in site.refusal()
