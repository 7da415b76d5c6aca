"""Every action that this server answers, with the access it needs."""

from collections.abc import Awaitable, Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from sqlalchemy import Row, Table

from seed_agents.protocol import actions as a
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api import (
    account,
    agents,
    approvals,
    attachments,
    channels,
    commands,
    costs,
    custom_tools,
    forks,
    identities,
    journals,
    logins,
    mcp,
    memory,
    search,
    sessions,
    sharing,
    teams,
    tools,
    triggers,
    turns,
    uploads,
)
from seed_agents.server.api.access import OWN_ACCOUNT, Access, Level
from seed_agents.server.api.call import Call
from seed_agents.server.definitions import draft
from seed_agents.server.store import tables, trigger_tables
from seed_agents.server.store.database import Transaction


@dataclass(frozen=True)
class Handler:
    access: Access
    run: Callable[[Transaction, Call, Any], Any]
    """Runs on a thread, in one transaction with the access check. Returns the reply's fields."""
    _: KW_ONLY
    writes: bool = False
    """It has an effect, in `run` or in `then`, so its envelope is good only once."""
    brief: bool = False
    """It only reads rows by index, so it may run on the event loop, where `after_commit` does nothing."""
    prepare: Callable[[Any], Any] | None = None
    """For slow work on the action alone. It runs first, and `run` gets its result in place of the action."""
    then: Callable[[Call, Any], Awaitable[JsonMap]] | None = None
    """For work that must not hold a transaction. It turns what `run` returned into the reply's fields."""
    room: Callable[[Transaction, Row], int] | None = None
    """The bytes that it may store besides its envelope's, given what access was checked on."""


def _unchanged(_tx: Transaction, _call: Call, action: Any) -> Any:
    return action


READ_AGENT = Access(Level.READ, "agent_id")
WRITE_AGENT = Access(Level.WRITE, "agent_id")
OWN_AGENT = Access(Level.OWN, "agent_id")
READ_SESSION = Access(Level.READ, "session_id")
CHAT_IN_SESSION = Access(Level.CHAT, "session_id")
WRITE_SESSION = Access(Level.WRITE, "session_id")
WRITE_TRIGGER = Access(Level.WRITE, "trigger_id")

