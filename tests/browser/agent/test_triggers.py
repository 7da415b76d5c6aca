import json
import re
import subprocess

import pytest
from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state.routes import agent_url
from tests.support.agents_server import message
from tests.support.delegation import calling
from tests.support.pages import press
from tests.support.scripts import script
from tests.support.tool_calls import write
from tests.support.triggers import WEBHOOK, creating, scheduled, weekly


@pytest.fixture
def visit(product, agent_id):
    def go(page, **query):
        page.goto(agent_url(product.server_url, agent_id, tab="triggers", **query))
        return page

    return go


@pytest.fixture
def stored(account, agent_id):
    return lambda: account.send(a.ListAgentTriggers(agent_id=agent_id)).triggers


def field(page, label):
    return page.get_by_label(label, exact=True)


def test_an_owner_schedules_in_the_browsers_zone_edits_and_deletes(new_page, account, visit, stored):
    page = visit(new_page(account, timezone_id="Europe/Berlin"))
    expect(page.get_by_text("No triggers yet")).to_be_visible()
    page.get_by_role("link", name="New trigger").click()
    expect(field(page, "Time zone")).to_have_value("Europe/Berlin")
    field(page, "Time of day").fill("08:15")
    field(page, "Fri").uncheck()
    upcoming = field(page, "Next firings").get_by_role("listitem")
    expect(upcoming).to_have_text([re.compile(r"(Mon|Tue|Wed|Thu) .*, 08:15")] * 4)

    field(page, "Name").fill("Morning")
    field(page, "Time zone").fill("Berlin time")
    page.get_by_role("textbox", name="Prompt", exact=True).fill("Check the list.")
    press(page, "Create")
    expect(page.get_by_role("alert")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Your earlier edits are back")).to_be_visible()
    press(page, "Create")
    expect(page.locator("[data-field=timezone]").get_by_role("alert")).to_contain_text("Europe/Berlin")
    expect(field(page, "Time zone")).to_be_focused()
    field(page, "Time zone").fill(" europe/berlin")
    press(page, "Create")
    expect(page.get_by_text("Mon, Tue, Wed, Thu at 08:15 (Europe/Berlin), start a chat")).to_be_visible()
    [trigger] = stored()
    assert trigger.source.to_wire() == scheduled(**weekly("08:15", days=[1, 2, 3, 4]))
    assert trigger.prompt[0].block.text == "Check the list."

    abroad = visit(new_page(account, timezone_id="Asia/Seoul"), trigger=trigger.id)
    expect(field(abroad, "Time of day")).to_have_value("08:15")
    field(abroad, "Repeat").select_option("once")
    field(abroad, "Date and time").fill("2200-07-01T08:15")
    expect(field(abroad, "Next firings")).to_contain_text("Tue 1 Jul 2200, 08:15")
    press(abroad, "Save")
    expect(abroad.get_by_text("Saved")).to_be_visible()
    assert stored()[0].next_fire_at == 7_273_779_300_000
    expect(field(page, "Date and time")).to_have_value("2200-07-01T08:15")

    page.get_by_role("link", name="All triggers").click()
    page.get_by_role("link", name="New trigger").click()
    expect(field(page, "Name")).to_have_value("")
    field(page, "Name").fill("Evening")
    page.get_by_role("link", name="All triggers").click()
    page.get_by_role("link", name="New trigger").click()
    expect(field(page, "Name")).to_have_value("Evening")
    press(page, "Discard them")
    expect(field(page, "Name")).to_have_value("")
    page.get_by_role("link", name="All triggers").click()
    page.get_by_role("switch", name="Morning is on").click()
    expect(abroad.get_by_role("switch")).not_to_be_checked()
    press(abroad, "Delete")
    press(abroad, "Delete trigger")
    for each in (page, abroad):
        expect(each.get_by_text("No triggers yet")).to_be_visible()


def test_a_writer_makes_a_webhook_and_follows_a_firing_to_its_chat(new_page, account_as, visit, model):
    model.script("Watered.")
    page = visit(
        new_page(account_as("writer"), permissions=["clipboard-read", "clipboard-write"]), trigger="new"
    )
    field(page, "Name").fill("Sensor")
    field(page, "When").select_option("webhook")
    field(page, "Then").select_option("script")
    field(page, "Script").fill("export default (")
    field(page, "Input").fill("{bed: 4}")
    press(page, "Create")
    expect(page.locator("[data-field=input]").get_by_role("alert")).to_contain_text("not JSON")
    field(page, "Input").fill('{"bed": 4}')
    press(page, "Create")
    expect(page.locator("[data-field=script]").get_by_role("alert")).to_contain_text("cannot run")
    ask = "await ctx.sleep(500); await ctx.waitForEvent({signal: 'go'}, {label: 'Open the valve?'});"
    field(page, "Script").fill(script(f"{ask} throw new Error(`Bed ${{input.input.bed}} is dry.`)"))
    field(page, "If it fails, start a chat to put things right").check()
    press(page, "Create")

    page.get_by_role("button", name=re.compile("Copy")).last.click()
    example = page.evaluate("navigator.clipboard.readText()")
    sent = subprocess.run(["sh", "-c", f"{example} --noproxy '*'"], capture_output=True, check=True)
    assert json.loads(sent.stdout)["accepted"]
    history = page.get_by_role("region", name="History")
    expect(history).to_contain_text("Needs youOpen the valve?")
    press(page, "Answer")
    expect(history).to_contain_text("Bed 4 is dry.")
    history.get_by_role("link", name="Webhook delivery").click()
    expect(page.get_by_text("Watered.")).to_be_visible()


def test_an_agents_edit_shows_live_and_never_replaces_what_is_typed(
    page, account, session_id, visit, model, stored
):
    def agent_writes(**fields):
        model.script(calling(write("~/triggers/Tidy", json.dumps(fields))))
        account.send(message(session_id, "Go"))

    expect(visit(page).get_by_text("No triggers yet")).to_be_visible()
    agent_writes(source=scheduled(kind="interval", every=2, unit="hours"), prompt="Tidy up.")
    page.get_by_role("link", name="Tidy").click()
    expect(field(page, "Every")).to_have_value("2")

    field(page, "Name").fill("Tidy the shed")
    agent_writes(source=scheduled(kind="interval", every=3, unit="hours"), prompt="Sweep.")
    expect(page.get_by_text("has changed since you began editing")).to_be_visible()
    expect(field(page, "Name")).to_have_value("Tidy the shed")
    field(page, "Name").press("Enter")
    expect(field(page, "Every")).to_have_value("3")
    [trigger] = stored()
    assert (trigger.name, trigger.source.schedule.every, trigger.prompt[0].block.text) == (
        "Tidy the shed",
        3,
        "Sweep.",
    )


def test_a_reader_sees_everything_but_the_secret_and_changes_nothing(
    new_page, account, account_as, agent_id, visit
):
    created = account.send(creating(agent_id, WEBHOOK))
    page = visit(new_page(account_as("reader")))
    expect(page.get_by_role("switch")).to_be_disabled()
    expect(page.get_by_role("link", name="New trigger")).to_have_count(0)
    page.get_by_role("link", name="Watering").click()
    expect(page.get_by_text("Only people who can edit this agent see the URL.")).to_be_visible()
    expect(field(page, "Name")).to_be_disabled()
    expect(page.locator("[data-field=prompt]")).to_contain_text("Check the list.")
    expect(page.locator("[contenteditable=true]")).to_have_count(0)
    expect(page.get_by_role("button", name=re.compile("Save|Delete"))).to_have_count(0)
    assert created.webhook_secret not in page.content()


def test_a_link_on_a_sites_own_domain_is_resolved(page, visit, stored, seed_site, monkeypatch):
    host = seed_site.publish_account("Host")
    notes = seed_site.publish_document(host, "/notes", "Pears.", name="Notes")
    monkeypatch.setattr(seed_site, "registered", host.account_id)
    visit(page, trigger="new")
    field(page, "Name").fill("Comments")
    field(page, "When").select_option("document-comment")
    expect(page.get_by_text("can only read what is public and reply")).to_be_visible()
    field(page, "Prompt").fill("Answer it.")
    field(page, "Document").fill(f"{seed_site.url}/missing")
    press(page, "Create")
    expect(page.get_by_role("alert")).to_contain_text("did not answer as a Seed document")
    field(page, "Document").fill(f" {seed_site.url}/notes#block ")
    press(page, "Create")
    expect(field(page, "Document")).to_have_value(str(notes))
    assert [each.source.resource for each in stored()] == [str(notes)]
