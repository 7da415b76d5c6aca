"""Children that a model starts."""

import asyncio

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ModelChoice
from tests.support.agents_server import PROVIDER, create_agent, create_session, log_of, message, watching
from tests.support.delegation import (
    calling,
    converse,
    delegate,
    ended,
    finish,
    notes_in,
    offered_in,
    requests_of,
    results_in,
    run_where,
    session_of,
    start,
    tree_of,
)
from tests.support.model_server import Gate, HttpError, Reply, ToolCall

SOIL = {"type": "object", "properties": {"soil": {"type": "string"}}, "required": ["soil"]}


def result(**fields):
    return ToolCall("return_result", fields)


async def test_children_work_side_by_side_while_their_parent_is_parked(client, model, session_id):
    pears, plums = Gate(), Gate()
    both = calling(delegate("Pears?", title="Pears"), delegate("Plums?"))
    converse(
        model,
        {
            "Pick": [both, "Plum."],
            "Pears?": [Reply("Clay.", gate=pears)],
            "Plums?": [Reply("Loam.", gate=plums)],
        },
    )
    assert (await client.send(message(session_id, "Pick"))).assistant_event_id == ""
    await pears.wait_async()
    await plums.wait_async()
    session = await session_of(client, session_id)
    root, first, second = await tree_of(client, session.latest_run_id)
    assert (session.status, session.child_session_count) == ("idle", 2)
    assert root.wait.to_wire() == {"reason": "children", "pendingChildren": 2}
    assert [(run.title, run.depth, run.origin) for run in (first, second)] == [
        ("Pears", 1, "agent"),
        ("Plums?", 1, "agent"),
    ]
    child = await session_of(client, first.session_id)
    assert (child.parent_session_id, child.run_id, child.status) == (session_id, first.id, "streaming")

    plums.release()
    await run_where(client, root.id, lambda run: run.wait and run.wait.pending_children == 1)
    pears.release()
    root = await ended(client, root.id)

    log = await log_of(client, session_id)
    assert [(e.tool_call_id, e.run_id, e.session_id) for e in log if e.type == "tool_spawn"] == [
        (run.parent_tool_call_id, run.id, run.session_id) for run in (first, second)
    ]
    assert [each.output for each in await results_in(client, session_id)] == [
        {"status": "succeeded", "runId": run.id, "sessionId": run.session_id, "output": {"text": text}}
        for run, text in ((first, "Clay."), (second, "Loam."))
    ]
    assert "Clay." in model.turns[-1].messages[-2]["content"]
    assert (log[-1].content, root.wait, root.child_run_count) == ("Plum.", None, 2)
    assert (root.usage.total, root.usage.children.total, root.usage.children.runs) == (38, 38, 2)


@pytest.mark.parametrize(("thoroughness", "depth"), [("quick", 1), (None, 3), ("deep", 5)])
async def test_thoroughness_limits_how_far_work_is_handed_down(client, model, thoroughness, depth):
    session_id = await create_session(client, await create_agent(client, model, thoroughness=thoroughness))
    converse(model, {"Dig": [calling(delegate("Dig")), "Dug."]})
    runs = await finish(client, session_id, "Dig")

    assert [run.depth for run in runs] == list(range(depth + 1))
    assert ["delegate" in offered_in(each) for each in model.turns[: depth + 1]] == [True] * depth + [False]
    [refused] = await results_in(client, runs[-1].session_id)
    assert "any further" in refused.error
    assert (runs[0].usage.children.runs, runs[0].usage.children.total) == (depth, depth * 38)


async def test_a_sessions_thoroughness_is_fixed_when_the_root_starts(client, model, session_id):
    gate = Gate()
    converse(
        model,
        {"Go": [calling(delegate("Dig")), "Done."], "Dig": [calling(delegate("Deeper"), gate=gate), "No."]},
    )
    await client.send(a.UpdateSession(session_id=session_id, thoroughness="quick"))
    root_id = await start(client, session_id, "Go")
    await client.send(a.UpdateSession(session_id=session_id, thoroughness="deep"))
    gate.release()
    await ended(client, root_id)
    assert len(await tree_of(client, root_id)) == 2


async def test_two_hundred_delegations_start_ten_children(client, model, session_id):
    same_ids = [ToolCall("delegate", {"brief": f"Tree {number}"}, id="call_0") for number in range(200)]
    converse(model, {"Go": [calling(*same_ids), "Enough."], "Tree": ["Fine."]})
    runs = await finish(client, session_id, "Go")

    results = await results_in(client, session_id)
    assert [run.title for run in runs[1:]] == [f"Tree {number}" for number in range(10)]
    assert [each.output["status"] for each in results[:10]] == ["succeeded"] * 10
    assert ["10 times" in each.error for each in results[10:]] == [True] * 190


