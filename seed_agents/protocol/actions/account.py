"""What belongs to an account: signers, secrets, providers, identities and MCP servers."""

from typing import Literal

from pydantic import Field

from seed_agents.protocol.actions.base import Action, Name, Reply
from seed_agents.protocol.model import JsonMap, WireModel
from seed_agents.protocol.records import (
    McpConfig,
    McpServer,
    ModelInfo,
    ProviderConfig,
    ProviderInfo,
    SecretInfo,
    SigningIdentity,
)


class NameReply(Reply):
    name: str


class SignerReply(Reply):
    account_id: str
    signer_id: str


class SecretReply(Reply):
    secret: SecretInfo


class ProviderReply(Reply):
    provider: ProviderInfo


class ProvidersReply(Reply):
    providers: list[ProviderInfo]


class ModelsReply(Reply):
    models: list[ModelInfo]


class LoginReply(Reply):
    login_id: str


class LoginStartedReply(LoginReply):
    auth_url: str
    expires_at: int
    listening: bool = False
    """The server catches the redirect itself, if the browser is on its machine. Seed's never does."""


class LoginStatusReply(LoginReply):
    status: Literal["pending", "completed", "failed"] | str
    secret_name: str | None = None
    error: str | None = None


class IdentityReply(Reply):
    identity: SigningIdentity


class IdentitiesReply(Reply):
    identities: list[SigningIdentity]


class McpServerReply(Reply):
    server: McpServer


class McpServersReply(Reply):
    servers: list[McpServer]


class RegisterSigner(Action[SignerReply]):
    """Sent by a delegated key as itself, to servers that do not read capabilities from envelopes."""

    capability: bytes


class RevokeSigner(Action[SignerReply]):
    """For good: no capability makes that key work for the account again. A key may revoke itself."""

    signer_id: Name


class SetSecret(Action[SecretReply]):
    holds_secret = True
    name: Name
    value: bytes = Field(repr=False)
    metadata: JsonMap | None = None


class SetModelProvider(Action[ProviderReply]):
    name: Name
    provider: ProviderConfig


class ListModelProviders(Action[ProvidersReply]):
    agent_id: Name | None = None


class ListProviderModels(Action[ModelsReply]):
    provider: Name
    agent_id: Name | None = None


class DeleteModelProvider(Action[NameReply]):
    name: Name


class StartProviderOAuth(Action[LoginStartedReply]):
    provider_type: Name


class SubmitProviderOAuthCode(Action[Reply]):
    holds_secret = True
    login_id: Name
    code: str = Field(repr=False)


class GetProviderOAuthStatus(Action[LoginStatusReply]):
    reply_name = "ProviderOAuthStatusResponse"
    login_id: Name


class CancelProviderOAuth(Action[LoginReply]):
    login_id: Name


class IconUpload(WireModel):
    data: bytes
    mime_type: str | None = None
    file_name: str | None = None


class ListSigningIdentities(Action[IdentitiesReply]):
    agent_id: Name | None = None


class CreateSigningIdentity(Action[IdentityReply]):
    label: Name | None = None
    client_request_id: Name | None = None


class ImportSigningIdentity(Action[IdentityReply]):
    holds_secret = True
    seed: bytes = Field(repr=False)
    label: Name | None = None
    client_request_id: Name | None = None


class UpdateSigningIdentity(Action[IdentityReply]):
    name: Name
    label: Name
    icon: IconUpload | None = None


class DeleteSigningIdentity(Action[NameReply]):
    name: Name


class ListMcpServers(Action[McpServersReply]):
    pass


class SetMcpServer(Action[McpServerReply]):
    name: Name
    config: McpConfig


class RefreshMcpServer(Action[McpServerReply]):
    reply_name = "SetMcpServerResponse"
    name: Name


class DeleteMcpServer(Action[NameReply]):
    name: Name
