"""The Agents page, Settings → Models, and projects."""

import json
import re

from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.state import routes
from tests.support.agents_server import PROVIDER, create_agent, create_session, definition, log_of
from tests.support.delegation import converse
from tests.support.model_server import Gate, HttpError, Reply, scripted_model
from tests.support.old_server import SESSION, OldServer, old_server
from tests.support.pages import press

SECTIONS = ["Definitions", "Running subagents", "Teams", "Named agents"]


def confirm(page):
    press(page.get_by_role("alertdialog"), "Delete")


def part(page, name):
    return page.get_by_role("main").get_by_role("region", name=name, exact=True)


def card(page, name):
    return part(page, "Definitions").get_by_role("article", name=name, exact=True)


def spawn(page, name, task):
    card(page, name).get_by_role("textbox").fill(task)
    press(card(page, name), "Spawn")


def subagent(page, task):
    return part(page, "Running subagents").get_by_role("listitem").filter(has_text=task)


def test_the_four_sections(page, account, product):
    model = scripted_model(names=("scripted", "small"))
    agent_id = account.run(create_agent, account.client, model)
    held, stuck = Gate(), Gate()
    replies = {"Prune": [Reply("Pruned **three** trees.", gate=held)], "Dig": [Reply("Never.", gate=stuck)]}
    converse(model, replies | {"Fail": [HttpError(400, "No such orchard.")]})
    page.goto(routes.INDEX)
    page.get_by_role("link", name="Teams and subagents").click()
    expect(page.get_by_role("main").get_by_role("heading", level=2)).to_have_text(SECTIONS)
    expect(card(page, "Executor")).to_contain_text("built-in")
    card(page, "Gardener").get_by_role("textbox").fill("Prune the apples")

    persona = {"name": "scribe", "description": "Writes release notes.", "prompt": "Write notes."}
    model.title = json.dumps(persona)
    page.get_by_label("What the agent is for").fill("Writes our release notes")
    page.get_by_label("Named agent", exact=True).check()
    press(part(page, "Definitions"), "Create agent")
    expect(page.get_by_role("alert")).to_have_text("A named agent needs a name.")
    page.get_by_role("form", name="Create agent").get_by_label("Name", exact=True).fill("Notes Bot")
    press(part(page, "Definitions"), "Create agent")
    made = part(page, "Definitions").get_by_role("article").filter(has_text="@notes-bot")
    expect(made).to_contain_text("Writes release notes.")
    expect(page.get_by_label("What the agent is for")).to_be_empty()
    model.title = "Scripted title"

    # The draft has outlived the change to the list.
    press(card(page, "Gardener"), "Spawn")
    expect(subagent(page, "Prune the apples")).to_contain_text("running")
    expect(card(page, "Gardener").get_by_role("textbox")).to_be_empty()
    spawn(page, "Gardener", "Prune the apples")
    expect(card(page, "Gardener").get_by_role("alert")).to_contain_text("already")
    expect(card(page, "Gardener").get_by_role("textbox")).to_have_value("Prune the apples")
    refused = subagent(page, "already working on that task")
    expect(refused).to_contain_text(re.compile("GardenerPrune the apples.*error"))
    expect(refused.get_by_role("link")).to_have_count(0)
    held.release()
    expect(subagent(page, "Pruned three trees")).to_contain_text("done")
    subagent(page, "Pruned three trees").locator("summary").click()
    expect(subagent(page, "Prune the apples").locator(".sa-markdown strong")).to_have_text("three")
    spawn(page, "Critic", "Fail at once")
    expect(subagent(page, "Fail at once")).to_contain_text("No such orchard.")
    account.send(a.SpawnSubagent(definition="executor", task="Dig a pond"))
    expect(subagent(page, "Dig a pond")).to_contain_text("running")
    press(page, "Clear finished")
    expect(subagent(page, "")).to_have_count(1)
    page.reload()
    expect(subagent(page, "")).to_have_count(1)
    assert len(account.send(a.ListSubagents()).subagents) == 3
    press(page, "Cancel Executor")
    expect(subagent(page, "Dig a pond")).to_contain_text("It was stoppederror")
    stuck.release()
    press(page, "Set its tools and what asks first")
    expect(page.get_by_role("heading", name="Built-in roles")).to_be_visible()
    expect(part(page, "Ask first")).to_be_visible()
    listed = page.get_by_role("navigation").get_by_role("region", name="Agents")
    expect(listed.get_by_role("link").last).to_contain_text("Built-in rolesbuilt-in")
    page.get_by_role("navigation").get_by_role("link", name="New chat").click()
    expect(page.get_by_placeholder("Message Gardener…")).to_be_visible()
    expect(listed).not_to_contain_text(re.compile("Built-in|more"))
    page.get_by_role("link", name="Teams and subagents").click()

    page.get_by_role("link", name="Model settings").click()
    press(page, "New profile")
    page.get_by_role("dialog").get_by_label("Name").fill("fast")
    page.get_by_role("dialog").get_by_role("combobox", name="Model").select_option("small")
    press(page, "Save profile")
    expect(part(page, "Profiles")).to_contain_text(f"{PROVIDER} · small")
    page.get_by_label("Model of Critic").select_option("fast")
    expect(part(page, "Per-agent")).to_contain_text("this project’s assignment")
    page.go_back()
    expect(card(page, "Critic").get_by_role("combobox")).to_have_value("fast")
    card(page, "Executor").get_by_role("combobox").select_option("fast")
    expect(card(page, "Executor").locator("[data-tone=model]")).to_have_text("fast · small")
    card(page, "Gardener").get_by_role("combobox").select_option("fast")
    expect(card(page, "Gardener").locator("[data-tone=model]")).to_have_text("fast · small")
    page.get_by_role("navigation").get_by_role("link", name="Prune the apples").click()
    expect(page.get_by_role("button", name="Model:")).to_contain_text("small")
    page.go_back()
    card(page, "Executor").get_by_role("combobox").select_option(label="Inherit")
    expect(card(page, "Executor").locator("[data-tone=model]")).to_have_text("scripted")

    page.get_by_label("Team name").fill("Orchard crew")
    members = page.get_by_role("group", name="Members")
    for count, name in enumerate(("executor", "critic"), 1):
        page.get_by_label("Filter members").fill(f" {name[:5].upper()}")
        page.keyboard.press("Enter")
        expect(members.get_by_role("checkbox")).to_have_count(count)
        members.get_by_role("checkbox", name=name, exact=True).check()
    press(page, "Create & use")
    crew = part(page, "Teams").get_by_role("article", name="orchard-crew")
    expect(crew.get_by_role("listitem").filter(has_text="critic")).to_have_text("criticreviewfast · small")
    expect(page.get_by_text("Team orchard-crew is active.")).to_have_count(2)
    expect(part(page, "Definitions").get_by_role("article")).to_have_count(2)
    expect(part(page, "Teams")).to_contain_text("plan → implement → test → review")
    expect(crew.get_by_role("button", name="Spawn")).to_have_count(0)
    press(crew, "Clear")
    expect(card(page, "Gardener")).to_be_visible()
    press(crew, "Use")
    expect(page.get_by_role("button", name="Team: orchard-crew")).to_be_visible()
    press(crew, "Delete orchard-crew")
    confirm(page)
    expect(crew).to_be_hidden()

    secret = {"platform": "kakao", "token": "a secret of the skill", "accounts": [account.id]}
    credentials = product.data_dir / "server" / "credentials.json"
    credentials.touch(0o600)
    credentials.write_text(json.dumps({"shop": secret}))
    named = part(page, "Named agents")
    press(named, "Bind channel")
    page.get_by_role("dialog").locator("[name=channel_id]").fill("0123456789abcdef01234567")
    page.keyboard.press("Enter")
    expect(named).to_contain_text("KakaoTalk")
    expect(named).to_contain_text("No user id")
    named.get_by_role("button", name="Delete").click()
    confirm(page)
    expect(made).to_be_hidden()

    press(card(page, "Gardener"), "Delete Gardener")
    confirm(page)
    expect(card(page, "Gardener")).to_be_hidden()
    assert agent_id not in [agent.id for agent in account.send(a.ListAgents()).agents]


