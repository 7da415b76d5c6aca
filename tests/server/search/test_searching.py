"""`SearchSessions`, with the same expectations of both databases."""

import unicodedata

import pytest

from seed_agents.protocol import actions as a
from tests.support.agents_server import AgentsServer, create_agent, create_session, message, refusal
from tests.support.delegation import calling, converse, delegate, finish
from tests.support.logs import call, result, said
from tests.support.model_server import scripted_model
from tests.support.postgres import shared_postgres
from tests.support.rosters import spawned
from tests.support.searching import found, write_log
from tests.support.sharing import invite, share


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def server(request, server, tmp_path_factory):
    if request.param == "sqlite":
        yield server
        return
    url = shared_postgres().new_database()
    with AgentsServer(tmp_path_factory.mktemp("search"), database_url=url) as running:
        yield running
    assert "Traceback" not in running.command.stderr, running.command.stderr


def log(server, session_id, *payloads):
    return write_log(server.data_dir, server.database_url, session_id, payloads)


TEXTS = [
    "내일 회의록을 GPT로 보내 주세요",
    "사회 의견",
    "東京タワーの近くでｶﾞｽを使う",
    "我的猫很可爱",
    unicodedata.normalize("NFD", "Café CRÈME 정원"),
    "Ｆｕｌｌ width, NOT narrow\0",
    "red wine and white rice",
    "white wine and red rice",
]
EXPECTED = {
    "회의": ["내일 [회의]록을 GPT로 보내 주세요"],
    "의": ["사회 [의]견", "내일 회[의]록을 GPT로 보내 주세요"],
    "을 gpt": ["내일 회의록[을] [GPT]로 보내 주세요"],
    '"회의록을 gpt로 보"': ["내일 [회의록을 GPT로 보]내 주세요"],
    "회의록이": [],
    "タワー、ガス": ["東京[タワー]の近くで[ガス]を使う"],
    "猫 可爱": ["我的[猫]很[可爱]"],
    "\ufeff cafe creme ": ["[Café] [CRÈME] 정원"],
    unicodedata.normalize("NFD", "정원"): ["Café CRÈME [정원]"],
    "ＷＩＤＴＨ full": ["[Ｆｕｌｌ] [width], NOT narrow\0"],
    "red ri": ["white wine and [red] [rice]", "[red] wine and white [rice]"],
    "ri red": [],
    "“red wine”": ["[red wine] and white rice"],
    '"red wi': ["[red wine] and white rice"],
    '"red wi"': [],
    "width NOT narrow": ["Ｆｕｌｌ [width], [NOT] [narrow]\0"],
    "wine OR 猫": [],
    "!(猫:*) & ' \\ \0": ["我的[猫]很可爱"],
    '* "" -': [],
}


async def test_what_a_query_finds(server, client, session_id):
    assert a.SEARCH_EXTENSION in (await client.health()).extensions
    await log(server, session_id, *(said("user", text) for text in TEXTS))
    assert {query: await found(client, query) for query in EXPECTED} == EXPECTED
    assert "256 characters" in (await refusal(client, a.SearchSessions(query="a" * 257))).message

    first = await client.send(a.SearchSessions(query="wine", limit=1))
    second = await client.send(a.SearchSessions(query="wine", limit=1, after=first.hits[0].cursor))
    assert [(each.has_more, each.hits[0].snippet[0].text) for each in (first, second)] == [
        (True, "white "),
        (False, "red "),
    ]

    await log(server, session_id, said("assistant", "on and " * 12_000 + "on to the end"))
    assert len(await found(client, "on")) == len(await found(client, '"and on to the end"')) == 1


