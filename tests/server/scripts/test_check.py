import re

import pytest

from seed_agents.server.scripts.check import problems_in
from seed_agents.server.scripts.guide import GUIDE
from tests.support.scripts import script

ACCEPTED = {
    "words in text": script("// Date, fetch(x)\nreturn 'export default Date' + `import ${1} eval(` + /Date/"),
    "properties": script("input.fetch(input.process.Date); return {Date: 1, require() {}, import: 2}"),
    "its own names": script("const fetch = (process) => process.name; return fetch({name: 'a'})"),
    "longer names": script("const dueDate = Math.round(1), $fetch = Math.randomly; return typeof Date"),
    "an arrow": "const main = async (input, ctx) => 1\nexport {main as default} // the end",
    "as saved on Windows": "\ufeff" + script("return 1").replace("\n", "\r\n"),
    "the guide's example": re.search(r"^export default.*?^}", GUIDE, re.S | re.M)[0],
}
REFUSED = {
    "clock": (script("\nreturn `${Date.now()}`"), r"Line 3: `Date`.*ctx\.now.*\n +return `"),
    "randomness": (script("Math.floor(Math.random())"), "Line 2: `Math.random`"),
    "timer": (script("await new Promise((go) => setTimeout(go, 1))"), r"Line 2: `setTimeout`.*ctx\.sleep"),
    "network": (script("await fetch('x')"), "Line 2: `fetch`.*'read'"),
    "eval": (script("eval('1')"), "Line 2: `eval`"),
    "import": ("import fs from 'fs'\n" + script(""), "Line 1: `import`"),
    "late import": (script("await import('fs')"), "Line 2: `import`"),
    "TypeScript": (script("let n: number = 1"), "Line 2: SyntaxError.*\n +let n: number"),
    "open bracket": (script("if (input) {"), "left open"),
    "no export": ("async function main() {}", "needs `export default async function"),
    "nothing": ("", "needs `export default async function"),
    "not a function": ("export default 3", "needs `export default async function"),
    "two exports": (script("") + script(""), "more than one `export default`"),
    "ctx outside": ("ctx.log('x')\n" + script(""), r"ctx is not defined\n.*workflow\.js:1"),
    "stuck top level": ("await new Promise(() => {})\n" + script(""), "waits forever"),
    "fenced": (f"```js\n{script('')}\n```", "code fence"),
    "NUL": (script("'\0'"), "NUL"),
    "too long": (script("// " + "é" * 140_000), "larger than 256 KiB"),
}


@pytest.mark.parametrize("source", ACCEPTED.values(), ids=ACCEPTED)
async def test_accepts(source):
    assert await problems_in(source) == []


@pytest.mark.parametrize(("source", "expected"), REFUSED.values(), ids=REFUSED)
async def test_refuses_with_the_place_and_the_remedy(source, expected):
    [problem] = await problems_in(source)
    assert re.search(expected, problem), problem


async def test_names_every_missing_thing_at_once():
    assert len(await problems_in(script("new Date(); require('a'); process.env; globalThis.a"))) == 4
