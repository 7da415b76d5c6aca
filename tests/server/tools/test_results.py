"""Large results, and the history as each provider gets it."""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.tools import TOOLS
from seed_agents.server.folders import Folders
from seed_agents.server.live.hub import Hub
from seed_agents.server.runs import history
from seed_agents.server.runs.request import Request
from seed_agents.server.store import abridging, agents
from seed_agents.server.store.database import STORE, Database
from seed_agents.server.tools.context import ToolContext
from seed_agents.server.tools.results import LONGEST_RESULT
from seed_agents.settings import Settings
from tests.support.model_chat import ONE_OF_EACH_API, Chat
from tests.support.model_server import ToolCall
from tests.support.tool_calls import attach, call, message_with, own_tool, picture, read


@pytest.mark.parametrize(
    "build",
    [
        lambda: "kale " * 1_000_000,
        lambda: {f"key {number}": "kale" * 20 for number in range(50_000)},
        lambda: [["kale" * 30] * 200] * 200,
        lambda: {"kale " * 1_000_000: 1},
    ],
)
def test_a_large_result_of_any_shape_is_small_on_the_wire(build):
    event = {"type": "tool_result", "output": {"summary": "Done.", "result": build()}}
    abridged = abridging.abridge({"event": event})
    assert (abridged["truncated"], abridged["event"]["output"]["summary"]) == (True, "Done.")
    assert len(cbor.encode(abridged)) < 300_000


async def test_five_megabytes_are_stored_whole_and_the_model_can_page_through(
    client, model, session_id, results_of
):
    expected = " ".join(map(str, range(740_000)))
    await results_of(own_tool("count", 'def main(input):\n    return " ".join(map(str, range(740_000)))'))
    await results_of(call("count"))
    cut = (await client.send(a.GetSession(session_id=session_id))).events[-2]
    whole = (await client.send(a.GetSessionEvent(session_id=session_id, seq=cut.seq))).event
    assert (cut.truncated, len(cut.event.output["result"])) == (True, abridging.LONGEST_STRING)
    assert whole.event.output["result"] == expected

    shown = model.turns[-1].messages[-1]["content"]
    start, _, advice = shown.rpartition("\n")
    [rest] = await results_of(ToolCall("read", advice[advice.index("{") : -1]))
    assert len(shown) < LONGEST_RESULT
    assert '"summary"' in start
    assert json.loads(model.turns[-1].messages[-1]["content"]) == rest.output
    joined = (start + rest.output["markdown"]).partition('"result":"')[2]
    assert len(joined) > 30_000
    assert expected.startswith(joined)


@pytest.mark.parametrize("provider_type", ONE_OF_EACH_API)
async def test_every_provider_takes_a_history_of_pictures_and_a_persons_calls(
    server, client, agent_id, session_id, use, results_of, provider_type
):
    attached, unsent = [await attach(client, session_id, name, picture()) for name in ("a.png", "b.png")]
    await use(read("~/self"))
    await client.send(message_with(session_id, attached))
    await results_of(read(f"attachment:{unsent.id}"), ToolCall("no such tool"))
    await use(read("~/tools/"))
    turn = (await client.send(a.GetSession(session_id=session_id))).events[-1].seq

    # Vendors' addresses cannot be changed on a server, so the request is made here, from its store.
    folder = server.data_dir / "server"
    database_url = Settings(database_url=server.database_url).database_url
    with closing(Database(STORE.url(server.data_dir, database_url), Hub())) as db:
        await db.read((log := history.History(session_id)).catch_up)
        parts = SimpleNamespace(db=db, folders=Folders(folder))
        context = ToolContext(parts, await db.read(agents.find, agent_id), session_id=session_id)
        chat = Chat(provider_type, "Seen.")
        request = Request(context, log.through(turn), list(TOOLS.values()), [], set())
        listeners = {"on_text": chat.text.append, "on_reasoning": chat.reasoning.append}
        await request.stream(chat.endpoint, chat.model.name, reasoning_level=None, bills=[], **listeners)
    assert (chat.text, chat.model.objections, len(chat.model.turns)) == (["Seen."], [], 1)
    assert json.dumps(chat.sent).count("iVBORw0KGgo") == 2
    assert json.dumps(chat.sent).count("I ran the read tool myself") == 2