async def test_messages_and_titles_are_found_and_nothing_hidden(server, client):
    agent_id = await create_agent(client, scripted_model("Sow kale in April."))
    session_id = await create_session(client, agent_id, title="Kale plans")
    parts = [a.TextPart(text="When does kale go in?"), a.ContextPart(lines=["kale secret"])]
    await client.send(a.MessageSession(session_id=session_id, content=parts))
    question, reply = (await client.send(a.GetSession(session_id=session_id))).events
    notes = (said("user", "kale secret", actor=actor) for actor in ("system", "trigger"))
    thought = said("assistant", "Yes.", reasoning="kale secret")
    await log(server, session_id, *notes, thought, call("c", input="secret"), result("c", output="secret"))

    hits = (await client.send(a.SearchSessions(query="kale"))).hits
    assert [(hit.kind, hit.event_id, hit.account_id) for hit in hits] == [
        ("agent", reply.id, None),
        ("user", question.id, client.account_id),
        ("title", None, None),
    ]
    assert {(hit.session_id, hit.title, hit.agent_name) for hit in hits} == {
        (session_id, "Kale plans", "Gardener")
    }
    assert await found(client, "secret") == []

    await client.send(a.UpdateSession(session_id=session_id, title="April beds"))
    assert await found(client, "plans") == []
    assert await found(client, "apr", titles_only=True) == ["[April] beds"]


async def test_a_hit_says_who_wrote_a_brief(server, client, model, agent_id, session_id):
    async def sender_of(query):
        hits = (await client.send(a.SearchSessions(query=query))).hits
        [hit] = (each for each in hits if each.kind != "title")
        return hit.kind, hit.briefed_by, hit.account_id

    converse(model, {"Go": [calling(delegate("Dig")), "Done."], "Dig": ["Dug."], "Weed": ["Clear."]})
    await finish(client, session_id, "Go")
    await client.send(a.SetAgentHandle(agent_id=agent_id, handle="gardener"))
    await spawned(client, "gardener", "Weed")
    await log(server, session_id, said("user", "Prune", contextLines=["Sent on Slack"]))
    assert await sender_of("dig") == ("brief", "Gardener", None)
    assert await sender_of("weed") == ("user", None, client.account_id)
    assert await sender_of("prune") == ("channel", None, None)
    await client.send(a.DeleteSession(session_id=session_id))
    assert await sender_of("dig") == ("brief", None, None)


async def test_a_fork_repeats_no_hit_and_what_is_deleted_leaves_the_index(server, client, agent_id):
    async def chats_with(query):
        return [hit.session_id for hit in (await client.send(a.SearchSessions(query=query))).hits]

    original = await create_session(client, agent_id, title="Beds")
    await client.send(message(original, "rutabaga"))
    fork = (await client.send(a.ForkSession(session_id=original, seq=2))).session_id
    assert await chats_with("rutabaga") == [original]
    await client.send(a.DeleteSession(session_id=original))
    assert await chats_with("rutabaga") == [fork]

    [(shelf,)] = server.sql(f"SELECT id FROM searchshelf WHERE account = '{client.account_id}'")
    term = f"'{shelf}xrutabaga'"
    entries = (
        f"searchpassage WHERE terms @@ {term}::tsquery" if server.database_url else f"searchindex({term})"
    )
    assert server.sql(f"SELECT count(*) FROM {entries}") == [(1,)]
    await client.send(a.DeleteAgent(agent_id=agent_id))
    assert server.sql(f"SELECT count(*) FROM {entries}") == [(0,)]


async def test_each_account_finds_exactly_the_chats_that_it_can_open(server, client, model, agent_id):
    async def everyone_finds(*expected):
        for account, titles in zip((client, member, visitor, other), expected, strict=True):
            assert sorted(await found(account, "bed")) == [f"[Bed] {title}" for title in titles]

    await create_session(client, agent_id, title="Bed 1")
    await create_session(client, await create_agent(client, model), title="Bed 2")
    async with server.client() as member, server.client() as visitor, server.client() as other:
        await invite(client, agent_id, member)
        await everyone_finds("12", "", "", "")
        await member.send(a.AcceptAgentInvite(agent_id=agent_id))
        await share(client, agent_id, visitor, "visitor")
        await create_session(visitor, agent_id, title="Bed 3")
        await create_session(other, agent_id, title="Bed 4")
        await create_session(member, await create_agent(member, model), title="Bed 5")
        await everyone_finds("1234", "1345", "3", "4")
        await client.send(a.RemoveAgentCollaborator(agent_id=agent_id, account_id=member.account_id))
        await everyone_finds("1234", "5", "3", "4")
        await client.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=False))
        await everyone_finds("1234", "5", "", "")
