"""Which accounts may own things here. The rest can only use what those have shared."""

from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.health import NOT_ADMITTED
from seed_agents.protocol.keyfile import read_key_file, text_of
from seed_agents.server.settings import EVERYONE, ServerSettings

OWNER_LEFT = "This agent's owner is no longer admitted to this server."


class Admission:
    def __init__(self, settings: ServerSettings) -> None:
        self._open = EVERYONE in settings.admit or (settings.on_loopback and not settings.admit)
        self._listed = frozenset(settings.admit)
        self._settings = settings
        self._local: str | None = None

    def lists(self, account: str) -> bool:
        return self._open or account in self._listed or account == self._local_account()

    def require(self, caller: str, owner: str) -> None:
        """`owner` is whose records the caller wants to use."""
        if caller == owner and not self.lists(owner):
            raise Refusal(how_to_get_in(caller), 403, NOT_ADMITTED)
        self.require_owner(owner)

    def require_owner(self, owner: str) -> None:
        if not self.lists(owner):
            raise Refusal(OWNER_LEFT, 403, NOT_ADMITTED)

    def _local_account(self) -> str | None:
        # The site may make the file after this server has started.
        self._local = self._local or local_account_id(self._settings)
        return self._local


def local_account_id(settings: ServerSettings) -> str | None:
    try:
        return read_key_file(text_of(settings.account_file.read_bytes())).key.account_id
    except (OSError, Malformed):
        return None


def how_to_get_in(account: str) -> str:
    return (
        "On this server you can use agents that are shared with you, but not have your own. "
        f"For that, ask its operator to admit your account, {account}."
    )
