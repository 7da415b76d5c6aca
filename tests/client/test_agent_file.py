import json
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seed_agents.client import KeyPair, Malformed
from seed_agents.client.agent_file import MAX_VALUES, read_agent_file
from seed_agents.client.blanking import blanked
from tests.support.agents_server import definition

SECRET = "s3cr3tV4lue0123456789abcd"
BARE = {"format": "seed-agents/agent", "version": 1, "definition": definition(name="Gärtner").to_wire()}


def file_with(**fields):
    return json.dumps(BARE | fields, ensure_ascii=False, indent=2).encode()


def test_it_is_read_as_people_save_it():
    clean = file_with(memory=[{"path": "a", "text": "one\ntwo"}])
    text = clean.decode().replace("\n", "\r\n")
    for saved in (text.encode("utf-8-sig"), text.encode("utf-16"), f"\n```json\n{text}\n```\n".encode()):
        assert read_agent_file(saved) == read_agent_file(clean)
    assert read_agent_file(file_with(version="1")) == read_agent_file(file_with())


@given(st.text(), st.binary(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_memory_reads_back_exactly(text, data, encoding):
    memory = [{"path": "a", "text": text}, {"path": "b", "base64": b64encode(data).decode()}]
    file = read_agent_file(file_with(memory=memory).decode().encode(encoding))
    assert [each.content() for each in file.memory] == [text.encode(), data]


def test_a_bad_one_is_refused_with_its_cause():
    paths = ("../a", "/etc/a", "a\\..\\..\\b", "a/", "a\0")
    causes = {file_with(memory=[{"path": path, "text": ""}]): "inside memory" for path in paths} | {
        b"": "not an exported agent",
        file_with().decode().encode("cp1252"): "UTF-8",
        file_with()[:-5]: "cut short",
        file_with().partition(b"\xa4")[0]: "cut short",
        file_with().replace(b'rtner"', b"rtner"): "line",
        file_with(version=2): "newer release",
        file_with(version=None): "no known version",
        file_with(memory=[{"path": "a", "base64": "!"}]): "memory.0",
        file_with(memory=[{"path": "a", "text": ""}] * 2): "twice",
        file_with(triggers=[{"name": "a"}]): "triggers.0.source",
        b"[" + b"0," * MAX_VALUES: "values",
    }
    for data, cause in causes.items():
        with pytest.raises(Malformed, match=cause):
            read_agent_file(data)


def test_credentials_are_blanked_and_ordinary_text_is_not():
    for text in (
        *("postgres://me:%s@db/a", "https://a.test/?x=1&Access_Token=%s&y=2", "Authorization: Bearer %s"),
        *("https://hooks.slack.com/services/T1/B1/%s", "https://a.test/bot12:%s/send", "use sk-%s."),
        *("A=1\r\nDB_PASSWORD=%s\r\nB=2", "auth:\n  token: %s\n", "curl -H 'X-Api-Key: %s' a.test"),
        *("gsk_%s", "xai-%s", "bot 123456789:AA%s", "eyJhbGciOiJI.eyJzdWIiOiIx.%s", "M%s.abcdef." + "a" * 27),
        *("**API key:** `%s`", "The token: %s. Keep it.", "bearer %s"),
        *('API_KEY = "%s"', "-----BEGIN PRIVATE KEY-----\n%sAAAAAAAA\n-----END"),
    ):
        shown = blanked(text % SECRET)
        assert SECRET not in shown and len(shown) == len(text % SECRET)
    assert blanked({"headers": {"X-Api-Key": SECRET}}) == {"headers": {"X-Api-Key": "X" * len(SECRET)}}
    plain = 'f"https://a.test/@me?key={key}&q=1" me@a.test ssh://git@a.test Basic internationalisation'
    plain += " TOKEN=$OTHER_TOKEN API_KEY=os.getenv('A') sorted(a, key=by_name_and_then_by_v2)"
    plain += " hf_hub_download_and_cache_v2() token: response_v2_of_login.token,"
    plain += f"\nkey: {KeyPair.generate().account_id}"
    assert blanked(plain) == plain
