"""The order in which the calls of one reply run, and calls that are cut off."""

import asyncio

from seed_agents.protocol import actions as a
from tests.support.agents_server import message
from tests.support.delegation import calling, converse, delegate, ended, finish, results_in, start, tree_of
from tests.support.tool_calls import read, write
from tests.support.website import Page


async def all_requested(pages):
    return all([await asyncio.to_thread(page.requested.wait, 30) for page in pages])


async def test_lookups_run_together(client, model, session_id, site):
    pages = [Page(f"Page {number}", "text/plain", held=True) for number in range(3)]
    model.script(calling(*(read(site.add(page)) for page in pages)), "Done.")
    turn = asyncio.create_task(client.send(message(session_id, "Go")))
    assert await all_requested(pages)
    for page in reversed(pages):
        page.release.set()
    await turn

    for page, result in zip(pages, model.turns[-1].messages[3:], strict=True):
        assert page.body in result["content"]


async def test_changes_keep_the_models_order(client, model, session_id):
    notes = "~/memory/notes.md"
    calls = write(notes, "One"), read(notes), write(notes, "Two"), read(notes), delegate("Look")
    converse(model, {"Go": [calling(*calls), "Done."], "Look": [calling(read(notes)), "Seen."]})
    _, child = await finish(client, session_id, "Go")

    results = [*await results_in(client, session_id), *await results_in(client, child.session_id)]
    assert [each.output["content"] for each in results if each.name == "read"] == ["One", "Two", "Two"]


async def test_a_child_that_ends_while_its_parent_is_busy_is_not_missed(client, model, session_id, site):
    page = Page("Clay.", "text/plain", held=True)
    converse(model, {"Go": [calling(delegate("Leaf"), read(site.add(page))), "Done."], "Leaf": ["Yes."]})
    turn = asyncio.create_task(start(client, session_id, "Go"))
    assert await all_requested([page])
    [root] = (await client.send(a.ListRuns(session_id=session_id))).runs
    await ended(client, root.id, (await tree_of(client, root.id))[1].id)
    page.release.set()

    assert (await ended(client, await turn)).status == "succeeded"
    assert [each.error for each in await results_in(client, session_id)] == [None, None]


async def test_stop_gives_every_call_one_result(client, model, session_id, site):
    pages = [Page(held=True), Page(held=True)]
    model.script(
        calling(*(read(site.add(page)) for page in pages), write("~/memory/late.md", "No"), delegate("Late"))
    )
    turn = asyncio.create_task(start(client, session_id, "Go"))
    assert await all_requested(pages)
    await client.send(a.StopSession(session_id=session_id))
    for page in pages:
        page.release.set()

    assert len(await tree_of(client, await turn)) == 1
    assert (await client.send(message(session_id, "Carry on"))).assistant_event_id
    assert [each.meta.interrupted for each in await results_in(client, session_id)] == [True] * 4


async def test_a_flood_of_calls_is_cut_off(client, model, session_id):
    model.script(calling(*[read("~/self")] * 300), "Done.")
    await client.send(message(session_id, "Go"))
    errors = [each.error for each in await results_in(client, session_id)]
    assert errors == [None] * 256 + ["Not run: one reply can make 256 calls."] * 44
