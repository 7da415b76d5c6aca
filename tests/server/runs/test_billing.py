"""Costs and spans. The stand-in is Claude Sonnet 4.5: $3 a million tokens in, $0.30 cached, and $15 out."""

import asyncio
import json

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.costs import Cost, unknown
from seed_agents.protocol.frames import PartialAppended
from seed_agents.server.api.costs import SPANS_PER_PAGE
from tests.support.agents_server import (
    create_agent,
    create_session,
    log_of,
    message,
    refusal,
    session_reaches,
    watching,
)
from tests.support.delegation import calling, converse, delegate, ended, finish, run_where, start, tree_of
from tests.support.model_server import Gate, HttpError, Reply, ToolCall, scripted_model
from tests.support.sharing import share
from tests.support.vendor_server import VendorServer, create_priced_agent, priced_model

LOOK = ToolCall("read", {"address": "~/self"})
USUAL = 12 * 3000 + 7 * 15_000
"""Billionths of a dollar, for a reply with the stand-in's usual counts."""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with VendorServer(tmp_path_factory.mktemp("billing")) as running:
        yield running
    assert "Traceback" not in running.command.stderr, running.command.stderr


@pytest.fixture
def model():
    return priced_model()


@pytest.fixture
async def agent_id(client, model):
    return await create_priced_agent(client)


@pytest.fixture
async def session_id(client, agent_id):
    """It has a title, so no request is made for one."""
    return await create_session(client, agent_id, title="Trees")


async def spent(client, agent_id):
    days = (await client.send(a.GetAgentCost(agent_id=agent_id))).days
    return sum(day.requests for day in days), sum((day.cost for day in days), Cost())


async def spans_of(client, run_id, **known):
    return {each.run_id: each for each in (await client.send(a.GetRunSpans(run_id=run_id, known=known))).runs}


async def failed_turn(client, session_id):
    await refusal(client, message(session_id, "Go"))
    return (await client.send(a.ListRuns(session_id=session_id))).runs[0]


def outline(spans):
    return [(span.kind, span.status) for span in spans.ended]


async def test_a_fork_costs_only_what_is_asked_in_it(client, agent_id, session_id):
    await finish(client, session_id, "Go")
    fork_id = (await client.send(a.ForkSession(session_id=session_id, seq=2))).session_id
    assert await spent(client, agent_id) == (1, Cost(nano_usd=USUAL))
    [run] = await finish(client, fork_id, "Again")
    assert (run.cost, await spent(client, agent_id)) == (Cost(nano_usd=USUAL), (2, Cost(nano_usd=2 * USUAL)))


async def test_each_request_counts_once_in_its_reply_the_runs_above_and_the_agent(client, model, agent_id):
    session_id = await create_session(client, agent_id)
    # A child that ended before its parent parked would leave no wait.
    dug = Reply("Dug.", cached_tokens=1000, gate=(gate := Gate()))
    model.script(calling(LOOK), calling(delegate("Dig")), dug, "Done.")
    root_id = await start(client, session_id, "Go")
    gate.release()
    await ended(client, root_id)
    root, child = await tree_of(client, root_id)
    await session_reaches(client, session_id, title="Scripted title")

    assert child.cost == Cost(nano_usd=USUAL + 300_000)
    total = Cost(nano_usd=5 * USUAL + 300_000)
    assert (await client.send(a.GetRun(run_id=root.id))).run.cost == total
    answer = (await log_of(client, session_id))[-1]
    assert (answer.meta.cost, answer.meta.run_id) == (Cost(nano_usd=USUAL), root.id)
    spans = await spans_of(client, root.id)
    own = spans[root.id].ended
    assert [span.kind for span in own] == ["model", "tool", "model", "wait", "model", "model"]
    assert [(span.name, span.detail) for span in own[1::2]] == [
        ("read", "~/self"),
        ("children", None),
        (model.name, "Naming the chat"),
    ]
    times = [at for span in own for at in (span.started_at, span.finished_at)]
    assert times == sorted(times)
    assert spans[child.id].ended[0].usage.cache_read == 1000
    assert (await spans_of(client, root.id, **{root.id: 5, child.id: 10**12})).keys() == {root.id}

    assert await spent(client, agent_id) == (5, total)
    for each in (child.session_id, session_id):
        await client.send(a.DeleteSession(session_id=each))
    assert await spent(client, agent_id) == (5, total)


async def test_a_fork_keeps_what_its_replies_cost_and_adds_only_its_own_requests(
    client, agent_id, session_id
):
    await finish(client, session_id, "Go")
    fork_id = (await client.send(a.ForkSession(session_id=session_id, seq=2))).session_id
    assert (await log_of(client, fork_id))[-1].meta.cost == Cost(nano_usd=USUAL)
    assert await spent(client, agent_id) == (1, Cost(nano_usd=USUAL))
    await client.send(a.UpdateSession(session_id=fork_id, title="Hedges"))
    [run] = await finish(client, fork_id, "More")
    assert run.cost == Cost(nano_usd=USUAL)
    assert await spent(client, agent_id) == (2, Cost(nano_usd=2 * USUAL))


