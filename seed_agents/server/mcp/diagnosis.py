"""Why a connection or a request failed, in words that say what to do."""

import ssl
from urllib.parse import urlsplit

import httpx2
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from pydantic import ValidationError

from seed_agents.net import AddressError, causes_of, find_cause
from seed_agents.protocol.model import describe
from seed_agents.server.mcp.target import McpFailure
from seed_agents.server.mcp.traffic import LARGEST_REPLY, Unacceptable

_NOT_MCP = "That address does not answer as an MCP server. Check its path, which often ends in /mcp or /sse."
_SDK_FILLER = "Server returned an error response"
_SDK_CANNOT_READ = ("Unexpected content type", "Failed to parse")


def explain(error: BaseException, refusal: httpx2.Response | None) -> str:
    causes = list(causes_of(error))
    if worded := find_cause(error, McpFailure, Unacceptable, AddressError):
        return str(worded)
    if find_cause(error, ssl.SSLError):
        return "A secure connection could not be made. Check its certificate, and that it speaks https."
    if find_cause(error, httpx2.ConnectError, httpx2.ConnectTimeout):
        return "Nothing answers at that address. Check the URL, and that the server is running."
    # Since 2026, a server's own errors come with a status too, and say more than it does.
    has_own_words = type(causes[-1]) is MCPError and str(causes[-1]) != _SDK_FILLER
    if refusal is not None and not (refusal.status_code == 400 and has_own_words):
        return _refused(refusal)
    if any(isinstance(cause, httpx2.SSEError | MCPError) and "byte limit" in str(cause) for cause in causes):
        return f"Its reply is larger than {LARGEST_REPLY // 2**20} MiB."
    if find_cause(error, ConnectionClosedError, httpx2.NetworkError, httpx2.ProtocolError):
        return "The connection closed before it answered."
    if invalid := find_cause(error, ValidationError):
        return f"Its reply is not valid MCP ({describe(invalid)})."
    if find_cause(error, httpx2.SSEError) or str(causes[-1]).startswith(_SDK_CANNOT_READ):
        return _NOT_MCP
    return f"It failed with: {causes[-1]}"


def _refused(response: httpx2.Response) -> str:
    status = response.status_code
    if status in (401, 403):
        return (
            f"It refused the credentials (HTTP {status}). Give it a valid token as the Authorization value; "
            "signing in through a browser is not supported."
        )
    if response.has_redirect_location:
        # Only the origin: the rest may repeat a key from the URL.
        url = urlsplit(response.headers["location"])
        elsewhere = f"{url.scheme}://{url.netloc.rpartition('@')[2]}" if url.netloc else "another path"
        return f"It redirects to {elsewhere}, which is not followed. If you trust that, use its URL."
    if status in (404, 405):
        return _NOT_MCP
    return f"It answered with HTTP {status} {httpx2.codes.get_reason_phrase(status)}".strip() + "."
