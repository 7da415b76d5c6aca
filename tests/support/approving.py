"""Setting tools to ask first, and answering them."""

from seed_agents.protocol import actions as a
from tests.support.delegation import run_where


async def ask_first(client, agent_id, *names):
    await client.send(a.SetAskFirst(agent_id=agent_id, tools=dict.fromkeys(names, True)))


async def asking(client, root_id, count=1):
    """The run of the tree that is, or comes to be, parked with that many calls to approve."""
    return await run_where(
        client, root_id, lambda run: run.status == "waiting" and len(run.approvals or ()) == count
    )


def answering(run, approve=True, at=0):
    return a.DecideApproval(run_id=run.id, approval_id=run.approvals[at].id, approve=approve)


async def answer(client, run, approve=True, at=0):
    return (await client.send(answering(run, approve, at))).decided