def test_projects_and_their_settings_files(page, account, agent_id, product):
    account.run(lambda: create_session(account.client, agent_id, title="Old chat"))
    page.goto(routes.INDEX)
    sidebar = page.get_by_role("navigation")
    chats = sidebar.get_by_role("region", name="Chats").get_by_role("link")
    expect(chats).to_have_text(["Old chat"])
    sidebar.get_by_role("button", name="Project:").click()
    page.get_by_role("menuitem", name="New project…").click()
    expect(page.get_by_label("Name of the new project")).to_be_focused()
    page.keyboard.type("Pond\n")
    expect(page.get_by_label("Project name")).to_have_value("Pond")
    page.get_by_label("Project name").fill("Lake")
    press(page, "Rename")
    expect(sidebar.get_by_role("button", name="Project: Lake")).to_be_visible()
    expect(page.get_by_role("link", name="Create team…")).to_have_attribute("href", routes.NEW_TEAM)
    press(page.get_by_role("main"), "No team")
    expect(page.get_by_role("menu")).to_contain_text("No chat of this project is open")

    page.goto(routes.INDEX)
    page.get_by_role("textbox", name="Message").fill("Hello")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("/session/"))
    expect(chats).to_have_text(["Scripted title"])
    [_, lake] = account.send(a.ListProjects()).projects
    [chat] = account.send(a.ListSessions(project_id=lake.id)).sessions

    own, shared = product.data_dir / lake.settings_path, product.data_dir / "settings.json"
    own.parent.mkdir(parents=True, exist_ok=True)
    own.write_text(json.dumps({"agents": {"teams": {"docs": ["critic"]}, "activeTeam": "docs"}}))
    shared.write_text(json.dumps({"agents": {"teams": {"all": ["executor"], "docs": ["explore"]}}}))
    try:
        press(sidebar, "Team: docs")
        expect(page.get_by_role("menuitemradio")).to_contain_text(["docs", "all", "None"])
        page.get_by_role("menuitemradio", name="all").click()
        press(sidebar, "Team: all")
        expect(page.get_by_role("menu")).to_contain_text("in the chat you opened last")
        page.get_by_role("menuitemradio", name="None").click()
        press(sidebar, "No team")
        typed = [each.content for each in account.run(log_of, account.client, chat.id)[-4::2]]
        assert typed == ["/team use all", "/team use none"]
        page.get_by_role("menuitem", name="Create team…").click()
        expect(page.get_by_label("Team name")).to_be_focused()
        teams = part(page, "Teams").get_by_role("article")
        expect(teams).to_contain_text(["docsprojectshadows the global team", "allglobal"])
        expect(teams.first.get_by_role("listitem")).to_have_text("criticscripted")
        expect(teams.last.get_by_role("img", name="Read-only")).to_be_visible()
        expect(teams.last.get_by_role("button")).to_have_text(["Use"])
    finally:
        shared.unlink()

    own.write_text('{\n  "agents": ,\n}')
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"settings\.json.*line 2"))
    expect(sidebar.get_by_role("button", name="Broken settings")).to_be_visible()
    page.goto(routes.PROJECT)
    press(page, "Delete project")
    confirm(page)
    expect(chats).to_have_text(["Scripted title", "Old chat"])


