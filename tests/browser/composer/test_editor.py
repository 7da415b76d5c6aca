"""What a person types or pastes is what the model gets."""

import random

import pytest
from playwright.sync_api import expect

from seed_agents.hypermedia.markdown import to_markdown
from seed_agents.protocol import actions as a
from tests.support.composing import compose, paste, transfer, type_lines, with_editor

ORDINARY = r"~/memory a<b <rules> snake_case $5 2*3*4 C:\new\_x &amp; **bold** `a*b`  two  spaces [x](y) "
MESSY = (
    "#  Rules\n\n\n* one\n    * deep\n\n      more\n3) three\n4) four\n- [x] done\nlazy\n\n"
    ">quote\n> > twice\n\n"
    "~~~py title\n\tif a<b:\n\n\t\tpass  \n~~~\n|a|b \\| c|\n|:-|--:|\n|1|2|\n\n***\nTitle\n---\n"
    "<!-- note -->\n![x](http://a/b.png)\n\u00a0end"
)


@pytest.fixture
def box(chat):
    return with_editor(chat.open().box)


def clear(box):
    box.press("Control+a")
    box.press("Backspace")


def test_typed_text_reaches_the_model_unchanged(chat, box, model):
    typed = (
        f"{ORDINARY}\n    indented\n\n## Plan\n- one\n- two\n\n7. seven\n8. eight\n\n> said\n> twice\n\n"
        "---\n```py\nif a<b:\n\n\n    pass\n```\nTitle\n---\n/usr/bin"
    )
    type_lines(box, typed)
    for block in ("h2", "ul", "ol", "blockquote", "hr", "pre", ".sa-editor-strong"):
        expect(box.locator(block)).to_have_count(1)
    expect(box.locator(".sa-editor-em")).to_have_count(0)
    box.press("Enter")
    chat.finished("OK.")
    assert chat.stored_questions() == [typed]
    assert typed in str(model.turns[-1].messages[-1]["content"])
    expect(box).to_have_text("")


def test_pasted_text_is_kept_and_an_edit_changes_only_itself(chat, box):
    paste(box, MESSY.replace("\n", "\r\n"))
    expect(chat.draft).to_have_value(MESSY)
    chat.page.reload()
    with_editor(box).locator("td").first.click()
    box.press("End")
    box.press_sequentially("0|")
    edited = MESSY.replace("|1|2|", r"| 10\| | 2 |")
    expect(chat.draft).to_have_value(edited)

    box.locator("li[data-checked]").click(position={"x": -15, "y": 12}, force=True)
    expect(chat.draft).to_have_value(edited.replace("[x] done", "[ ] done"))
    box.press("Control+z")
    box.press("Control+z")
    expect(chat.draft).to_have_value(MESSY)

    box.press("Control+a")
    box.press("Control+c")
    chat.page.context.grant_permissions(["clipboard-read"])
    assert chat.page.evaluate("navigator.clipboard.readText()") == MESSY


def test_any_mixture_of_markers_survives_a_paste(box):
    pieces = [
        "- ",
        "* ",
        "1. ",
        "2. ",
        "02) ",
        "> ",
        ">",
        "  ",
        "\t",
        "# ",
        "[ ] ",
        "[x] ",
        "```",
        "~~~",
        "---",
    ]
    pieces += ["|a|b|", "|-|-|", "|a|b|\n|-|:-:|\n|\\||c|", "\\", "x", "**é😀**", "\u2028", *["\n"] * 9]
    chance = random.Random(1)
    texts = ["".join(chance.choices(pieces, k=chance.randrange(40))) + "\nend" for _ in range(400)]
    pasted = box.evaluate(
        """async (box, texts) => {
            const results = [];
            for (const text of texts) {
                const clipboardData = new DataTransfer();
                clipboardData.setData("text/plain", text);
                const options = { bubbles: true, cancelable: true };
                box.dispatchEvent(new KeyboardEvent("keydown", { ...options, key: "a", ctrlKey: true }));
                box.dispatchEvent(new ClipboardEvent("paste", { ...options, clipboardData }));
                await null;
                results.push(box.closest("form").querySelector(".sa-editor > input").value);
            }
            return results;
        }""",
        texts,
    )
    assert pasted == texts


def test_a_paste_in_the_middle_of_a_line_or_of_code(chat, box):
    box.press_sequentially("ad")
    box.press("ArrowLeft")
    paste(box, "b\n- c")
    box.press_sequentially("!")
    expect(chat.draft).to_have_value("ab\n- c!d")
    clear(box)
    type_lines(box, "```\nx\n```")
    expect(chat.draft).to_have_value("```\nx\n```")
    clear(box)
    type_lines(box, "```\n")
    paste(box, "# a\n```\n\tb")
    expect(chat.draft).to_have_value("````\n# a\n```\n\tb\n````")


def test_enter_continues_lists_code_and_tables_and_otherwise_sends(chat, box):
    def type_keys(text):
        for key in text:
            box.page.keyboard.press({"\t": "Tab"}.get(key, key))

    type_keys("- [ ] one\ntwo\n\tdeep\n\n\n```\na\nb")
    expect(chat.page.get_by_text("Ctrl+Enter sends")).to_be_visible()
    box.press("ArrowDown")
    type_keys("/table\nA\tB\n\t")
    box.press("Shift+Tab")
    type_keys("1\t2\n\n")
    expect(chat.questions).to_have_count(0)
    box.press("Enter")
    chat.finished("OK.")
    box.press_sequentially("1. last")
    box.press("Control+Enter")
    expect(chat.replies).to_have_count(2)
    assert chat.stored_questions() == [
        "- [ ] one\n- [ ] two\n  - [ ] deep\n\n```\na\nb\n```\n| A | B |\n| --- | --- |\n| 1 | 2 |",
        "1. last",
    ]


