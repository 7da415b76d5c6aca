"""Finds a script's mistakes before it runs, so that none surfaces after hours of work.

Safety does not rest on this: the names are missing from the realm too. To tell code from strings,
comments and property names, it swaps a name for a reserved word and asks the real parser.
"""

import re
from collections.abc import Callable
from typing import Any

CLOCK = "Get the time with `await ctx.now()`."
TIMER = "Wait with `await ctx.sleep(ms)`."
WEB = "Get a page with `await ctx.call('read', {address: url})`."
ALONE = "A script stands alone and reaches everything else through `ctx`."
MISSING = {
    "Date": CLOCK,
    "performance": CLOCK,
    "Math.random": "Pass random values in `input`.",
    "setTimeout": TIMER,
    "setInterval": TIMER,
    "fetch": WEB,
    "XMLHttpRequest": WEB,
    "eval": ALONE,
    "require": ALONE,
    "process": ALONE,
    "globalThis": ALONE,
    "import": ALONE,
}
# A module is run as soon as it parses, unless one of its imports cannot be found.
BRAKE = "\n;import '<brake>'"
PLACE = re.compile(r"<input>:(\d+):")


def problems_in(source: str, new_context: Callable[[], Any]) -> list[str]:
    def syntax_error(text: str) -> str | None:
        try:
            new_context().module(text + BRAKE)
        except Exception as error:
            return None if "could not load module" in str(error) else str(error)

    if "\0" in source:
        return ["The script holds a NUL character. Write it as \\0."]
    if error := syntax_error(source):
        if "redefinition of global" in error or "duplicate exported name" in error:
            return ["The top level declares a name twice, or has more than one `export default`."]
        return [_located(source, error, error.partition("\n")[0])]
    problems = []
    for name, advice in MISSING.items():
        head, dot, member = name.partition(".")
        uses = re.compile(rf"(?<![\w$#])(?<!typeof ){head}(?={re.escape(dot + member)}(?![\w$]))")
        if not uses.search(source):
            continue
        # `enum` cannot be used as a variable. `eval` can, but cannot be declared.
        error = syntax_error(uses.sub("enum", source))
        if error and (name == "import" or not syntax_error(uses.sub("eval", source))):
            problems.append(_located(source, error, f"`{name}` is not available. {advice}"))
    return problems


def _located(source: str, error: str, message: str) -> str:
    if not (place := PLACE.search(error)):
        return message
    lines = source.split("\n")
    if (number := int(place[1])) > len(lines):
        return "The script ends too soon: a bracket, quote or comment is left open."
    return f"Line {number}: {message}\n    {lines[number - 1].strip()[:200]}"
