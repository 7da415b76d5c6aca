import re

from playwright.sync_api import expect

from seed_agents.client import AgentsClient
from seed_agents.protocol import actions as a
from tests.support.model_server import Gate, Reply, scripted_model
from tests.support.product import ForkedProduct, Product

REPLY = """Plant these **now**:

| Crop | Weeks |
|---|---|
| Kale | 8 |

```python
water(bed)
```

Then wait for rain, and that is all."""


def add_custom_provider(page, base_url, key=""):
    page.get_by_role("button", name="Custom", exact=True).click()
    page.get_by_label("Base URL").fill(base_url)
    page.get_by_label("API key").fill(key)
    page.get_by_role("button", name="Save provider").click()


def test_from_the_printed_link_to_a_streamed_reply_that_survives_a_reload(new_page, tmp_path):
    gate = Gate(after="Then wait")
    model = scripted_model(Reply(REPLY, chunk=3, gate=gate), api_key="sk-garden", title="Autumn planting")
    with Product(tmp_path / "data") as product:
        page = new_page(base_url=product.url)
        page.goto(product.link)
        expect(page).to_have_url(f"{product.url}/hm/agents")

        add_custom_provider(page, f" {model.base_url}/ ", " sk-garden\n")
        sidebar = page.get_by_role("navigation")
        expect(sidebar.get_by_role("link", name="Assistant")).to_be_visible()

        page.get_by_role("button", name="Create agent").click()
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Name").fill("Gardener")
        dialog.get_by_label("System prompt").fill("You know gardens.\n\n- Beds\n  - North")
        dialog.get_by_role("button", name="Create agent").click()
        expect(page).to_have_url(re.compile("/hm/agents/agent/"))

        page.get_by_placeholder("Message Gardener").fill("What should I plant?")
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile(r"/hm/agents/session/.+\?server=.+&agent="))

        def expect_the_reply_so_far():
            main = page.get_by_role("main")
            expect(main.get_by_text("Then wait")).to_have_count(1)
            expect(main.locator("strong", has_text="now")).to_have_count(1)
            expect(main.get_by_role("cell", name="Kale")).to_have_count(1)
            expect(main.locator("pre")).to_have_text("water(bed)")
            expect(main.get_by_text("What should I plant?", exact=True)).to_have_count(1)

        expect_the_reply_so_far()
        page.reload()
        expect_the_reply_so_far()
        expect(page.get_by_text("that is all.")).to_have_count(0)

        gate.release()
        expect(page.get_by_text("Then wait for rain, and that is all.")).to_be_visible()
        expect(sidebar.get_by_role("link", name="Autumn planting")).to_be_visible()
        expect_the_reply_so_far()
        page.close()

    [turn] = model.turns
    assert turn.messages[0]["content"].startswith("You know gardens.\n\n- Beds\n  - North")
    assert "Traceback" not in product.stderr
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"sk-garden" in file.read_bytes()]


def test_a_running_ollama_is_offered(new_page, account, tmp_path):
    ollama = scripted_model()
    with ForkedProduct(tmp_path / "data", env={"SEED_AGENTS_OLLAMA_URL": ollama.base_url}) as product:
        page = new_page(account, base_url=product.url)
        page.goto("/")
        expect(page.get_by_text(ollama.name, exact=True)).to_be_visible()
        page.get_by_role("button", name="Use Ollama").dblclick(delay=30)
        page.get_by_placeholder("Message Assistant").fill("Hello")
        page.keyboard.press("Enter")
        expect(page.get_by_text("OK.", exact=True)).to_be_visible()
        client = AgentsClient(product.server_url, account.key)
        assert [each.name for each in account.run(client.send, a.ListModelProviders()).providers] == [
            "Ollama"
        ]
        account.run(client.aclose)
    notice = page.get_by_text("Connection lost")
    expect(notice).to_be_visible()
    box = notice.bounding_box()
    assert box["y"] + box["height"] <= page.get_by_role("main").bounding_box()["y"]


def test_two_windows_make_one_assistant_and_a_deleted_one_stays_deleted(new_page, account, model):
    pages = [new_page(account), new_page(account)]
    for page in pages:
        page.goto("/")
        expect(page.get_by_text("Connect a model")).to_be_visible()
    expect(pages[0].get_by_role("button", name="Use Ollama")).to_have_count(0)
    add_custom_provider(pages[0], model.base_url)
    for page in pages:
        expect(page.get_by_placeholder("Message Assistant")).to_be_visible()
    [assistant] = account.send(a.ListAgents()).agents
    assert (assistant.definition.tools, assistant.definition.signing_keys) == (["search"], None)

    account.send(a.DeleteAgent(agent_id=assistant.id))
    later = new_page(account)
    later.goto("/")
    for page in (*pages, later):
        expect(page.get_by_text("No agents yet")).to_be_visible()
    assert account.send(a.ListAgents()).agents == []


def test_a_wrong_key_is_explained_and_nothing_typed_is_lost(page, account):
    model = scripted_model(api_key="sk-right")
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.goto("/")
    add_custom_provider(page, model.base_url, "sk-mistyped")
    expect(page.get_by_role("alert")).to_contain_text("API key")
    expect(page.get_by_label("Base URL")).to_have_value(model.base_url)
    assert account.send(a.ListModelProviders()).providers == []

    page.get_by_label("API key").fill("sk-right")
    page.keyboard.press("Enter")
    expect(page.get_by_placeholder("Message Assistant")).to_be_visible()
    assert frames
    assert not [frame for frame in frames if "sk-mistyped" in frame or "sk-right" in frame]


def test_a_provider_with_no_model_list_can_be_saved_and_its_model_typed(page, account, model):
    page.goto("/")
    page.get_by_role("button", name="Create agent").click()
    page.get_by_label("Name").fill("Offline")
    page.get_by_role("button", name="Add a provider").click()
    add_custom_provider(page, f"{model.base_url}/nothing-here")
    page.get_by_label("Save it even though").check()
    page.get_by_role("button", name="Save provider").click()

    page.get_by_placeholder("The model’s id").fill(" my-model ")
    page.get_by_role("dialog").get_by_role("button", name="Create agent").click()
    expect(page.get_by_placeholder("Message Offline")).to_be_visible()
    [agent] = account.send(a.ListAgents()).agents
    assert (agent.definition.model_provider, agent.definition.model) == ("Custom", "my-model")
