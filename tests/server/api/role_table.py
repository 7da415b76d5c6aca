"""What every action answers to every role. It is written out here, not derived from the server's own table.

A new action needs a row in `ROWS`: its statuses, and a function (async or not) from a `World` to its fields.
The ids of the world's agent, session and run are filled in. `world.owner` can make whatever else it needs.
"""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from seed_agents.protocol import actions as a
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.records import McpConfig, ModelChoice, ProviderConfig, ToolDocument
from seed_agents.protocol.triggers import TriggerInput, TriggerSource
from tests.support.agents_server import PROVIDER, definition, message, refusal
from tests.support.chatgpt import start_login
from tests.support.identities import import_key
from tests.support.model_server import HttpError
from tests.support.tool_calls import attach, read
from tests.support.website import Page

ROLES = (
    *("owner", "writer", "reader", "invitee", "stranger"),
    *("public reader", "visitor"),
    *("public reader, own chat", "visitor, own chat"),
)
"""The invitee has not accepted. But for the last two, the world's chat is one that someone else opened."""

# fmt: off
#                                                      public       own chat
#               owner  writer reader invitee stranger  read  chat   read  chat
ANYONE =       (200,   200,   200,   200,    200,      200,  200,   200,  200)
OWNER_ALONE =  (200,   404,   404,   404,    404,      404,  404,   404,  404)
INVITEE =      (404,   404,   404,   200,    404,      404,  404,   404,  404)
SEE_AGENT =    (200,   200,   200,   404,    404,      200,  200,   200,  200)
MEMBERS =      (200,   200,   200,   404,    404,      403,  403,   403,  403)
OPEN_CHAT =    (200,   200,   403,   404,    404,      403,  200,   403,  200)
EDIT_AGENT =   (200,   200,   403,   404,    404,      403,  403,   403,  403)
OWN_AGENT =    (200,   403,   403,   404,    404,      403,  403,   403,  403)
SEE_CHAT =     (200,   200,   200,   404,    404,      404,  404,   200,  200)
TALK_IN_CHAT = (200,   200,   403,   404,    404,      404,  404,   403,  200)
EDIT_CHAT =    (200,   200,   403,   404,    404,      404,  404,   403,  403)
OWN_CHAT =     (200,   403,   403,   404,    404,      404,  404,   403,  403)
# fmt: on

SCRIPTED = ModelChoice(provider=PROVIDER, model="scripted")
SOMEONE = KeyPair(bytes(32)).account_id
TOOL = ToolDocument(
    name="count",
    description="Counts.",
    input={"type": "object"},
    runtime="python",
    source="def main(input): pass",
)
WEBHOOK = TriggerInput(name="Hook", source=TriggerSource(type="webhook"), prompt="Look.")


@dataclass(frozen=True)
class Row:
    action: type
    statuses: tuple[int, ...]
    build: Callable | None = None
    spoils: bool = False
    """After it succeeds, the next row needs a new world."""


def _with(**fields):
    return lambda _: fields


async def _signer(world):
    signer = Signer.delegated(KeyPair.generate(), "Test")
    world.send_as = signer.key
    return {"capability": signer.capability}


async def _owners_provider(world):
    await world.owner.send(a.SetModelProvider(name="Spare", provider=_provider(world)))
    return {"name": "Spare"}


async def _owners_login(world):
    return {"login_id": (await start_login(world.owner)).login_id, "code": "error=access_denied"}


def _mcp_server(world):
    return {"name": "wiki", "config": McpConfig(url=world.site.url, transport="sse")}


async def _owners_mcp_server(world):
    await world.owner.send(a.SetMcpServer(**_mcp_server(world) | {"name": "mail"}))
    return {"name": "mail"}


async def _owners_identity(world):
    return {"name": (await import_key(world.owner)).name, "label": "Renamed"}


def _signing_with(field, wrap):
    async def build(world):
        return {"definition": definition(**{field: wrap((await import_key(world.owner)).name)})}

    return build


def _provider(world):
    return ProviderConfig(type="custom", base_url=world.model.base_url)


async def _own_definition(world):
    await world.caller.send(a.SetModelProvider(name="Mine", provider=_provider(world)))
    return {"definition": definition(model_provider="Mine")}


