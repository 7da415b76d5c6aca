import json
import subprocess
import sys

import pytest

from seed_agents.accounts.local import local_account
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.keys import KeyPair
from seed_agents.server.channels.credentials import read_credentials
from seed_agents.server.channels.ids import clean_id
from seed_agents.server.settings import ServerSettings

ONE, OTHER = (KeyPair(bytes([seed]) * 32).account_id for seed in (1, 2))


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "server").mkdir()
    return ServerSettings(data_dir=tmp_path)


def saved(settings, entries, encoding="utf-8"):
    text = entries if isinstance(entries, str) else json.dumps(entries, indent=2)
    settings.credentials_file.write_text(text, encoding, newline="\r\n")
    return read_credentials(settings)


def why_not(credentials, *asked):
    with pytest.raises(Refusal) as caught:
        credentials.secret(*asked)
    return caught.value.message


def test_an_entry_without_accounts_is_for_the_local_account_alone(settings):
    entries = {"bot": {"platform": "telegram", "token": "1:a"}}
    assert saved(settings, entries).platforms_for(ONE) == {}
    local = local_account(settings).key.account_id
    assert saved(settings, entries).platforms_for(local) == {"bot": "telegram"}
    assert saved(settings, entries).platforms_for(ONE) == {}


def test_an_account_reaches_a_variable_only_through_an_entry_that_it_was_given(settings, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", "1:hidden")
    entries = {"bot": {"platform": "telegram", "token": {"env": "BOT_TOKEN"}, "accounts": [ONE]}}
    credentials = saved(settings, entries)
    secret = credentials.secret(ONE, "bot", "telegram")
    assert secret.token == "1:hidden"
    assert "hidden" not in repr((secret, credentials))
    assert why_not(credentials, OTHER, "bot", "telegram") == why_not(
        credentials, ONE, "BOT_TOKEN", "telegram"
    )
    assert "not for Slack" in why_not(credentials, ONE, "bot", "slack")
    monkeypatch.delenv("BOT_TOKEN")
    assert "not set" in why_not(credentials, ONE, "bot", "telegram")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it(settings, encoding):
    entry = {"platform": " KakaoTalk", "token": f" {'s' * 16}\n", "accounts": f"hm://{ONE} "}
    credentials = saved(settings, {"Shop ": entry}, encoding)
    assert credentials.secret(ONE, credentials.name_for(ONE, "shop"), "kakao").token == "s" * 16


def test_problems_are_named_without_quoting_the_file(settings):
    broken = saved(settings, '{\n"bot": {"token": hidden}}')
    assert broken.problem_for(ONE) == "credentials.json, line 2: it is not valid JSON."
    entries = {
        "typo": {"platform": "telgram", "token": "hidden", "accounts": [ONE]},
        "half": {"platform": "slack", "token": "hidden", "accounts": [ONE]},
        "weak": {"platform": "kakao", "token": "hidden", "accounts": [ONE]},
    }
    credentials = saved(settings, entries)
    assert "“typo” needs a platform" in credentials.problem_for(ONE)
    assert credentials.problem_for(OTHER) is None
    assert why_not(credentials, ONE, "half", "slack") == "The appToken of the credential “half” is missing."
    assert "at least 16" in why_not(credentials, ONE, "weak", "kakao")


@pytest.mark.parametrize(
    ("platform", "kind", "pasted", "clean"),
    [
        ("telegram", "channel", " \u2212100123 ", "-100123"),
        ("telegram", "user", "@someone", None),
        ("discord", "channel", "https://discord.com/channels/1/700000000000000001", "700000000000000001"),
        ("discord", "user", "<@100000000000000011>", "100000000000000011"),
        ("slack", "channel", "c0123456789", "C0123456789"),
        ("slack", "channel", "development", None),
        ("kakao", "channel", "5A548E36AEA1A43FA851ECD9", "5a548e36aea1a43fa851ecd9"),
    ],
)
def test_ids_as_people_paste_them(platform, kind, pasted, clean):
    if clean:
        assert clean_id(platform, kind, pasted) == clean
    else:
        with pytest.raises(Refusal, match=f"{kind} id is"):
            clean_id(platform, kind, pasted)


def test_no_library_loads_with_the_server_and_no_log_holds_a_token():
    program = """
import logging, sys
import seed_agents.server.app
print([name for name in ("telegram", "discord", "slack_sdk", "aiohttp") if name in sys.modules])
logging.basicConfig(level="DEBUG", stream=sys.stdout, force=True)
from seed_agents.server.channels.platforms.telegram import Bot
logging.getLogger("httpx").info("POST %s", Bot("1:hidden").base_url)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.startswith("[]\n")
    assert "/bot…" in printed
    assert "hidden" not in printed