async def test_what_cannot_be_delegated_gets_an_error_that_says_why(client, model, session_id):
    mistakes = {
        "not a valid JSON object": '{"brief": "Pea',
        "Give a `brief`": {"title": "Pears"},
        "says what": {"brief": " \n"},
        "not of type 'string'": {"brief": ["Pears"]},
        "'task' was unexpected": {"task": "Pears"},
        "is for scripts": {"brief": "Pears", "input": 1},
        "cannot have `brief`": {"brief": "Pears", "script": "export default async function () {}"},
        "The script did not start": {"script": "export default async function ( {"},
        "not a usable JSON Schema": {"brief": "Pears", "output": {"type": "thing"}},
        "must look like": {"brief": "Pears", "output": {"soil": "string"}},
        "inside the schema": {"brief": "Pears", "output": {"type": "object", "$ref": "other.json"}},
        "returns nothing": {"brief": "Pears", "output": SOIL, "await": False},
        "not a model you may use": {"brief": "Pears", "model": "costly"},
        "no reasoning level": {"brief": "Pears", "reasoningLevel": "high"},
        "no step": {"brief": "Pears", "step": "s9"},
    }
    calls = [ToolCall("delegate", arguments) for arguments in mistakes.values()]
    model.script(calling(*calls[:9]), calling(*calls[9:], result(soil="clay")), "Sorry.")
    [root] = await finish(client, session_id, "Go")

    for expected, answer in zip(
        [*mistakes, "Nobody is waiting"], await results_in(client, session_id), strict=True
    ):
        assert expected in answer.error
    assert root.status == "succeeded"
    assert (await session_of(client, session_id)).child_session_count is None


async def test_a_child_has_its_own_prompt_and_model(client, model):
    model.names = [model.name, "small"]
    enabled = [ModelChoice(provider=PROVIDER, model="small")]
    session_id = await create_session(client, await create_agent(client, model, enabled_models=enabled))
    added = delegate("Added", systemPrompt="Speak Latin.", model="small", output=None)
    alone = delegate("Alone", systemPrompt="Speak Greek.", includeAgentSystemPrompt=False)
    converse(model, {"Go": [calling(added, alone), "Done."], "A": ["Yes."]})
    _, first, _ = await finish(client, session_id, "Go")

    [added], [alone] = requests_of(model, "Added"), requests_of(model, "Alone")
    assert f"{PROVIDER}/small" in offered_in(model.turns[0])["delegate"]["description"]
    assert offered_in(added)["delegate"]["parameters"]["properties"]["output"]["additionalProperties"]
    assert (added.body["model"], alone.body["model"]) == ("small", model.name)
    assert added.messages[0]["content"].startswith("Be brief.\n\nSpeak Latin.")
    assert alone.messages[0]["content"].startswith("Speak Greek.")
    shown = await client.send(a.GetSession(session_id=first.session_id))
    assert added.messages[0]["content"].startswith(shown.system_prompt_markdown)
    assert not {"return_result", "continue_session"} & offered_in(added).keys()


async def test_a_childs_tools_are_never_wider_than_its_parents(client, model, session_id):
    search = calling(ToolCall("call", {"tool": "web_search", "input": {}}))
    converse(
        model,
        {
            "Go": [calling(delegate("Narrow", tools=["search"])), search, "Done."],
            "Narrow": [calling(delegate("Wide", tools=["web_search"]), delegate("Wide by default")), "Done."],
            "Wide": [search, "No.", search, "No."],
        },
    )
    _, _, *grandchildren = await finish(client, session_id, "Go")
    await client.send(message(grandchildren[0].session_id, "Try again"))

    assert (await results_in(client, session_id))[1].output["validationErrors"]
    refusals = [each for run in grandchildren for each in await results_in(client, run.session_id)]
    assert ["web_search" in each.error for each in refusals] == [True] * 3


async def test_a_typed_child_may_correct_its_result(client, model, session_id):
    save = ToolCall("write", {"address": "~/memory/soil.md", "content": "Clay"})
    tries = [calling(result(soil=7)), "It is clay.", calling(result(soil="clay"), result(soil="sand"), save)]
    converse(model, {"Go": [calling(delegate("Soil?", output=SOIL)), "Done."], "Soil?": tries})
    _, child = await finish(client, session_id, "Go")

    wrong, right, again, saved = await results_in(client, child.session_id)
    assert "$.soil" in wrong.error
    assert "try 1 of 3" in wrong.error
    assert (right.error, saved.error, "already returned" in again.error) == (None, None, True)
    assert (await results_in(client, session_id))[0].output["output"] == {"soil": "clay"}
    requests = requests_of(model, "Soil?")
    assert (len(requests), offered_in(requests[0])["return_result"]["parameters"]["required"]) == (
        3,
        ["soil"],
    )