def _in_owners_project(**fields):
    async def build(world):
        world.model.title = '{"name": "Poet"}'
        created = await world.owner.send(a.CreateProject(name=str(uuid4())))
        return {"project_id": created.project.id, **fields}

    return build


async def _failed_turn(world):
    world.model.script(HttpError(400))
    await refusal(world.owner, message(world.session_id, "Fail"))
    return {}


async def _file(world):
    await world.owner.send(a.WriteAgentMemoryFile(agent_id=world.agent_id, path="notes.md", content="Pears"))
    return {"path": "notes.md"}


async def _files(world):
    return {"paths": [(await _file(world))["path"]]}


async def _attachment(world):
    return {"attachment_id": (await attach(world.owner, world.session_id, "a.txt", b"Pears")).id}


def _channel(world):
    entry = {"platform": "kakao", "token": "s" * 16, "accounts": [world.owner.account_id]}
    file = world.server.data_dir / "server" / "credentials.json"
    file.touch(0o600)
    file.write_text(json.dumps({"bot": entry}))
    return {"platform": "kakao", "channel_id": secrets.token_hex(12), "credential": "bot"}


async def _owners_binding(world):
    bound = await world.owner.send(a.BindChannel(agent_id=world.agent_id, **_channel(world)))
    return {"binding_id": bound.binding.id}


async def _owners_upload(world):
    target = a.MemoryTarget(agent_id=world.agent_id, path="empty.txt")
    return {"upload_id": (await world.owner.send(a.BeginFileUpload(target=target, size=0))).upload_id}


async def _owners_chunk(world):
    return await _owners_upload(world) | {"offset": 0, "content": b""}


async def _trigger(world):
    made = await world.owner.send(a.CreateAgentTrigger(agent_id=world.agent_id, trigger=WEBHOOK))
    return {"trigger_id": made.trigger.id, "patch": TriggerInput(enabled=False)}


def _only(*names):
    """For an action that takes one of several ids."""
    unset = dict.fromkeys(("agent_id", "session_id", "parent_session_id", "forked_from_id", "root_run_id"))
    ids = {"parent_session_id": "session_id", "forked_from_id": "session_id", "root_run_id": "run_id"}
    return lambda world: unset | {name: getattr(world, ids.get(name, name)) for name in names}


