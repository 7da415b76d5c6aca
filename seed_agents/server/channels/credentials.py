"""The operator's credentials file. No message from here holds any of its text but an entry's name."""

import json
import os
from dataclasses import dataclass, field
from typing import Any

from seed_agents.protocol.channels import PLATFORM_LABELS
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.ids import clean_account_id
from seed_agents.protocol.keyfile import text_of
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.pasted import clean_api_key
from seed_agents.server.safety.admission import local_account_id
from seed_agents.server.settings import ServerSettings

SHORTEST_SKILL_SECRET = 16


@dataclass(frozen=True)
class Secret:
    platform: str
    token: str = field(repr=False)
    app_token: str = field(default="", repr=False)


@dataclass(frozen=True)
class Credentials:
    entries: dict[str, Any] = field(repr=False)
    local_account: str | None
    problem: str | None = None

    def platforms_for(self, account: str) -> dict[str, str]:
        """The names that the account may use, each with its platform."""
        given = {name: _platform(entry) for name, entry in self._given_to(account).items()}
        return {name: platform for name, platform in given.items() if platform in PLATFORM_LABELS}

    def problem_for(self, account: str) -> str | None:
        if self.problem:
            return self.problem
        for name, entry in self._given_to(account).items():
            if _platform(entry) not in PLATFORM_LABELS:
                return f"The credential “{name}” needs a platform: {', '.join(PLATFORM_LABELS)}."
        return None

    def name_for(self, account: str, typed: str) -> str:
        """The file's own spelling."""
        names = self._given_to(account)
        alike = (name for name in names if name.casefold() == typed.casefold())
        return typed if typed in names else next(alike, typed)

    def secret(self, account: str, name: str, platform: str) -> Secret:
        """Another account's entry is refused in the same words as one that does not exist."""
        if self.problem:
            raise Refusal(self.problem)
        if (entry := self._given_to(account).get(name)) is None:
            raise Refusal("The operator has given this account no credential of that name.")
        if _platform(entry) != platform:
            raise Refusal(f"The credential “{name}” is not for {PLATFORM_LABELS[platform]}.")
        token = _value(name, entry, "token")
        if platform == "kakao" and len(token) < SHORTEST_SKILL_SECRET:
            raise Refusal(f"The token of “{name}” must have at least {SHORTEST_SKILL_SECRET} characters.")
        return Secret(platform, token, _value(name, entry, "appToken") if platform == "slack" else "")

    def _given_to(self, account: str) -> dict[str, Any]:
        return {name: entry for name, entry in self.entries.items() if account in self._accounts_of(entry)}

    def _accounts_of(self, entry: Any) -> list[str | None]:
        if not isinstance(entry, dict) or (listed := entry.get("accounts")) is None:
            return [self.local_account]
        return [_account(each) for each in (listed if isinstance(listed, list) else [listed])]


def read_credentials(settings: ServerSettings) -> Credentials:
    path, local = settings.credentials_file, local_account_id(settings)
    try:
        entries = json.loads(text_of(path.read_bytes()).rstrip() or "{}")
    except FileNotFoundError:
        return Credentials({}, local)
    except json.JSONDecodeError as error:
        return Credentials({}, local, f"{path.name}, line {error.lineno}: it is not valid JSON.")
    except (OSError, ValueError, Malformed):
        return Credentials({}, local, f"{path.name} cannot be read. Check its permissions and encoding.")
    if not isinstance(entries, dict):
        return Credentials({}, local, f"{path.name} must be a JSON object, with an entry for each name.")
    return Credentials({name.strip(): entry for name, entry in entries.items()}, local)


def _account(pasted: Any) -> str | None:
    try:
        return clean_account_id(str(pasted))
    except Malformed:
        return None


def _platform(entry: Any) -> str:
    named = entry.get("platform") if isinstance(entry, dict) else None
    return str(named).strip().lower().removesuffix("talk")


def _value(name: str, entry: JsonMap, part: str) -> str:
    match entry.get(part):
        case {"env": str(variable)}:
            text, lack = os.environ.get(variable.strip(), ""), "names an environment variable that is not set"
        case given:
            text, lack = given if isinstance(given, str) else "", "is missing"
    try:
        value = clean_api_key(text)
    except Malformed:
        raise Refusal(f"The {part} of the credential “{name}” has an unusual character in it.") from None
    if not value:
        raise Refusal(f"The {part} of the credential “{name}” {lack}.")
    return value
