"""Gives an account a role on an agent.

Server tests: `async with server.client() as other: await share(client, agent_id, other, "writer")`.
Browser tests have the fixture `account_as`.
"""

from seed_agents.protocol import actions as a


async def invite(owner, agent_id, other, role="reader"):
    await owner.send(a.InviteAgentCollaborator(agent_id=agent_id, account_id=other.account_id, role=role))


async def share(owner, agent_id, other, role):
    """`role` is writer, reader, public reader or visitor (who may chat). The last two open it to everyone."""
    if role in ("writer", "reader"):
        await invite(owner, agent_id, other, role)
        await other.send(a.AcceptAgentInvite(agent_id=agent_id))
    else:
        chats = {"public reader": False, "visitor": True}[role]
        await owner.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=True))
        await owner.send(a.SetAgentPublicChat(agent_id=agent_id, public_chat=chats))