class PlainServer(OldServer):
    """Has one agent and one chat, and finishes a spawned task at once."""

    def __init__(self):
        super().__init__()
        self.sessions = [SESSION | {"id": "old", "title": "Elsewhere"}]

    def answer(self, action):
        match action["_"]:
            case "UpdateSession":
                self.sessions.append(SESSION | {"title": action["title"]})
            case "MessageSession":
                self.store()["event"]["event"]["content"] = action["content"][0]["text"]
                self.store()["event"]["event"] |= {"role": "assistant", "content": "Weeded."}
            case "DeleteAgent":
                raise Refusal("Only the owner may.", 403)
        agent = SESSION | {"id": "g", "definition": definition(name="Weeder").to_wire()}
        run = SESSION | {
            "rootRunId": "s",
            "depth": 0,
            "kind": "agent",
            "origin": "user",
            "status": "succeeded",
        }
        return super().answer(action) | {
            **{name: [] for name in ("providers", "invites")},
            **{"agents": [agent], "agent": agent, "sessions": self.sessions, "runs": [run]},
            **{"sessionId": "s", "assistantEventId": "e2"},
        }


def test_a_server_without_our_extensions(page, account):
    account.send(a.CreateProject(name="Pond"))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(old_server(PlainServer())) as peer,
    ):
        page.goto(routes.SETTINGS)
        page.get_by_role("main").get_by_role("textbox").first.fill(peer.url)
        page.keyboard.press("Enter")
        sidebar = page.get_by_role("navigation")
        expect(sidebar.get_by_role("link", name="Elsewhere")).to_be_visible()
        sidebar.get_by_role("button", name="Project:").click()
        page.get_by_role("menuitemradio", name="Pond").click()
        expect(sidebar.get_by_role("button", name="Project: Pond")).to_be_visible()
        expect(sidebar.get_by_role("link", name="Elsewhere")).to_be_visible()

        page.goto(routes.AGENTS)
        page.get_by_label("Server and project").select_option(index=2)
        expect(part(page, "Teams")).to_contain_text("need a Seed Agents for Python server")
        expect(part(page, "Named agents")).to_contain_text("This server has no chat channels")
        spawn(page, "Weeder", "Weed the beds")
        expect(card(page, "Weeder").get_by_role("link", name="Open its chat")).to_be_visible()
        portal.call(
            peer.push, {"_": "change", "key": f"account/{account.id}", "value": {"reason": "session-created"}}
        )
        expect(subagent(page, "Weed the beds")).to_contain_text(re.compile("Weeded.*done"))
        press(card(page, "Weeder"), "Delete Weeder")
        confirm(page)
        expect(card(page, "Weeder").get_by_role("alert")).to_have_text("Only the owner may.")
