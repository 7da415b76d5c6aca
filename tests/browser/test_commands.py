import json

from playwright.sync_api import expect

from seed_agents.protocol.keyfile import write_key_file
from tests.support.composing import with_editor
from tests.support.model_server import Gate, Reply
from tests.support.pipelines import LOOK, script_team
from tests.support.terminal import piped


def test_commands_are_completed_answered_and_run_as_a_team(page, product, account, agent_id, model, tmp_path):
    testing = Gate()
    script_team(model, {"Test": [LOOK, Reply("Both files open.\nTESTS: PASS", gate=testing)]})
    model.title = json.dumps({"name": "Speller", "description": "Finds typos."})
    (key := tmp_path / "key.json").write_text(write_key_file(account.key))
    page.goto("/hm/agents")
    box = with_editor(page.get_by_role("textbox", name="Message"))
    options, answers = page.get_by_role("listbox").get_by_role("option"), page.locator(".sa-answer")

    made = piped("--data-dir", product.data_dir, "--key", key, "/agent create checks my spelling")
    assert made == (0, "Created **speller**: Finds typos.\n", "")
    expect(page.get_by_role("navigation").get_by_text("Speller").first).to_be_visible()

    box.press_sequentially("/team cr")
    expect(options).to_have_text(["/team create Make a team and use it"])
    box.press("Tab")
    box.press_sequentially("orchard executor test-engineer sp")
    expect(options).to_have_text(["spellerFinds typos."])
    box.press("Enter")
    expect(box).to_have_text("/team create orchard executor test-engineer speller")
    box.press("Enter")
    expect(answers).to_contain_text(["Created the team orchard"])

    with_editor(box).press_sequentially("/team lsit")
    box.press("Enter")
    expect(answers.last).to_contain_text("Put a task in quotes.")

    box.press_sequentially("/team o")
    options.get_by_text("orchard").click()
    box.press_sequentially('Write a *short* pear guide"')
    box.press("Enter")
    card = page.locator(".sa-run")
    expect(card).to_contain_text("orchard: Write a *short* pear guide")
    expect(card).to_contain_text("2 of 3 steps · Test · test-engineer")
    expect(card).to_contain_text("Write soil")
    testing.release()
    expect(answers.last).to_contain_text("The team orchard finished the task.")
    expect(card).to_contain_text("3 of 3 steps")

    page.get_by_role("link", name="Teams and subagents").click()
    cards = page.get_by_role("region", name="Definitions").get_by_role("article")
    expect(cards).to_contain_text(["Finds typos.", "Executor", "Test engineer"])