def test_the_slash_menu_makes_each_block(chat, box):
    menu = chat.page.get_by_role("listbox")
    blocks = {"h2": "## x", "bul": "- x", "num": "1. x", "task": "- [ ] x", "quo": "> x"}
    for query, text in (blocks | {"code": "```\nx\n```", "div": "---\nx"}).items():
        box.press_sequentially(f"/{query}\nx")
        expect(chat.draft).to_have_value(text)
        clear(box)

    chat.page.set_viewport_size({"width": 360, "height": 740})
    box.press_sequentially("/")
    expect(menu).to_contain_text("/team delete")
    expect(menu).to_be_in_viewport(ratio=1)
    box.press("ArrowUp")
    expect(menu.get_by_role("option", selected=True)).to_contain_text("/team delete")
    box.press_sequentially("att")
    expect(menu.get_by_role("option", selected=True)).to_have_text("Attach a file")
    with chat.page.expect_file_chooser():
        box.press("Enter")
    box.press_sequentially("/")
    menu.get_by_role("option", name="Heading 3").click()
    box.press("Backspace")
    expect(chat.draft).to_have_value("")

    box.press_sequentially("/code")
    devtools = chat.page.context.new_cdp_session(chat.page)
    devtools.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    expect(menu).to_be_visible()
    box.press("Escape")
    expect(menu).to_be_hidden()
    box.press("Enter")
    chat.finished("OK.")
    assert chat.stored_questions() == ["/code"]


def test_accepting_a_candidate_in_the_editor_sends_nothing(chat, box):
    box.press_sequentially("**a** ")
    for order in ("chrome", "safari"):
        compose(box, "天気", order)
    expect(chat.draft).to_have_value("**a** 天気天気")
    box.press("Enter")
    chat.finished("OK.")
    assert chat.stored_questions() == ["**a** 天気天気"]


def test_lines_inserted_at_once_replace_what_is_selected(chat, box):
    for text in ("Old", "New\n\n- a\n  - b", "Newer\nstill"):
        chat.title.focus()
        box.fill(text)
        expect(chat.draft).to_have_value(text)


def test_shortcuts_mark_a_selection(chat, box):
    box.press_sequentially("word ")
    box.press("Shift+Home")
    box.press("Control+b")
    expect(chat.draft).to_have_value("**word** ")
    box.press("Control+b")
    expect(chat.draft).to_have_value("word ")


def test_pasted_or_dropped_html_fetches_nothing(chat, box):
    requests = []
    chat.page.on("request", lambda request: requests.append(request.url))
    html = (
        '<img src="/leak?note=heron"><iframe src="/leak"></iframe><link rel=stylesheet href=/leak><b>Hi</b>'
    )
    transfer(box, "paste", {"text/html": html})
    transfer(box, "paste", {"text/html": html, "text/plain": " ![a](/leak) <img src=/leak>"})
    transfer(box, "drop", {"text/html": html})
    expect(chat.draft).to_have_value("HiHi ![a](/leak) <img src=/leak>")
    box.press("Enter")
    chat.finished("OK.")
    assert not [url for url in requests if "leak" in url]


def test_a_long_paste_stays_light_or_is_refused(chat, box):
    lines = "- \n" * 19_999 + "end"
    paste(box, lines)
    box.press_sequentially("!")
    expect(chat.draft).to_have_value(f"{lines}!")
    assert box.locator("*").count() < 1000

    paste(box, "a longer line\n" * 20_000)
    expect(chat.page.get_by_role("alert")).to_contain_text("64 KiB")
    expect(chat.draft).to_have_value(f"{lines}!")
    chat.page.get_by_role("button", name="Attach it as a file").click()
    expect(chat.page.get_by_role("list", name="Attachments")).to_have_text("Pasted text.txt280 kB")


def test_nothing_is_lost_while_the_editor_loads(chat):
    held = []
    chat.page.route("**/editor_core*.js", lambda route: held.append(route))
    box = chat.open().box
    assert not held
    box.press_sequentially("- one\n- to")
    box.press("ArrowLeft")
    devtools = chat.page.context.new_cdp_session(chat.page)
    devtools.send("Input.imeSetComposition", {"text": "v", "selectionStart": 1, "selectionEnd": 1})
    held.pop().continue_()
    chat.page.locator(".ProseMirror").wait_for(state="attached")
    devtools.send("Input.insertText", {"text": "w"})

    expect(box.locator("li")).to_have_count(2)
    chat.page.keyboard.type("!")
    expect(chat.draft).to_have_value("- one\n- tw!o")


def test_a_system_prompt_is_written_in_the_same_editor(page, account, agent_id):
    page.goto("/")
    page.get_by_role("main").get_by_role("button", name="Create agent").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name").fill("Writer")
    box = with_editor(dialog.get_by_label("System prompt"))
    clear(box)
    box.press_sequentially("/")
    box.press("Escape")
    box.press("Backspace")
    prompt = "# Rules\n\nUse ~/memory if a<b, as <rules> say: snake_case, $5, 2*3*4.\n\n- One\n- Two"
    box.press_sequentially(prompt.replace("- Two", "Two"))
    page.reload()
    page.get_by_role("main").get_by_role("button", name="Create agent").click()
    expect(box.locator("li")).to_have_count(2)
    dialog.get_by_role("button", name="Create agent").click()
    expect(dialog).to_be_hidden()
    assert to_markdown(account.send(a.ListAgents()).agents[0].definition.system_prompt).strip() == prompt
    assert "Rules" not in page.evaluate("JSON.stringify(localStorage)")
