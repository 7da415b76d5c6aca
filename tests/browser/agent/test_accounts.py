from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.protocol.keyfile import write_key_file
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.words import key_from_words, new_words
from seed_agents.state import routes
from tests.support.tool_calls import picture


def identities(account):
    return {each.label: each for each in account.send(a.ListSigningIdentities()).identities}


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def test_accounts_are_created_imported_edited_and_deleted(page, account, agent_id, seed_site):
    frames = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: frames.append(str(frame))))
    page.goto(routes.INDEX)
    page.get_by_role("button", name="Servers").click()
    page.get_by_role("menuitem", name="Accounts").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("No accounts yet")

    with seed_site.off():
        dialog.get_by_role("button", name="New Account").click()
        expect(dialog).to_contain_text("publishes a public profile on 127.0.0.1")
        dialog.get_by_label("Name").fill("Scribe")
        dialog.get_by_role("button", name="Create account").click()
        expect(dialog.get_by_role("group", name="Scribe")).to_contain_text("Not yet published")
    expect(dialog.get_by_role("group", name="Scribe").get_by_role("link")).to_be_visible()

    words, key = new_words(), KeyPair.generate()
    dialog.get_by_role("button", name="Import").click()
    dialog.get_by_label("Recovery words").fill(words.rpartition(" ")[0])
    dialog.get_by_role("button", name="Import account").click()
    expect(dialog.get_by_role("alert")).to_contain_text("this has 11")
    numbered = "\r\n".join(f"{place}. {word.title()} " for place, word in enumerate(words.split(), 1))
    dialog.get_by_label("Recovery words").fill(numbered)
    dialog.get_by_label("Name").fill("By words")
    dialog.get_by_role("button", name="Import account").click()
    expect(dialog.get_by_role("group", name="By words")).to_contain_text(key_from_words(words).account_id)

    dialog.get_by_role("button", name="Import").click()
    dialog.get_by_label("Or a key file").set_input_files(
        file("key.json", write_key_file(key).encode("utf-16"))
    )
    dialog.get_by_role("button", name="Import account").click()
    expect(dialog).to_contain_text(key.account_id)
    assert frames
    assert not any(words.split()[0].title() + " " in frame or "keyB64" in frame for frame in frames)

    dialog.get_by_role("button", name="Edit Scribe").click()
    dialog.get_by_label("Name").fill("Herald")
    dialog.get_by_label("Icon").set_input_files(file("me.png", picture((40, 40))))
    dialog.get_by_role("button", name="Save and publish").click()
    icon = dialog.get_by_role("group", name="Herald").locator("img")
    expect(icon).to_have_js_property("naturalWidth", 40)
    expect(icon).to_have_css("opacity", "1")
    assert seed_site.profile(identities(account)["Herald"].account_id)["name"] == "Herald"

    dialog.get_by_role("button", name="Delete By words").click()
    page.get_by_role("alertdialog").get_by_role("button", name="Delete").click()
    expect(dialog.get_by_role("group")).to_have_count(2)


def test_only_the_owner_changes_who_an_agent_publishes_as(
    page, new_page, account, account_as, agent_id, product
):
    account.send(a.ImportSigningIdentity(seed=KeyPair.generate().seed, label="Spare"))
    tools_tab = routes.agent_url(product.server_url, agent_id, tab="tools")
    page.goto(tools_tab)
    authors = page.get_by_role("group", name="Author as")
    expect(authors).to_contain_text("cannot publish yet")
    authors.get_by_role("button", name="Grant").click()
    page.get_by_role("menuitem", name="Spare").click()
    authors.get_by_role("button", name="New Account").click()
    page.get_by_role("dialog").get_by_role("button", name="Create account").click()
    expect(authors.get_by_role("group")).to_contain_text(["Spare", "Gardener"])
    authors.get_by_role("button", name="Revoke Spare").click()
    expect(authors.get_by_role("group")).to_have_count(1)
    definition = account.send(a.GetAgent(agent_id=agent_id)).agent.definition
    assert definition.signing_keys == [identities(account)["Gardener"].name]

    writer = new_page(account_as("writer"))
    writer.goto(tools_tab)
    expect(writer.get_by_role("group", name="Author as").get_by_role("group")).to_contain_text(["Gardener"])
    expect(writer.get_by_role("group", name="Author as").get_by_role("button")).to_have_count(0)


def test_a_new_agent_gets_an_account_unless_that_is_unticked(page, account, agent_id):
    for name, wanted in (("Quiet", False), ("Public", True)):
        page.goto(routes.INDEX)
        page.get_by_role("main").get_by_role("button", name="Create agent").click()
        dialog = page.get_by_role("dialog")
        expect(dialog).to_contain_text("publishes a public profile with the agent’s name on 127.0.0.1")
        dialog.get_by_label("Name", exact=True).fill(name)
        expect(dialog.get_by_label("Give it a Seed account")).to_be_checked()
        dialog.get_by_label("Give it a Seed account").set_checked(wanted)
        dialog.get_by_role("button", name="Create agent").click()
        page.wait_for_url("**/agent/**")
    tabs = page.get_by_role("group", name="Tabs").get_by_role("link")
    expect(tabs).to_have_text(
        ["Sessions", "Triggers", "Memory", "Tools", "Prompt", "Collaborators", "Cost", "Settings"]
    )
    tabs.nth(1).click()
    expect(page.get_by_role("switch", name="Mentions")).to_be_checked()
    tabs.nth(4).click()
    expect(page.locator(".sa-embed")).to_contain_text("hm://hyper.media/agent/guide")
    keys = {
        each.definition.name: each.definition.signing_keys for each in account.send(a.ListAgents()).agents
    }
    assert list(identities(account)) == ["Public"]
    assert (keys["Quiet"], keys["Public"]) == (None, [identities(account)["Public"].name])