ROWS = [
    Row(a.RegisterSigner, ANYONE, _signer),
    Row(a.RevokeSigner, ANYONE, _with(signer_id=SOMEONE)),
    Row(a.SetSecret, ANYONE, _with(name="key", value=b"secret")),
    Row(a.SetModelProvider, ANYONE, lambda world: {"name": "Mine", "provider": _provider(world)}),
    Row(a.ListSigningIdentities, SEE_AGENT),
    Row(a.CreateSigningIdentity, ANYONE),
    Row(a.UpdateSigningIdentity, OWNER_ALONE, _owners_identity),
    Row(a.ImportSigningIdentity, ANYONE, lambda _: {"seed": KeyPair.generate().seed}),
    Row(a.DeleteSigningIdentity, OWNER_ALONE, _owners_identity),
    Row(a.DeleteModelProvider, OWNER_ALONE, _owners_provider),
    Row(a.ListModelProviders, SEE_AGENT),
    Row(a.ListModelProviders, ANYONE, _only()),
    Row(a.ListProviderModels, SEE_AGENT, _with(provider=PROVIDER)),
    Row(a.ListProviderModels, OWNER_ALONE, _with(provider=PROVIDER, agent_id=None)),
    Row(a.StartProviderOAuth, ANYONE, _with(provider_type="openai")),
    Row(a.SubmitProviderOAuthCode, OWNER_ALONE, _owners_login),
    Row(a.GetProviderOAuthStatus, OWNER_ALONE, _owners_login),
    Row(a.CancelProviderOAuth, OWNER_ALONE, _owners_login),
    Row(a.ListMcpServers, ANYONE),
    Row(a.SetMcpServer, ANYONE, _mcp_server),
    Row(a.RefreshMcpServer, OWNER_ALONE, _owners_mcp_server),
    Row(a.DeleteMcpServer, OWNER_ALONE, _owners_mcp_server),
    Row(a.ListAgents, ANYONE),
    Row(a.CreateAgent, ANYONE, _own_definition),
    Row(a.GetAgent, SEE_AGENT),
    Row(a.UpdateAgent, EDIT_AGENT, lambda world: {"definition": definition(world.model.name, name="Pruner")}),
    Row(a.UpdateAgent, OWN_AGENT, _signing_with("signing_keys", lambda name: [name])),
    Row(a.UpdateAgent, OWN_AGENT, _signing_with("signing_key", str)),
    Row(a.UpdateAgent, OWN_AGENT, _with(definition=definition(mcp_servers=["mail"])), spoils=True),
    Row(a.DeleteAgent, OWN_AGENT, spoils=True),
    Row(a.ListAgentCollaborators, SEE_AGENT),
    Row(a.InviteAgentCollaborator, OWN_AGENT, _with(account_id=SOMEONE, role="writer")),
    Row(a.RemoveAgentCollaborator, OWN_AGENT, _with(account_id=SOMEONE)),
    Row(a.SetAgentPublicChat, OWN_AGENT, _with(public_chat=False)),
    Row(a.SetVisitorPolicy, OWN_AGENT, _with(changes={"messagesPerHour": 61})),
    Row(a.SetAgentPublicRead, OWN_AGENT, _with(public_read=True)),
    Row(a.ListAgentInvites, ANYONE),
    Row(a.AcceptAgentInvite, (404, 200, 200, 200, 404, 404, 404, 404, 404), spoils=True),
    Row(a.DeclineAgentInvite, INVITEE, spoils=True),
    Row(a.CreateSession, OPEN_CHAT),
    Row(a.ListSessions, ANYONE, _only()),
    Row(a.ListSessions, SEE_AGENT, _only("agent_id")),
    Row(a.ListSessions, SEE_CHAT, _only("parent_session_id")),
    Row(a.ListSessions, SEE_CHAT, _only("agent_id", "parent_session_id")),
    Row(a.ListSessions, SEE_CHAT, _only("forked_from_id")),
    Row(a.ListSessionPartings, SEE_CHAT, _with()),
    Row(a.ForkSession, TALK_IN_CHAT, _with(seq=1)),
    Row(a.GetSession, SEE_CHAT),
    Row(a.SearchSessions, ANYONE, _with(query="hello")),
    Row(a.GetSessionEvent, SEE_CHAT, _with(seq=1)),
    Row(a.UpdateSession, EDIT_CHAT, _with(title="Pears")),
    Row(a.DeleteSession, EDIT_CHAT, spoils=True),
    Row(a.MessageSession, TALK_IN_CHAT, _with(content=[a.TextPart(text="Hi")])),
    Row(a.RunCommand, OWN_CHAT, _with(text="/agent list", project_id=None)),
    Row(a.RunCommand, ANYONE, _with(text="/agent list", project_id=None, session_id=None)),
    Row(a.RetrySession, TALK_IN_CHAT, _failed_turn),
    Row(a.StopSession, TALK_IN_CHAT),
    Row(a.InvokeSessionTool, EDIT_CHAT, _with(verb="read", input=read("~/self").arguments)),
    Row(a.GetRun, SEE_CHAT),
    Row(a.GetRunJournal, SEE_CHAT),
    Row(a.GetRunSpans, SEE_CHAT),
    Row(a.GetAgentCost, MEMBERS),
    Row(a.ListRuns, SEE_AGENT, _only("agent_id")),
    Row(a.ListRuns, SEE_CHAT, _only("session_id")),
    Row(a.ListRuns, SEE_CHAT, _only("root_run_id")),
    Row(a.CancelRun, EDIT_CHAT),
    Row(a.SignalRun, EDIT_CHAT, _with(signal="answer")),
    Row(a.DecideApproval, EDIT_CHAT, _with(approval_id="gone", approve=True)),
    Row(a.SetAskFirst, EDIT_AGENT),
    Row(a.ListAgentTools, SEE_AGENT),
    Row(a.SaveAgentTool, EDIT_AGENT, _with(tool=TOOL)),
    Row(a.DeleteAgentTool, EDIT_AGENT, _with(name=TOOL.name)),
    Row(a.ListAgentMemory, SEE_AGENT),
    Row(a.ListAgentMemoryDir, SEE_AGENT),
    Row(a.ReadAgentMemoryFile, SEE_AGENT, _file),
    Row(a.WriteAgentMemoryFile, EDIT_AGENT, _with(path="notes.md", content="Plums")),
    Row(a.ReadAgentMemoryFiles, SEE_AGENT, _files),
    Row(a.WriteAgentMemoryFiles, EDIT_AGENT, _with(files=[a.NewFile(path="notes.md", content=b"Plums")])),
    Row(a.UploadAgentMemoryFileToIpfs, EDIT_AGENT, _file),
    Row(a.DeleteAgentMemoryFile, EDIT_AGENT, _file),
    Row(a.DownloadAgentMemoryFile, EDIT_AGENT, lambda world: {"url": world.site.add(Page("<p>Pears</p>"))}),
    Row(a.UploadSessionAttachment, TALK_IN_CHAT, _with(name="b.txt", content=b"Plums")),
    Row(a.ReadSessionAttachment, SEE_CHAT, _attachment),
    Row(
        a.BeginFileUpload,
        EDIT_AGENT,
        lambda world: {"target": a.MemoryTarget(agent_id=world.agent_id, path="b.txt"), "size": 1},
    ),
    Row(
        a.BeginFileUpload,
        TALK_IN_CHAT,
        lambda world: {"target": a.AttachmentTarget(session_id=world.session_id, name="b.txt"), "size": 1},
    ),
    Row(a.AppendFileUploadChunk, OWNER_ALONE, _owners_chunk),
    Row(a.CommitFileUpload, OWNER_ALONE, _owners_upload),
    Row(a.AbortFileUpload, OWNER_ALONE, _owners_upload),
    Row(a.BindChannel, OWN_AGENT, _channel),
    Row(a.UnbindChannel, OWNER_ALONE, _owners_binding),
    Row(a.ListChannelBindings, ANYONE),
    Row(a.ListChannelCredentials, ANYONE),
    Row(a.ListAgentTriggers, SEE_AGENT),
    Row(a.GetAgentTrigger, SEE_AGENT, _trigger),
    Row(a.CreateAgentTrigger, EDIT_AGENT, _with(trigger=WEBHOOK)),
    Row(a.UpdateAgentTrigger, EDIT_AGENT, _trigger),
    Row(a.DeleteAgentTrigger, EDIT_AGENT, _trigger),
    Row(a.ListProjects, ANYONE),
    Row(a.CreateProject, ANYONE, _with(name="Orchard")),
    Row(a.RenameProject, OWNER_ALONE, _in_owners_project(name="Grove")),
    Row(a.DeleteProject, OWNER_ALONE, _in_owners_project()),
    Row(a.GetRoster, OWNER_ALONE, _in_owners_project()),
    Row(a.GenerateDefinition, OWNER_ALONE, _in_owners_project(purpose="Write verse.")),
    Row(a.SetAgentHandle, OWN_AGENT, _with(handle="pears")),
    Row(a.SetModelProfile, OWNER_ALONE, _in_owners_project(name="main", choice=SCRIPTED)),
    Row(a.AssignModel, OWNER_ALONE, _in_owners_project(definition="critic")),
    Row(a.OpenRolesAgent, OWNER_ALONE, _in_owners_project()),
    Row(a.ListSubagents, OWNER_ALONE, _in_owners_project()),
    Row(a.SpawnSubagent, OWNER_ALONE, lambda world: {"definition": world.agent_id, "task": "Look."}),
]

KEYS = {
    "account/{caller.account_id}": ANYONE,
    "account/{owner.account_id}": (200, 403, 403, 403, 403, 403, 403, 403, 403),
    "agents/{agent_id}": SEE_AGENT,
    "sessions/{session_id}": SEE_CHAT,
    "runs/{run_id}": SEE_CHAT,
    # The hub's own topics are not keys.
    "members/{agent_id}": (400,) * len(ROLES),
    "visitor/{agent_id}/{caller.account_id}": (400,) * len(ROLES),
}
"""The socket's refusals carry no status, so the test tells them apart by their text."""
