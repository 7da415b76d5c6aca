"""Binding a channel and watching it. KakaoTalk calls the server, so the walk needs no platform's stand-in."""

import json

import httpx2
from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes

BOT, SECRET = "5a548e36aea1a43fa851ecd9", "a-secret-of-some-length"


def test_binding_a_channel_and_following_it(page, product, account, agent_id, model):
    def give(**entries):
        given = {name: entry | {"accounts": [account.id]} for name, entry in entries.items()}
        (product.data_dir / "server" / "credentials.json").write_text(json.dumps(given))

    def press(name, within=page):
        within.get_by_role("button", name=name, exact=True).click()

    account.send(a.SetAgentHandle(agent_id=agent_id, handle="gardener"))
    dialog, binding = page.get_by_role("dialog"), page.get_by_role("group", name=f"KakaoTalk {BOT}")
    page.goto(routes.SETTINGS)
    page.get_by_role("link", name="Open Gateway").click()
    expect(page.get_by_text("No channels yet")).to_be_visible()
    press("Bind channel")
    dialog.get_by_role("combobox", name="Platform").select_option("kakao")
    dialog.get_by_role("textbox", name="Bot id").fill(f" {BOT} ")
    expect(dialog).to_contain_text(f"with {account.id} in its “accounts”")
    expect(dialog.get_by_role("button", name="Bind")).to_be_disabled()
    give(orchard={"platform": "kakao", "token": SECRET}, other={"platform": "telegram", "token": "1:a"})
    press("Check again")
    expect(dialog.get_by_role("combobox", name="Credential")).to_have_text("orchard")
    dialog.get_by_role("combobox", name="Whom it answers").select_option("user")
    press("Bind")
    expect(dialog.get_by_role("alert")).to_contain_text("give their user id")
    dialog.get_by_role("combobox", name="Whom it answers").select_option("members")
    press("Bind")
    expect(binding).to_contain_text("Connected")
    expect(binding).to_contain_text("Nobody can answer an approval")
    expect(binding).to_contain_text("No messages yet")

    model.script("Pears like clay.")
    said = {"bot": {"id": BOT}, "userRequest": {"utterance": "Soil?", "user": {"id": "friday"}}}
    skill_url = binding.locator(".sa-binding-webhook code").inner_text()
    assert httpx2.post(skill_url, json=said, headers={"X-Skill-Secret": SECRET}, trust_env=False).is_success
    expect(binding.get_by_role("link", name="Open its chat")).to_be_visible()
    press("Add a user id")
    dialog.get_by_role("textbox", name="User id").fill("friday")
    press("Save")
    expect(binding).to_contain_text("User friday approves")
    expect(binding).not_to_contain_text("No user id")
    assert SECRET not in page.content()

    give()
    expect(binding).to_contain_text("Failed")
    expect(binding).to_contain_text("no credential of that name")

    page.goto("/agents")
    named = page.get_by_role("region", name="Named agents")
    expect(named).to_contain_text("@gardener")
    press(f"Unbind KakaoTalk {BOT}")
    press("Unbind", page.get_by_role("alertdialog"))
    expect(binding).to_have_count(0)
    press("Delete Gardener", named)
    press("Delete", page.get_by_role("alertdialog"))
    expect(named).to_contain_text("No named agents yet")