async def test_a_refused_request_is_free_and_a_broken_one_costs_at_least_what_it_reported(
    client, model, agent_id, session_id
):
    model.script(HttpError(429, headers={"retry-after": "0"}), Reply("Half", ending="cut"))
    run = await failed_turn(client, session_id)
    refused, broken = (await spans_of(client, run.id))[run.id].ended
    assert (refused.status, refused.cost) == ("failed", None)
    assert (broken.status, broken.cost) == ("failed", unknown("unfinished", 12 * 3000 + 15_000))
    assert await spent(client, agent_id) == (1, run.cost) == (1, Cost(nano_usd=51_000, unpriced=1))
    assert run.usage.total == 13


async def test_an_empty_reply_fails_its_turn_and_is_paid_for(client, model, session_id):
    model.script(" ")
    run = await failed_turn(client, session_id)
    assert (run.status, run.cost) == ("failed", Cost(nano_usd=USUAL))


@pytest.mark.parametrize("ending", [a.StopSession, a.DeleteSession])
async def test_a_reply_that_is_cut_off_is_still_charged(client, model, agent_id, session_id, ending):
    model.script(Reply("Half and more", gate=Gate("Half")))
    async with watching(client, f"sessions/{session_id}") as watch:
        sending = asyncio.create_task(client.send(message(session_id, "Go")))
        await watch.until(lambda frame: isinstance(frame, PartialAppended) and frame.patch.text_delta)
    [run] = (await client.send(a.ListRuns(session_id=session_id))).runs
    current = (await spans_of(client, run.id))[run.id].open
    assert (current.kind, current.status, current.finished_at) == ("model", "running", None)
    await client.send(ending(session_id=session_id))
    await asyncio.gather(sending, return_exceptions=True)
    async with asyncio.timeout(30):
        while not (found := await spent(client, agent_id))[0]:
            pass
    assert found == (1, Cost(nano_usd=51_000, unpriced=1))


async def test_a_generated_definition_is_charged_to_the_chat_that_asked_or_else_to_itself(
    client, model, agent_id, session_id
):
    model.title = json.dumps({"name": "Pruner", "prompt": "Prune."})
    [run] = await finish(client, session_id, '/agent create "Prunes trees"')
    assert await spent(client, agent_id) == (1, run.cost) == (1, Cost(nano_usd=USUAL))
    made = await client.send(a.GenerateDefinition(purpose="Prunes hedges"))
    assert await spent(client, made.definition.id) == (1, Cost(nano_usd=USUAL))


async def test_an_endpoint_of_ones_own_is_unpriced_whatever_its_model_is_called(client):
    agent_id = await create_agent(client, scripted_model(names=["gpt-5"]))
    session_id = await create_session(client, agent_id, title="Trees")
    await finish(client, session_id, "Go")
    assert (await log_of(client, session_id))[-1].meta.cost == unknown("own-endpoint")
    assert await spent(client, agent_id) == (1, Cost(unpriced=1))


async def test_a_period_leaves_out_earlier_days(server, client, agent_id, session_id):
    await finish(client, session_id, "Go")
    server.sql(f"UPDATE dailycost SET day = day - 30 WHERE agent_id = '{agent_id}'")
    assert await spent(client, agent_id) == (0, Cost())
    assert len((await client.send(a.GetAgentCost(agent_id=agent_id, days=32))).days) == 1


async def test_a_wait_for_approval_is_a_span_and_many_spans_come_in_pages(
    server, client, model, agent_id, session_id
):
    await client.send(a.SetAskFirst(agent_id=agent_id, tools={"write": True}))
    model.script(calling(ToolCall("write", {"address": "~/memory/a.md", "content": "A"})))
    run_id = await start(client, session_id, "Go")
    run = await run_where(client, run_id, lambda run: run.wait)
    assert (await spans_of(client, run_id))[run_id].open.name == "approval"
    await client.send(a.DecideApproval(run_id=run_id, approval_id=run.approvals[0].id, approve=True))
    await ended(client, run_id)
    kinds = ["model", "wait", "tool", "model"]
    assert outline((await spans_of(client, run_id))[run_id]) == [(kind, "done") for kind in kinds]

    for count in (4 * 2**power for power in range(8)):
        copies = f"SELECT run_id, seq + {count}, finished_at, record FROM span WHERE run_id = '{run_id}'"
        server.sql(f"INSERT INTO span {copies}")
    pages = [await client.send(a.GetRunSpans(run_id=run_id, known={run_id: n})) for n in (0, SPANS_PER_PAGE)]
    assert [(len(page.runs[0].ended), page.has_more) for page in pages] == [(1000, True), (24, False)]


async def test_a_reader_is_not_told_what_another_agent_acted_on(server, client):
    model = scripted_model()
    agent_id, other_id = [await create_agent(client, model, name=name) for name in ("Gardener", "Digger")]
    steps = {
        "Go": [calling(LOOK, delegate("Dig", agentId=other_id)), "Done."],
        "Dig": [calling(LOOK), "Dug."],
    }
    converse(model, steps)
    root, child = await finish(client, await create_session(client, agent_id), "Go")
    async with server.client() as reader:
        await share(client, agent_id, reader, "reader")
        for viewer, seen in ((client, "~/self"), (reader, None)):
            spans = await spans_of(viewer, root.id)
            assert [spans[run.id].ended[1].detail for run in (root, child)] == ["~/self", seen]
    assert (await spent(client, other_id))[0] == 2
