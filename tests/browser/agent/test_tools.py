"""The Tools tab, as its owner, a writer and a reader."""

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ToolDocument
from tests.support.agents_server import definition
from tests.support.mcp_server import FIND
from tests.support.pages import until
from tests.support.tools_tab import ToolsTab

SOURCE = "def main(input):\n    return len(input['text'].split())\n"
COUNT = ToolDocument(name="count", description="Counts words.", input={}, runtime="python", source=SOURCE)


def saved(account, agent_id):
    return account.send(a.GetAgent(agent_id=agent_id)).agent.definition


def tools_of(account, agent_id):
    return {tool.name: tool for tool in account.send(a.ListAgentTools(agent_id=agent_id)).tools}


def test_an_owner_sets_grants_and_writes_a_tool(page, account, agent_id):
    old = definition(tools=["execute_code", "ipfs_write", "query", "telepathy"])
    account.send(a.UpdateAgent(agent_id=agent_id, definition=old))
    tab = ToolsTab(page).open(account.client.address.url, agent_id)
    tab.expect_grants(False, False, True, True)

    tab.switches.evaluate_all("(all) => all.forEach((each) => each.click())")
    tab.expect_grants(True, True, False, False)
    until(page, lambda: set(saved(account, agent_id).tools) == {"search", "web_search", "query", "telepathy"})
    tab.press("Contract of Execute code")
    description = tools_of(account, agent_id)["execute"].description
    expect(tab.dialog.locator("pre").first).to_have_text(description)
    expect(tab.dialog).to_contain_text('"timeout_secs"')
    tab.press("Close")

    expect(page.get_by_text("No custom tools yet")).to_be_visible()
    tab.press("New tool")
    tab.fill(Name="count", Description="Counts words.", Source=SOURCE)
    page.keyboard.press("Escape")
    tab.press("New tool")
    schema = '\ufeff```json\n{\n  "properties": {"text": {"type": "string"}},\n}\n```'
    tab.fill(Input_schema=schema)
    tab.press("Save tool")
    expect(tab.problem).to_have_text("Input schema, line 3: remove the comma before the closing bracket.")
    expect(tab.field("Source")).to_have_value(SOURCE)
    tab.fill(Input_schema=schema.replace("},\n", "}\n"))
    tab.press("Save tool")
    expect(tab.row("count")).to_contain_text("PythonOffCounts words.The agent can call it once Execute code")
    assert tools_of(account, agent_id)["count"].input == {"properties": {"text": {"type": "string"}}}

    tab.press("Edit count")
    tab.fill(Name="words", Summary="How many words")
    meanwhile = COUNT.model_copy(update={"source": "def main(input): return 0"})
    account.send(a.SaveAgentTool(agent_id=agent_id, tool=meanwhile, previous_name="count"))
    tab.press("Save tool")
    expect(tab.problem).to_contain_text("count has been changed since you opened it")
    tab.press("Save tool")
    expect(tab.row("words")).to_contain_text("How many words")
    expect(tab.row("count")).to_have_count(0)
    assert tools_of(account, agent_id)["words"].source == SOURCE

    tab.press("Delete words")
    tab.confirm("Delete")
    expect(page.get_by_text("No custom tools yet")).to_be_visible()


def test_an_owner_connects_an_mcp_server(page, account, agent_id, mcp_host):
    wiki, name, token, frames = mcp_host.add("sse"), "team-wiki-staging", "heron-7f3a9c1e", []
    wiki.offer("pages.find", schema=FIND)
    wiki.required_header = ("authorization", f"Bearer {token}")
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(str(frame))))
    tab = ToolsTab(page).open(account.client.address.url, agent_id)
    tab.expect_grants(True, True, True, True)

    tab.press("Add server")
    tab.fill(URL=f" {wiki.url} ")
    expect(tab.field("Name")).to_have_attribute("placeholder", "local")
    tab.fill(Name="Team Wiki (staging)", Authorization="heron-expired")
    expect(tab.dialog).to_contain_text(f"Saved as {name}.")
    tab.press("Connect")
    expect(tab.problem).to_contain_text("It refused the credentials")
    tab.fill(Authorization=token)
    wiki.required_header = ("x-api-key", token)
    tab.dialog.get_by_text("Advanced").click()
    tab.dialog.get_by_role("combobox", name="Transport").select_option("sse")
    tab.fill(Header_name="X-API-Key")
    tab.press("Connect")
    row = tab.row(name)
    expect(row).to_contain_text(f"{name}1 toolAuth")
    expect(row.get_by_role("checkbox")).to_be_checked()
    assert saved(account, agent_id).mcp_servers == [name]
    assert account.send(a.ListMcpServers()).servers[0].transport == "sse"

    row.get_by_role("checkbox").click()
    until(page, lambda: saved(account, agent_id).mcp_servers == [])
    row.get_by_role("button", expanded=False).first.click()
    row.get_by_role("button", name="pages.find").click()
    expect(tab.dialog).to_contain_text(f"{name}__pages_find_")
    expect(tab.dialog).to_contain_text('"query"')
    tab.press("Close")

    wiki.offer("pages.edit")
    account.send(a.RefreshMcpServer(name=name))
    expect(row.get_by_role("listitem")).to_have_count(2)
    wiki.required_header = ("authorization", "Bearer another")
    tab.press(f"Refresh {name}")
    expect(row).to_contain_text("Unreachable")
    tab.press(f"Remove {name}")
    tab.confirm("Remove")
    expect(page.get_by_text("No MCP servers yet")).to_be_visible()
    assert any(name in frame for frame in frames) and not any("heron" in frame for frame in frames)


def test_a_writer_edits_and_a_reader_only_watches(new_page, account, account_as, agent_id, mcp_host):
    wiki = mcp_host.add()
    wiki.offer("find")
    for name in ("wiki", "payroll"):
        account.send(wiki.saving(name))
    account.send(a.UpdateAgent(agent_id=agent_id, definition=definition(mcp_servers=["wiki"])))
    account.send(a.SaveAgentTool(agent_id=agent_id, tool=COUNT))
    writer, reader = (
        ToolsTab(new_page(account_as(role))).open(account.client.address.url, agent_id)
        for role in ("writer", "reader")
    )
    for tab in (writer, reader):
        expect(tab.row("wiki")).to_contain_text("1 tool")
        expect(tab.row("wiki").get_by_role("checkbox")).to_be_disabled()
        for hidden in ("payroll", wiki.url, "Add server"):
            expect(tab.page.get_by_role("main")).not_to_contain_text(hidden)

    expect(reader.switches.and_(reader.page.locator(":disabled"))).to_have_count(4)
    for label in ("New tool", "Edit count", "Delete count", "Turn off wiki", "Remove wiki"):
        expect(reader.page.get_by_role("button", name=label)).to_have_count(0)
    reader.press("Contract of count")
    expect(reader.dialog).to_contain_text("def main")
    reader.press("Close")
    reader.row("wiki").get_by_role("button").click()
    expect(reader.row("wiki").get_by_role("listitem")).to_contain_text("find")

    writer.switches.nth(1).click()
    reader.expect_grants(True, False, True, True)
    assert {"query", "attributes"} < set(saved(account, agent_id).tools)
    writer.press("Edit count")
    writer.fill(Summary="Tallies")
    writer.press("Save tool")
    expect(reader.row("count")).to_contain_text("Tallies")
    writer.press("Turn off wiki")
    writer.confirm("Turn off")
    expect(reader.row("wiki")).to_have_count(0)
