import random
from unittest.mock import AsyncMock

import pytest

from seed_agents.server.sandbox.jail import NoJail
from seed_agents.server.scripts import process
from seed_agents.server.scripts.limits import ScriptFailure
from tests.support.scripts import first_answer


async def result_of(body, script_input=None):
    outcome = (await first_answer(body, script_input)).outcome
    assert outcome.error is None
    return outcome.output


RUNAWAYS = {
    "promise loop": ("for (;;) await 1", "fuel-exhausted", "2 seconds"),
    "inside a built-in": ("/(a+)+$/.test('a'.repeat(60) + 'b')", "fuel-exhausted", "2 seconds"),
    "objects": ("const all = []; for (;;) all.push({a: [1]})", "workflow-error", "out of memory"),
    "buffers": ("const all = []; for (;;) all.push(new Uint8Array(1e6))", "workflow-error", "out of memory"),
    "memory never freed": (
        "ctx.input.a = []; for (;;) input.a.push(await [1])",
        "workflow-error",
        "of memory",
    ),
    "many calls": ("for (;;) try { ctx.log('x') } catch {}", "journal-cap", "continueAsNew"),
    "large calls": ("for (;;) ctx.log('x'.repeat(1e6))", "journal-cap", "8 MiB"),
    "large result": ("return 'x'.repeat(2e6)", "workflow-error", "larger than 1 MiB"),
    "broken JSON": ("JSON.stringify = () => '{'", "workflow-error", "misused ctx"),
}


@pytest.mark.parametrize(("body", "code", "words"), RUNAWAYS.values(), ids=RUNAWAYS)
async def test_a_runaway_is_stopped(body, code, words):
    with pytest.raises(ScriptFailure, match=words) as caught:
        await first_answer(body, {})
    assert caught.value.error["code"] == code


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("(function deeper() { deeper() })()", "call stack"),
        ("input.missing.name", "TypeError: cannot read property 'name'"),
        ("await ctx.sleep('soon')", "number of milliseconds"),
        ("await ctx.sleep(NaN)", "number of milliseconds"),
        ("await ctx.call({tool: 'read'})", "a tool's name"),
        ("await ctx.call()", "a tool's name"),
        ("await ctx.delegate('Do it')", "takes an object"),
        ("await ctx.parallel([ctx.now()])", "list of functions"),
        ("await ctx.step('Only a label')", "a label and a function"),
        ("await ctx.waitForEvent('approve')", "takes {signal}"),
        ("await ctx.waitForEvent({signal: 'go', timeoutMs: 5})", "then {timeoutMs, label}"),
        ("await ctx.plan({steps: [3]})", "ctx.plan takes"),
        ("await ctx.log('info', 'at', {time: ctx.now()})", "`await` missing"),
        ("const loop = {}; loop.loop = loop; await ctx.call('read', loop)", "circular"),
        ("let deep = []; for (let n = 0; n < 99; n++) deep = [deep]; ctx.log(deep)", "nested at most"),
    ],
)
async def test_a_mistake_is_explained_with_its_line(body, words):
    error = (await first_answer(body, {})).outcome.error
    assert words in error.message
    assert error.code == "workflow-error"
    assert "workflow.js:2:" in error.stack
    assert "runtime" not in error.stack


@pytest.mark.parametrize(
    ("thrown", "code", "message"),
    [
        ("'plain'", "workflow-error", "plain"),
        ("{reason: 1}", "workflow-error", '{"reason":1}'),
        ("Object.assign(new Error('No stock'), {code: 'sold-out'})", "sold-out", "No stock"),
    ],
)
async def test_anything_can_be_thrown(thrown, code, message):
    error = (await first_answer(f"throw {thrown}")).outcome.error
    assert (error.code, error.message) == (code, message)


async def test_there_is_no_clock_randomness_or_host_even_past_the_check():
    names = ["Date", "performance", "Math.random", "WeakRef", "Atomics", "report", "std", "os", "setTimeout"]
    kinds = await result_of("return input.map((name) => Function('return typeof ' + name)())", names)
    assert set(kinds) == {"undefined"}


async def test_without_bubblewrap_a_script_is_still_confined_and_stopped(monkeypatch, tmp_path):
    monkeypatch.setattr(process, "find_jail", AsyncMock(return_value=NoJail("Not installed.")))
    with pytest.raises(ScriptFailure, match="2 seconds"):
        await first_answer("for (;;);")
    (module := tmp_path / "module.js").write_text("export default 1")
    assert "could not load" in (await first_answer("await import(input)", str(module))).outcome.error.message


async def test_values_keep_their_meaning_as_json():
    body = r"""return [ctx.runId, ctx.input === input, ctx.minutes(2) + ctx.hours(1), '\ud800 \\ud800 😀\n',
        new Map([['a', new Set([1])]]), new Error('why'), NaN]"""
    expected = ["run-1", True, 3_720_000, "\ufffd \\ud800 😀\n", {"a": [1]}, {"message": "why"}, None]
    assert await result_of(body, {}) == expected


async def test_text_coding_agrees_with_python():
    choose = random.Random(1)
    edges = b"A%\0\x7f\x80\x8f\x90\x9f\xa0\xbb\xbf\xc0\xc2\xdf\xe0\xe1\xed\xef\xf0\xf1\xf4\xf5\xff"
    samples = [bytes(choose.choices(edges, k=choose.randrange(9))) for _ in range(3000)]
    samples += ["\ufeffé€😀".encode()]
    body = """return input.map((bytes) => {
        const text = new TextDecoder().decode(new Uint8Array([0, ...bytes]).subarray(1))
        return [text, [...new TextEncoder().encode(text)]]
    })"""
    texts = [sample.decode("utf-8-sig", "replace") for sample in samples]
    assert await result_of(body, [list(each) for each in samples]) == [[t, list(t.encode())] for t in texts]


async def test_nothing_follows_continue_as_new():
    answer = await first_answer("ctx.log('before'); ctx.continueAsNew({n: 1}); ctx.log('after'); return 2")
    assert [effect.message for effect in answer.effects] == ["before"]
    assert (answer.outcome.continued, answer.outcome.output) == (True, {"n": 1})