@pytest.mark.parametrize(
    ("reply", "requests", "reminders"), [(calling(result()), 3, 0), ("It is clay.", 4, 3)]
)
async def test_a_typed_child_that_does_not_deliver_fails(
    client, model, session_id, reply, requests, reminders
):
    converse(model, {"Go": [calling(delegate("Soil?", output=SOIL)), "A pity."], "Soil?": [reply]})
    root, child = await finish(client, session_id, "Go")

    assert (root.status, child.status, child.error.code) == ("succeeded", "failed", "output-schema")
    assert [each.kind for each in child.unmet_obligations] == ["typed-result"]
    assert len(requests_of(model, "Soil?")) == requests
    assert len(await notes_in(client, child.session_id)) == reminders
    assert (await results_in(client, session_id))[0].output["error"]["code"] == "output-schema"


async def test_a_providers_failure_reaches_the_parent_and_the_child_can_be_retried(client, model, session_id):
    limited = HttpError(429, "Slow down.", headers={"Retry-After": "0"})
    converse(
        model,
        {"Go": [calling(delegate("Good"), delegate("Bad")), "Half."], "Good": ["Yes."], "Bad": [limited]},
    )
    _, _, bad = await finish(client, session_id, "Go")

    good, failed = await results_in(client, session_id)
    assert (good.output["status"], failed.output["error"]["code"]) == ("succeeded", "provider-error")
    assert (len(requests_of(model, "Good")), len(requests_of(model, "Bad"))) == (1, 4)
    model.script("Better.")
    await client.send(a.RetrySession(session_id=bad.session_id))
    assert (await log_of(client, bad.session_id))[-1].content == "Better."


async def test_retrying_a_parent_does_not_repeat_its_children(client, model, session_id):
    model.script(calling(delegate("Pears?")), "Clay.", HttpError(400), "Plant it.")
    root, _ = await finish(client, session_id, "Go")
    await client.send(a.RetrySession(session_id=session_id))

    assert root.status == "failed"
    assert model.turns[-1].messages == model.turns[-2].messages
    assert (await session_of(client, session_id)).child_session_count == 1


async def test_a_detached_child_outlives_its_parent(client, model, session_id):
    gate = Gate()
    detach = ToolCall("delegate", {"brief": "Weed", "await": False})
    converse(model, {"Go": [calling(detach), "Started."], "Weed": [Reply("Weeded.", gate=gate)]})
    root, child = await finish(client, session_id, "Go")
    log = await log_of(client, session_id)
    assert (root.status, child.finished_at, log[-2].output["status"]) == ("succeeded", None, "detached")

    gate.release()
    assert (await ended(client, root.id, child.id)).status == "succeeded"
    assert await log_of(client, session_id) == log
    assert (await ended(client, root.id)).usage.children.total == 19


@pytest.mark.parametrize("parks_too", [False, True])
async def test_a_message_is_answered_while_a_run_is_parked(client, model, session_id, parks_too):
    pears, plums = Gate(), Gate()
    second = calling(delegate("Plums?")) if parks_too else "Not yet."
    converse(
        model,
        {
            "Go": [calling(delegate("Pears?")), second, "Pears: clay.", "Plums: loam."],
            "Pears?": [Reply("Clay.", gate=pears)],
            "Plums?": [Reply("Loam.", gate=plums)],
        },
    )
    first_id = await start(client, session_id, "Go")
    second_id = await start(client, session_id, "In French, please")
    pears.release()
    assert (await ended(client, first_id)).status == "succeeded"

    resumed = requests_of(model, "Go")[-1].messages
    assert "Clay." in resumed[3]["content"]
    assert "In French, please" in resumed[4]["content"]
    assert "The wait in “Go” is over" in resumed[-1]["content"]
    plums.release()
    assert (await ended(client, second_id)).status == "succeeded"
    await client.send(message(session_id, "Thanks"))
    assert len(await results_in(client, session_id)) == 1 + parks_too
    assert "Pears: clay." in [each["content"] for each in model.turns[-1].messages]


async def test_a_persons_message_to_a_child_waits_for_the_parents_work(client, model, session_id):
    gate = Gate()
    converse(
        model, {"Go": [calling(delegate("Pears?")), "Done."], "Pears?": [Reply("Clay.", gate=gate), "Hello."]}
    )
    root_id = await start(client, session_id, "Go")
    _, child = await tree_of(client, root_id)
    aside_id = await start(client, child.session_id, "Hi")
    gate.release()
    await ended(client, root_id)
    await ended(client, aside_id)

    assert [each.content for each in await log_of(client, child.session_id)] == [
        "Pears?",
        "Hi",
        "Clay.",
        "Hello.",
    ]
    assert (await results_in(client, session_id))[0].output["output"] == {"text": "Clay."}


async def test_a_sessions_subscriber_hears_of_each_new_root(client, model, session_id):
    gate = Gate()
    model.script(Reply("One", gate=gate), "Two")
    async with watching(client, f"sessions/{session_id}") as watch:
        first = asyncio.create_task(client.send(message(session_id, "First")))
        first_id = (await watch.until_session(status="streaming")).latest_run_id
        second_id = await start(client, session_id, "Second")
        gate.release()
        await watch.until_session(latest_run_id=second_id)
        await first
    assert [run.id for run in (await client.send(a.ListRuns(session_id=session_id))).runs] == [
        second_id,
        first_id,
    ]
