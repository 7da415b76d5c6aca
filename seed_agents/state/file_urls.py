"""Where a browser sends and fetches files. `web` serves these."""

from urllib.parse import urlencode

ATTACHMENT = "/files/attachment"
MEMORY = "/files/memory"
EVENT = "/files/event"
CHAT = "/files/chat"
AGENT = "/files/agent"
AGENT_PREVIEW = "/files/agent-preview"
IDENTITY = "/files/identity"
IDENTITY_KEY = "/files/identity-key"
PROFILES = "/files/profiles"
ICON = "/files/icon"
SEED = "/files/seed"
RASTER_TYPES = frozenset({"image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/bmp"})


def attachment_url(server_url: str, session_id: str, attachment_id: str) -> str:
    """A raster image shows in an `<img>`. Anything else downloads, under its own name."""
    return f"{ATTACHMENT}?{urlencode({'server': server_url, 'session': session_id, 'id': attachment_id})}"


def memory_url(server_url: str, agent_id: str, **query: str) -> str:
    """With a `path`, it downloads that file or takes an upload to it."""
    return f"{MEMORY}?{urlencode({'server': server_url, 'agent': agent_id, **query})}"


def event_url(server_url: str, session_id: str, seq: int) -> str:
    """Downloads the whole of a message, or of a tool's input or output."""
    return f"{EVENT}?{urlencode({'server': server_url, 'session': session_id, 'seq': seq})}"


def chat_url(server_url: str, session_id: str) -> str:
    """Downloads a whole chat, as Markdown unless `format=json` is added."""
    return f"{CHAT}?{urlencode({'server': server_url, 'session': session_id})}"


def session_upload_url(server_url: str, session_id: str) -> str:
    return f"{ATTACHMENT}?{urlencode({'server': server_url, 'session': session_id})}"


def identity_url(server_url: str, name: str) -> str:
    return f"{IDENTITY}?{urlencode({'server': server_url, 'name': name})}"


def identity_key_url(server_url: str) -> str:
    return f"{IDENTITY_KEY}?{urlencode({'server': server_url})}"
