from collections import Counter

from seed_agents.protocol import actions as a
from tests.support.agents_server import AgentsServer, create_agent, create_session, log_of, message
from tests.support.delegation import calling, delegate, ended, finish, requests_of, run_where, start, tree_of
from tests.support.model_server import Gate, HttpError, Reply
from tests.support.pipelines import (
    LOOK,
    MEMBERS,
    briefs_in,
    command,
    part,
    plan_of,
    script_team,
    steps_of,
    task,
    writing,
)


async def test_a_task_goes_through_every_stage_and_a_crash_repeats_none(tmp_path, model):
    soil, sun, testing = Gate(), Gate(), Gate()
    script_team(
        model,
        {
            part("soil"): [writing("soil.md", "Pears like loam."), Reply("Wrote soil.md.", gate=soil)],
            part("sun"): [Reply("Nothing to write.", gate=sun)],
            "Test": [LOOK, Reply("TESTS: PASS", gate=testing)],
        },
    )
    with AgentsServer(tmp_path) as server:
        async with server.client() as client:
            session_id = await create_session(client, await create_agent(client, model))
            await command(client, f"/team create orchard {MEMBERS}")
            root_id = await start(client, session_id, "/team “Write a pear guide”")
            # Both are held at once, so they do run together.
            for gate in (soil, sun):
                await gate.wait_async()
            soil.release()
            sun.release()
            await testing.wait_async()
            server.kill()
            testing.release()
            server.start()

            root = await ended(client, root_id)
            assert root.status == "succeeded"
            assert list(steps_of(root).items()) == [
                (stage, "done") for stage in ("explore", "plan", "implement", "test", "verify", "review")
            ]
            assert len(await tree_of(client, root_id)) == 8
            assert Counter(brief.split()[0] for brief in briefs_in(model)) == Counter(
                ["Explore", "Plan", "Implement", "Implement", "Test", "Verify", "Review"]
            )
            review = briefs_in(model)[-1]
            for given in (
                "Write a pear guide",
                "The notes are empty.",
                "Wrote ~/memory/soil.md\nPears like loam.",
            ):
                assert given in review

            _, report = await log_of(client, session_id)
            assert report.content.startswith("The team **orchard** finished the task.")
            await client.send(message(session_id, "How did it go?"))
            assert "Clear and short." in model.turns[-1].messages[-1]["content"]


async def test_failures_do_not_halt_it_and_a_review_earns_one_fix(client, model, session_id):
    script_team(
        model,
        {
            part("sun"): [HttpError(400, "Too cloudy.")],
            "Test": ["TESTS: PASS"],
            "Review": [LOOK, "Name a variety.\nVERDICT: REQUEST_CHANGES"],
            "Fix": [writing("soil.md", "Comice likes loam."), "Named one."],
        },
    )
    await command(client, "/team create once executor test-engineer critic")
    await command(client, "/team create usual verifier")
    root, *stages = await finish(client, session_id, '/team once "Write a pear guide"')

    assert steps_of(root) == {
        **{"plan": "done", "implement": "failed", "test": "failed", "review": "failed"},
        **{"fix": "done", "second-review": "failed"},
    }
    assert root.error.message == "Unfinished: Write sun, Test · test-engineer, Review again · critic."
    assert len(stages) == 7
    assert "Be brief." in requests_of(model, "Plan")[0].messages[0]["content"]
    *_, fix, again = briefs_in(model)
    assert "Name a variety." in fix and "Comice likes loam." in again
    report = (await log_of(client, session_id))[1].content
    assert "needs more evidence" in report and "Too cloudy." in report and "no verifier" in report


async def test_a_fix_that_is_approved_finishes_the_task(client, model, session_id):
    def review(request):
        fixed = "Fix · executor" in request.messages[1]["content"]
        return f"VERDICT: {'APPROVE' if fixed else 'REQUEST_CHANGES'}"

    script_team(model, {"Plan": [plan_of()], "Review": [LOOK, review]})
    await command(client, "/team create pair executor reviewer")
    root, *stages = await finish(client, session_id, '/team "Prune"')
    assert root.status == "succeeded"
    assert [each.title for each in stages][:2] == ["Plan", "Prune"]


async def test_a_reply_that_is_no_plan_ends_it_and_retry_starts_it_again(client, model, session_id):
    script_team(model, {"Plan": ["First the soil, then the sun."]})
    await command(client, "/team create pair architect executor")
    root, _ = await finish(client, session_id, '/team "Prune"')
    assert (root.status, steps_of(root)) == ("failed", {"plan": "failed", "implement": "skipped"})

    script_team(model)
    await client.send(a.RetrySession(session_id=session_id))
    again = (await client.send(a.ListRuns(session_id=session_id))).runs[0]
    assert (await ended(client, again.id)).status == "succeeded"


async def test_a_deleted_stage_is_not_started_again_and_stop_cancels_the_rest(client, model, session_id):
    first, second = Gate(), Gate()
    held = {part("a"): [Reply("A.", gate=first)], part("b"): [Reply("B.", gate=second)]}
    script_team(model, {"Plan": [plan_of(task("a"), task("b"))], **held})
    await command(client, "/team create pair executor critic")
    root_id = await start(client, session_id, '/team "Prune"')
    await first.wait_async()
    working = await run_where(client, root_id, lambda run: run.title == "Write a")
    await client.send(a.DeleteSession(session_id=working.session_id))
    await second.wait_async()

    assert (await client.send(a.StopSession(session_id=session_id))).stopped
    assert [run.status for run in await tree_of(client, root_id)] == ["canceled", "succeeded", "canceled"]
    assert len(briefs_in(model)) == 3 and "Its chat was deleted." in briefs_in(model)[-1]


async def test_it_needs_a_chat_and_a_team_with_an_implementer(client, model, session_id):
    async def refused(**fields):
        reply = await command(client, '/team "Prune"', **fields)
        assert not reply.ok
        return reply.text

    assert "in a chat" in await refused()
    assert "No team is in use" in await refused(session_id=session_id)
    await command(client, "/team create talkers critic")
    assert "needs executor" in await refused(session_id=session_id)
    assert model.turns == []


async def test_a_new_team_leaves_its_stages_alone_but_bounds_what_they_delegate(client, model, session_id):
    planning = Gate()
    helped = [calling(delegate("Judge", agentId="critic")), "Done alone."]
    script_team(model, {"Plan": [Reply(plan_of(), gate=planning)], "Implement": helped})
    await command(client, "/team create pair executor critic")
    root_id = await start(client, session_id, '/team "Prune"')
    await planning.wait_async()
    await command(client, "/team create solo verifier")
    planning.release()

    assert steps_of(await ended(client, root_id)) == dict.fromkeys(("plan", "implement", "review"), "done")
    assert "not in the team 'solo'" in requests_of(model, "Implement")[-1].messages[-1]["content"]
