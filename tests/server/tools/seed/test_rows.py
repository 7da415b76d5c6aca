"""How the page phrases what the server really answers."""

from seed_agents.protocol.ids import short_account_id
from seed_agents.state.transcript.links import Links
from seed_agents.state.transcript.tools import tool_use
from tests.support.agents_server import log_of
from tests.support.model_server import ToolCall
from tests.support.tool_calls import call, read, write


async def test_each_call_has_its_own_words_and_a_link_to_its_result(
    ok, client, session_id, seed_site, key, home
):
    site, short = f"{seed_site.url}/hm/{key.account_id}", f"hm://{short_account_id(key.account_id)}"
    plan, copy = f"{home}/plan", f"{home}/copy"
    await ok(write(plan, "Sow", name="Plan"))
    root = await ok(write(plan, "When?", action="comment"))
    reply = await ok(write(plan, "Now", replyTo=root["id"]))
    await ok(write("~/memory/a.txt", "Hello"))
    expected = [
        ("Publish", "Plan", "", f"{site}/plan"),
        ("Comment on", "Plan", "", root["url"]),
        ("Reply on", "Plan", "", reply["url"]),
    ]
    more = [
        (write(reply["id"], "Soon", action="update"), ("Edit comment", f"{short}/plan", "", reply["url"])),
        (write(reply["id"], action="delete"), ("Delete comment", f"{short}/plan", "", "")),
        (write(plan, "Sow", action="update"), ("Update", "Plan", "No change", f"{site}/plan")),
        (write(copy, action="fork", fromUrl=plan), ("Fork", "Plan", "", f"{site}/copy")),
        (write(copy, action="move", toPath="/old"), ("Move", "Plan", "", f"{site}/old")),
        (write(copy, action="redirect", toUrl=plan), ("Redirect", f"{short}/copy", "", f"{site}/copy")),
        (
            ToolCall("write", write(plan, delete=True).arguments | {"dryRun": True}),
            ("Delete", "Plan", "Dry run", ""),
        ),
        (write(home, action="profile.update", name="Bo"), ("Update profile", "Bo", "", f"{site}/:profile")),
        (write("ipfs://", fromPath="a.txt"), ("Publish file", "a.txt", "5 bytes", "")),
        (read(copy), ("Read", "Plan", "", f"{site}/plan")),
        (read(f"{plan}/:comments"), ("Read comments", "Plan", "1 comment", f"{site}/plan/:comments")),
        (read(f"{home}/:directory"), ("List", f"{short}/:directory", "2 documents", f"{site}/:directory")),
        (read("activity:", authors=[key.account_id], pageSize=2), ("Read", "Seed activity", "2 events", "")),
        (call("query", q=f"in:{plan}"), ("Query Seed", f"in:{plan}", "1 result", "")),
        (call("attributes", account=key.account_id), ("Seed attributes", "All keys", "1 key", "")),
    ]
    for tool_call, _ in more:
        await ok(tool_call)

    log = await log_of(client, session_id)
    uses = [tool_use(asked, answer, links=Links()) for asked, answer in zip(log[::2], log[1::2], strict=True)]
    del uses[3]
    assert [(use.label, use.subject, use.outcome, use.href) for use in uses] == expected + [
        row for _, row in more
    ]