HANDLERS: dict[type[a.Action[Any]], Handler] = {
    a.RegisterSigner: Handler(OWN_ACCOUNT, account.register_signer, writes=True),
    a.RevokeSigner: Handler(OWN_ACCOUNT, account.revoke_signer, writes=True),
    a.SetSecret: Handler(OWN_ACCOUNT, account.set_secret, writes=True),
    a.SetModelProvider: Handler(OWN_ACCOUNT, account.set_provider, writes=True),
    a.DeleteModelProvider: Handler(OWN_ACCOUNT, account.delete_provider, writes=True),
    a.ListModelProviders: Handler(READ_AGENT, account.list_providers, brief=True),
    a.ListProviderModels: Handler(READ_AGENT, account.find_endpoint, then=account.fetch_models),
    a.StartProviderOAuth: Handler(OWN_ACCOUNT, _unchanged, writes=True, then=logins.start),
    a.SubmitProviderOAuthCode: Handler(OWN_ACCOUNT, _unchanged, writes=True, then=logins.submit),
    a.GetProviderOAuthStatus: Handler(OWN_ACCOUNT, _unchanged, then=logins.status),
    a.CancelProviderOAuth: Handler(OWN_ACCOUNT, _unchanged, writes=True, then=logins.cancel),
    a.ListMcpServers: Handler(OWN_ACCOUNT, mcp.list_all),
    a.SetMcpServer: Handler(OWN_ACCOUNT, mcp.save, writes=True, then=mcp.discover),
    a.RefreshMcpServer: Handler(OWN_ACCOUNT, mcp.find, writes=True, then=mcp.discover),
    a.DeleteMcpServer: Handler(OWN_ACCOUNT, mcp.delete, writes=True),
    a.ListSigningIdentities: Handler(READ_AGENT, identities.list_all),
    a.CreateSigningIdentity: Handler(OWN_ACCOUNT, identities.create, writes=True),
    a.UpdateSigningIdentity: Handler(
        OWN_ACCOUNT, identities.update, writes=True, prepare=identities.changes_in
    ),
    a.ImportSigningIdentity: Handler(OWN_ACCOUNT, identities.import_key, writes=True),
    a.DeleteSigningIdentity: Handler(OWN_ACCOUNT, identities.delete, writes=True),
    a.ListAgents: Handler(OWN_ACCOUNT, agents.list_all, brief=True),
    a.CreateAgent: Handler(OWN_ACCOUNT, agents.create, writes=True, prepare=draft, then=agents.fetch_embeds),
    a.GetAgent: Handler(READ_AGENT, agents.get, brief=True),
    a.UpdateAgent: Handler(WRITE_AGENT, agents.update, writes=True, prepare=draft),
    a.DeleteAgent: Handler(OWN_AGENT, agents.delete, writes=True, then=agents.erase_files),
    a.ListAgentCollaborators: Handler(READ_AGENT, sharing.list_all),
    a.InviteAgentCollaborator: Handler(OWN_AGENT, sharing.invite, writes=True),
    a.RemoveAgentCollaborator: Handler(OWN_AGENT, sharing.remove, writes=True),
    a.SetAgentPublicRead: Handler(
        OWN_AGENT, sharing.set_public_read, writes=True, then=sharing.stop_visitors
    ),
    a.SetAgentPublicChat: Handler(
        OWN_AGENT, sharing.set_public_chat, writes=True, then=sharing.stop_visitors
    ),
    a.SetVisitorPolicy: Handler(OWN_AGENT, sharing.set_visitor_policy, writes=True),
    # An invitee has no access to the agent yet. These look among the caller's own invitations.
    a.ListAgentInvites: Handler(OWN_ACCOUNT, sharing.list_invites, brief=True),
    a.AcceptAgentInvite: Handler(OWN_ACCOUNT, sharing.accept, writes=True),
    a.DeclineAgentInvite: Handler(OWN_ACCOUNT, sharing.decline, writes=True),
    a.CreateSession: Handler(Access(Level.CHAT, "agent_id"), sessions.create, writes=True),
    a.ForkSession: Handler(
        CHAT_IN_SESSION, forks.fork, writes=True, prepare=forks.with_content, room=forks.room_needed
    ),
    a.ListSessions: Handler(
        Access(Level.READ, "agent_id", "parent_session_id", "forked_from_id"), sessions.list_page, brief=True
    ),
    a.ListSessionPartings: Handler(READ_SESSION, forks.list_partings),
    a.GetSession: Handler(READ_SESSION, sessions.get, then=sessions.inline_embeds),
    a.SearchSessions: Handler(OWN_ACCOUNT, search.find_owners, then=search.search),
    a.GetSessionEvent: Handler(READ_SESSION, sessions.get_event),
    a.UpdateSession: Handler(WRITE_SESSION, sessions.update, writes=True),
    a.DeleteSession: Handler(WRITE_SESSION, sessions.delete, writes=True, then=attachments.erase),
    a.MessageSession: Handler(
        CHAT_IN_SESSION, turns.message, writes=True, prepare=turns.prepare, then=turns.hold
    ),
    a.RunCommand: Handler(Access(Level.OWN, "session_id"), commands.run, writes=True, then=commands.reply),
    a.RetrySession: Handler(CHAT_IN_SESSION, turns.retry, writes=True, then=turns.hold),
    a.StopSession: Handler(CHAT_IN_SESSION, turns.named, writes=True, then=turns.stop_session),
    a.CancelRun: Handler(Access(Level.WRITE, "run_id"), turns.named, writes=True, then=turns.cancel_run),
    a.SignalRun: Handler(Access(Level.WRITE, "run_id"), journals.signal, writes=True),
    a.DecideApproval: Handler(Access(Level.WRITE, "run_id"), approvals.answer, writes=True),
    a.SetAskFirst: Handler(WRITE_AGENT, approvals.set_ask_first, writes=True),
    a.GetRun: Handler(Access(Level.READ, "run_id"), turns.get_run, brief=True),
    a.GetRunSpans: Handler(Access(Level.READ, "run_id"), costs.run_spans),
    a.GetAgentCost: Handler(Access(Level.READ, "agent_id"), costs.of_agent),
    a.GetRunJournal: Handler(Access(Level.READ, "run_id"), journals.get),
    a.ListRuns: Handler(Access(Level.READ, "root_run_id", "session_id", "agent_id"), turns.list_runs),
    a.ListProjects: Handler(OWN_ACCOUNT, teams.list_projects),
    a.CreateProject: Handler(OWN_ACCOUNT, teams.create_project, writes=True),
    a.RenameProject: Handler(OWN_ACCOUNT, teams.rename_project, writes=True),
    a.DeleteProject: Handler(OWN_ACCOUNT, teams.delete_project, writes=True, then=teams.erase_settings),
    a.GetRoster: Handler(OWN_ACCOUNT, teams.get_roster),
    a.GenerateDefinition: Handler(OWN_ACCOUNT, _unchanged, writes=True, then=teams.generate),
    a.SetAgentHandle: Handler(OWN_AGENT, teams.set_handle, writes=True),
    a.SetModelProfile: Handler(OWN_ACCOUNT, teams.set_profile, writes=True),
    a.AssignModel: Handler(OWN_ACCOUNT, teams.assign_model, writes=True),
    a.SpawnSubagent: Handler(OWN_ACCOUNT, teams.spawn, writes=True),
    a.OpenRolesAgent: Handler(OWN_ACCOUNT, teams.roles_agent, writes=True),
    a.ListSubagents: Handler(OWN_ACCOUNT, teams.list_subagents),
    a.ListAgentTools: Handler(READ_AGENT, custom_tools.find_all, then=custom_tools.list_all),
    a.SaveAgentTool: Handler(
        WRITE_AGENT, custom_tools.save, writes=True, prepare=custom_tools.check, then=custom_tools.saved
    ),
    a.DeleteAgentTool: Handler(WRITE_AGENT, custom_tools.delete, writes=True),
    a.ListAgentTriggers: Handler(READ_AGENT, triggers.list_all),
    a.GetAgentTrigger: Handler(Access(Level.READ, "trigger_id"), triggers.get),
    a.CreateAgentTrigger: Handler(
        WRITE_AGENT, triggers.create, writes=True, prepare=triggers.checked, then=triggers.add_secret
    ),
    a.UpdateAgentTrigger: Handler(WRITE_TRIGGER, triggers.update, writes=True, prepare=triggers.checked),
    a.DeleteAgentTrigger: Handler(WRITE_TRIGGER, triggers.delete, writes=True),
    a.BindChannel: Handler(OWN_AGENT, channels.bind, writes=True),
    a.UnbindChannel: Handler(OWN_ACCOUNT, channels.unbind, writes=True),
    a.ListChannelBindings: Handler(OWN_ACCOUNT, channels.list_all),
    a.ListChannelCredentials: Handler(OWN_ACCOUNT, channels.list_credentials),
    a.InvokeSessionTool: Handler(WRITE_SESSION, tools.log_call, writes=True, then=tools.run_call),
    a.ListAgentMemory: Handler(READ_AGENT, _unchanged, then=memory.list_all),
    a.ListAgentMemoryDir: Handler(READ_AGENT, _unchanged, then=memory.list_folder),
    a.ReadAgentMemoryFile: Handler(READ_AGENT, _unchanged, then=memory.read),
    a.WriteAgentMemoryFile: Handler(WRITE_AGENT, _unchanged, writes=True, then=memory.write),
    a.ReadAgentMemoryFiles: Handler(READ_AGENT, _unchanged, then=memory.read_many),
    a.WriteAgentMemoryFiles: Handler(WRITE_AGENT, _unchanged, writes=True, then=memory.write_many),
    a.DeleteAgentMemoryFile: Handler(WRITE_AGENT, _unchanged, writes=True, then=memory.delete),
    a.DownloadAgentMemoryFile: Handler(WRITE_AGENT, _unchanged, writes=True, then=memory.download),
    a.UploadAgentMemoryFileToIpfs: Handler(WRITE_AGENT, _unchanged, writes=True, then=memory.publish),
    a.UploadSessionAttachment: Handler(
        CHAT_IN_SESSION, attachments.admit, writes=True, then=attachments.upload
    ),
    a.ReadSessionAttachment: Handler(READ_SESSION, attachments.find, then=attachments.read),
    # An upload's target may be an agent or a session, so these check access to it themselves.
    a.BeginFileUpload: Handler(OWN_ACCOUNT, uploads.begin, writes=True, then=uploads.create_file),
    a.AppendFileUploadChunk: Handler(OWN_ACCOUNT, uploads.check_chunk, writes=True, then=uploads.append),
    a.CommitFileUpload: Handler(OWN_ACCOUNT, uploads.close, writes=True, then=uploads.deliver),
    a.AbortFileUpload: Handler(OWN_ACCOUNT, uploads.abort, writes=True, then=uploads.erase_file),
}

OPEN_TO_THE_UNLISTED = frozenset(
    {
        *(a.RegisterSigner, a.RevokeSigner, a.AcceptAgentInvite, a.DeclineAgentInvite),
        *(a.BeginFileUpload, a.AppendFileUploadChunk, a.CommitFileUpload, a.AbortFileUpload),
    }
)
"""The only writes to its own records that an account needs in order to use what is shared with it."""

TAKING_ROOM: dict[type[a.Action[Any]], Table | None] = {
    **dict.fromkeys((a.CreateAgent, a.GenerateDefinition), tables.agents),
    **dict.fromkeys((a.CreateSession, a.ForkSession, a.SpawnSubagent), tables.sessions),
    **dict.fromkeys((a.CreateSigningIdentity, a.ImportSigningIdentity), tables.identities),
    a.CreateAgentTrigger: trigger_tables.triggers,
    a.SetSecret: tables.secrets,
    a.SetModelProvider: tables.providers,
    a.SetMcpServer: tables.mcp_servers,
    **dict.fromkeys((a.MessageSession, a.RetrySession, a.RunCommand, a.InvokeSessionTool, a.SaveAgentTool)),
}
"""What a full account is refused, with the table that each adds a row to. Files are checked as they land."""
