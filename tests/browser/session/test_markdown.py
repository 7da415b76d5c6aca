import random
from contextlib import closing
from http.server import BaseHTTPRequestHandler

import pytest
from playwright.sync_api import expect

from tests.support.loopback import LoopbackServer
from tests.support.model_server import Gate, Reply, ToolCall

PRICES = "A ticket is **$7.20**, a pass is $64, and groups pay $300-$450."
ORDINARY = [
    "It is $5/$6, US$5 or US$6, 5$ and 10$, and ($5) or ($6).",
    "Prices run from $$ to $$$ here.",
    "Set $HOME/$USER and $a$b, then $PATH:$HOME.",
    "Take ~5 to ~10 from ~/memory/a and ~/memory/b.",
    "So 2*3*4 is 2 * 3 * 4, and 2**3 is not 3**2.",
    "Open __init__.py and snake_case_name.",
    "A List<String> if a < b && c > d, AT&T &copyright; <br> <!-- note -->",
    "<div>**</div>",
]
PIECES = [
    "# Title\n",
    "Plain line\n",
    "\n",
    "\n",
    "1. one\n",
    "2. two\n",
    "- item\n",
    "  - inner\n",
    "    indented\n",
    "> quote\n",
    "```js\nlet a = `$1`;\n\nb();\n```\n",
    "| a | b |\n|---|--:|\n| 1 | 2 |\n",
    "---\n",
    "===\n",
    "$$\nx^2\n\n+ y\n$$\n",
    "See [ref][r] and $x_1$.\n",
    "[r]: https://example.com/\n",
    "- [x] done\r\n",
    "\ttab\n",
]


def test_ordinary_characters_are_not_read_as_markup(chat, model):
    text = "\n\n".join([PRICES, *ORDINARY])
    gate = Gate(after="$300-$")
    model.script(Reply(text, chunk=3, rate=300, gate=gate))
    scripts = []
    chat.page.on("request", lambda request: scripts.append(request.url))
    chat.open().send("Prices?")
    expect(chat.answer).to_contain_text("$300-$")
    gate.release()

    for _ in ("streamed", "reloaded"):
        chat.finished("</div>")
        assert chat.answer.locator("p").all_text_contents() == [PRICES.replace("**", ""), *ORDINARY]
        expect(chat.answer.locator("strong, em, del, .sa-maths")).to_have_text(["$7.20"])
        chat.page.reload()
    assert not [url for url in scripts if "typesetter" in url or "highlighter" in url]


def test_tables_code_and_maths_are_drawn_while_they_stream(chat, model):
    gates = [Gate(after="| Kale | 12"), Gate(after="return 'wet'"), Gate(after="So far")]
    text = (
        "| Crop | kg |\n|---|--:|\n| Kale | 12 |\n\n```python\ndef water():\n    return 'wet'\n```\n\n"
        "Area $\\pi r^2$ or \\(2x\\), and $\\nonsense{$.\n\n"
        "$$\n\\frac{1}{3}\n$$\n\n\\[ a = b \\]\n\nSo far, so good."
    )
    model.script(Reply(text, gate=gates, reasoning="Let me think."))
    chat.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    chat.open().send("Show me")

    expect(chat.answer.get_by_role("cell")).to_have_text(["Kale", "12"])
    gates[0].release()
    expect(chat.answer.locator(".hljs-keyword")).to_have_text(["def", "return"])
    gates[1].release()
    expect(chat.answer.locator(".katex")).to_have_count(4)
    expect(chat.answer.locator(".katex-display")).to_have_count(2)
    expect(chat.answer).to_contain_text("$\\nonsense{$")
    chat.page.get_by_role("button", name="Copy code").click()
    assert chat.page.evaluate("navigator.clipboard.readText()") == "def water():\n    return 'wet'"
    gates[2].release()

    chat.finished("so good.")
    chat.page.get_by_role("button", name="Copy reply").click()
    assert chat.page.evaluate("navigator.clipboard.readText()") == text
    expect(chat.log.get_by_text("Let me think.")).to_be_hidden()
    chat.log.get_by_text("Reasoning").click()
    expect(chat.log.get_by_text("Let me think.")).to_be_visible()


def test_a_streamed_reply_ends_up_as_the_same_reply_reloaded(chat, model):
    long_table = "\n\n| n | m |\n|---|--:|\n" + "".join(f"| *{n}* | b |\n" for n in range(65))
    text = "".join(random.Random(7).choices(PIECES, k=120)) + long_table + "# After\nThe end."
    model.script(Reply(text, chunk=3, rate=400))
    chat.open().send("Go")
    drawn = []
    for _ in ("streamed", "reloaded"):
        chat.finished("The end.")
        expect(chat.answer.locator(".sa-maths:not(:has(.katex))")).to_have_count(0)
        expect(chat.answer.locator(".hljs-keyword").first).to_be_attached()
        expect(chat.answer.locator("table").last.locator("em")).to_have_text([str(n) for n in range(65)])
        drawn.append(chat.answer.inner_html())
        chat.page.reload()
    assert drawn[0] == drawn[1]


@pytest.fixture
def other_site():
    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append((self.path, self.headers["Referer"]))
            self.send_error(404)

    with closing(LoopbackServer(Recorder)) as site:
        site.requests = []
        yield site


def test_a_reply_fetches_and_runs_nothing_unasked(chat, model, other_site):
    url = f"http://{other_site.host}"
    text = "\n\n".join(
        [
            f"![chart]({url}/inline?note=blue-heron) ![][far] [![badge]({url}/linked)]({url}/page)",
            f"[far]: {url}/reference",
            f'<img src="{url}/raw" onerror="window.ran = true"> <link rel="stylesheet" href="{url}/css">',
            f'<iframe src="{url}/frame"></iframe><script>window.ran = true</script>',
            f"$\\includegraphics{{{url}/maths}}$ $\\href{{javascript:1}}{{x}}$",
            "[a](javascript:void(0)) [b](&#106;avascript:1) [c](data:text/html,hi)",
            "[d](/elsewhere) ![e](/ping)",
            "The end.",
        ]
    )
    note = {"address": "~/memory/note.md"}
    model.script(
        Reply(calls=[ToolCall("write", note | {"content": text})]),
        Reply(calls=[ToolCall("read", note)], reasoning=f"![thought]({url}/reasoning)"),
        text,
    )
    chat.open().send(f"![mine]({url}/question)")
    chat.finished("The end.")
    chat.log.get_by_text("Reasoning").click()
    chat.tools.last.locator("summary").click()
    expect(chat.tools.last).to_contain_text("note=blue-heron")
    expect(chat.answer.locator(".katex")).to_have_count(2)

    placeholders = chat.answer.get_by_role("button", name=f"Load image from {other_site.host}")
    expect(placeholders).to_have_count(3)
    expect(chat.answer).to_contain_text(f'<img src="{url}/raw"')
    expect(chat.log.locator("img, iframe, script, link")).to_have_count(0)
    assert set(chat.replies.locator("a").evaluate_all("links => links.map(link => link.origin)")) == {url}
    assert chat.page.evaluate("window.ran") is None
    assert other_site.requests == []

    placeholders.first.click()
    expect(chat.answer).to_contain_text("Could not load image")
    assert other_site.requests == [("/inline?note=blue-heron", None)]
