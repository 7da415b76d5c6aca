"""Two web processes on Postgres, behind a proxy that ends TLS."""

import signal
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect
from tenacity import retry, stop_after_delay, wait_fixed

from seed_agents.accounts import SignIns, local_sign_in_path, paths
from seed_agents.protocol.actions import ListAgents
from seed_agents.protocol.errors import Refusal
from seed_agents.settings import WebSettings
from seed_agents.state import file_urls, routes
from seed_agents.web.ready import READY
from tests.support.agents_server import AgentsServer
from tests.support.chat_page import ChatPage, paragraphs
from tests.support.composing import attach
from tests.support.model_server import Gate, Reply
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
    return httpx.get(url + READY, verify=False, trust_env=False).raise_for_status()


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
    model.script(Reply(text, gate=gates), "Second reply.", "Third reply.")
    page.clock.install()
    chat = ChatPage(page, account, session_id, agent_id).open()
    chat.send("Go")
    expect(chat.answer).to_contain_text("Paragraph 2")

    second = product.start_site()
    headers = headers_of(page, product.url)
    upload = f"{second.url}{file_urls.session_upload_url(product.server_url, session_id)}&name=peas.txt"
    assert httpx.post(upload, content=b"peas", headers=headers, trust_env=False).status_code == 200
    attach(page, {"beans.txt": b"beans"})
    expect(page.get_by_role("list", name="Attachments")).to_contain_text("beans.txt")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    chat.box.fill("Sent as it died")

    product.first.process.send_signal(signal.SIGSTOP)
    try:
        chat.box.press("Enter")
        expect(chat.draft).to_have_value("")
    finally:
        product.first.process.kill()
    chat.box.fill("A draft")
    gates[0].release()
    lines = text.replace("**", "").split("\n\n")
    expect(chat.answer.locator("p")).to_have_text([*lines[:6], "Paragraph 6"])
    gates[1].release()
    chat.finished(lines[-1])
    expect(chat.answer.locator("p")).to_have_text(lines)
    page.clock.fast_forward(10_000)
    expect(chat.not_sent).to_be_visible()
    for waiting, reply in (("A draft", "Second reply."), ("Sent as it died", "Third reply.")):
        expect(chat.draft).to_have_value(waiting)
        chat.box.press("Enter")
        chat.finished(reply)
    assert chat.stored_questions() == ["Go", "A draft", "Sent as it died"]
    expect(chat.questions.last).to_contain_text("beans.txt")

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
