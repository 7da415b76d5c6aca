"""Random programs against a journal that settles their calls in random order."""

import asyncio
import random

from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.server.scripts.process import started
from seed_agents.server.scripts.script import Script
from tests.support.scripts import script

# Few distinct inputs, so that many calls share a key. `heard` makes the result depend on every ordering.
LEAVES = st.sampled_from(
    [
        "ctx.call('read', {n: 1}).then(hear, (error) => hear(error.message))",
        "ctx.call('read', {after: heard.length}).then(hear, (error) => hear(error.callSeq))",
        "ctx.now().then(hear)",
        "ctx.sleep(5).then(() => hear('slept'))",
    ]
)


def combined(parts):
    lists = st.lists(parts, min_size=2, max_size=4)
    return st.one_of(
        lists.map(lambda each: f"Promise.race([{', '.join(each)}]).then(hear)"),
        lists.map(lambda each: f"ctx.parallel([{', '.join(f'() => {part}' for part in each)}])"),
        lists.map(lambda each: f"(async () => {{ {'; '.join(f'await {part}' for part in each)} }})()"),
    )


PROGRAMS = combined(st.recursive(LEAVES, combined, max_leaves=5)).map(
    lambda work: script(f"const heard = [], hear = (what) => heard.push(what); await {work}; return heard")
)


def openings(replay):
    for call_seq, effect in enumerate(replay.unrecorded, replay.last_call_seq + 1):
        kind = {"tool": "call", "sleep": "timer", "now": "now"}[effect.op]
        yield {"kind": kind, "callSeq": call_seq, "key": effect.key, "value": call_seq}


def closings(replay, seed):
    """Depends only on the journal so far, as the outside world is unaware of interruptions."""
    choose = random.Random(f"{seed} {replay.seq}")
    for call_seq in choose.sample(sorted(replay.open), min(len(replay.open), choose.randint(1, 3))):
        kind = "fired" if replay.open[call_seq]["kind"] == "timer" else "result"
        failed = kind == "result" and choose.random() < 0.2
        outcome = {"error": {"message": f"no {call_seq}"}} if failed else {"output": f"yes {call_seq}"}
        yield {"kind": kind, "callSeq": call_seq, **outcome}


async def run(source, journal, seed):
    """Carries on from `journal`. Returns the result, the whole journal, and its length at each commit."""
    journal, commits = list(journal), []
    async with started() as process:
        running = Script(process)
        replay = running.replay
        replay.read(journal)
        await running.begin(source, None, "run-1")
        while True:
            await running.catch_up()
            if running.outcome and not replay.unrecorded:
                assert running.outcome.error is None
                return running.outcome.output, journal, commits
            entries = list(openings(replay) if replay.unrecorded else closings(replay, seed))
            assert entries
            journal += entries
            commits.append(len(journal))
            replay.read(entries)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(PROGRAMS, st.integers(0, 99))
def test_any_interruption_gives_the_same_result_and_repeats_nothing(source, seed):
    async def check():
        result, journal, commits = await run(source, [], seed)
        for cut in commits:
            assert (await run(source, journal[:cut], seed))[:2] == (result, journal)

    asyncio.run(check())


async def test_records_are_found_by_content_and_not_by_position():
    calls = "[ctx.call('read', {{n: {}}}), ctx.call('read', {{n: {}}}, {{description: '{}'}})]"
    result, journal, _ = await run(script(f"return Promise.all({calls.format(1, 2, 'a')})"), [], 1)
    swapped, again, _ = await run(script(f"return Promise.all({calls.format(2, 1, 'b')})"), journal, 1)
    assert (swapped, again) == (result[::-1], journal)
