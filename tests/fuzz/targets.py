"""Every parser of ours that meets outside input, with the exceptions by which it may refuse."""

import json
from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from gzip import compress

from nacl.secret import Aead

from seed_agents.client.address import ServerAddress
from seed_agents.client.agent_file import FORMAT, read_agent_file
from seed_agents.client.pasted import pasted_address, pasted_origin
from seed_agents.hypermedia import markdown, query, spaces, vault
from seed_agents.protocol import capability, cbor, commands, ids, keyfile, mcp, pasted, schedules, words
from seed_agents.protocol import trigger_rules as rules
from seed_agents.protocol.actions.base import parse_action
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.envelope import Signer, open_envelope, seal
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.frames import parse_frame
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.pasted_json import parse_object
from seed_agents.protocol.signing import sign_map
from seed_agents.protocol.tools.work import DELEGATE, PLAN
from seed_agents.protocol.triggers import Schedule, TriggerSource
from seed_agents.server.channels.ids import clean_id
from seed_agents.server.channels.splitting import length, split
from seed_agents.server.chatgpt.redirect import read_redirect
from seed_agents.server.models.vendors.chat_stream import DataLines
from seed_agents.server.models.vendors.think_tags import ThinkTags
from seed_agents.server.search.query import parse as parse_search
from seed_agents.server.search.snippets import snippet
from seed_agents.server.teams.generation import first_object
from seed_agents.server.teams.layers import layer_of
from seed_agents.server.teams.pipeline.tasks import waves
from seed_agents.server.tools import memory, schemas
from seed_agents.server.tools.validation import can_be_logged, check_arguments
from seed_agents.server.triggers.substitution import substituted
from seed_agents.state import carrying
from seed_agents.state.forks import ForksState

KEY, OTHER_KEY = KeyPair(bytes(32)), KeyPair(bytes(range(32)))
NOW = 1_800_000_000_000
ADDRESS = f"hm://{KEY.account_id}/a/b/:comments?v={Cid.of_blob(b'')}&l#block[1:2]"
URL = "https://user:pw@bücher.test:8080/agents/v1/chat/completions?key=1#x"
MARKDOWN = (
    "---\nname: A\ntags: [b]\n---\n# T <!-- id:abcd1234 -->\n\n"
    "1. *a* **b** `c` [d](e 'f') $g$ ~~h~~\n   - [x] i\n\n"
    f"> j\n\n|k|l|\n|:-|-:|\n|m|<u>n</u>|\n\n```py\no\n```\n\n$$\np\n$$\n\n![q](ipfs://r)\n\n<hm://{KEY.account_id}>"
)
WEEKLY = {"kind": "weekly", "daysOfWeek": [0], "timeOfDay": "02:30", "timezone": "Europe/Paris"}
SCHEDULES = (WEEKLY, {"kind": "interval", "every": 5, "unit": "hours"}, {"kind": "once", "runAt": NOW})
GRANT = {"type": "Capability", "delegate": OTHER_KEY.principal, "role": "AGENT", "path": "", "ts": NOW}
TEXT_BLOCK = {"id": "a", "type": "Paragraph", "text": "bc", "attributes": {"childrenType": "Ordered"}}
MARKED_BLOCK = TEXT_BLOCK | {"annotations": [{"type": "Link", "starts": [0], "ends": [1], "link": "d"}]}

AGENT_FILE = {
    "format": FORMAT,
    "version": 1,
    "definition": {
        "name": "a",
        "systemPrompt": [{"block": MARKED_BLOCK}],
        "modelProvider": "b",
        "model": "c",
        "metadata": {"description": "d"},
    },
    "triggers": [{"name": "e", "source": {"type": "schedule", "schedule": WEEKLY}, "prompt": "f"}],
    "memory": [{"path": "g/h", "text": "i"}, {"path": "j", "base64": "AAAA"}],
}
CIPHER, CARRIED_VAR = Aead(bytes(32)), (ForksState, "listed")
CARRIED_JSON = '[{"title": "a", "href": "/b", "created_at": 1}]'


@dataclass(frozen=True)
class Target:
    parse: Callable
    samples: tuple
    """Inputs to start from. Their type, text, bytes or a map, is the type that `parse` takes."""
    allowed: tuple = (Malformed,)
    quick_inputs: int = 300
    """How many the test suite tries."""

    def feed(self, value):
        with suppress(*self.allowed):
            self.parse(value)


def each_of(*parsers):
    """For parsers of the same input, so that a refusal by one does not hide it from the rest."""

    def parse(text):
        for parser in parsers:
            with suppress(Malformed, Refusal):
                parser(text)

    return parse


def cbor_round_trip(data):
    value = cbor.decode(data)
    assert cbor.decode(cbor.encode(value)) == value


def signed_envelope(fields):
    # Signed here, as a fuzzer would never get past the signature.
    whole = cbor.decode(seal({"_": "ListAgents"}, Signer(KEY)))
    open_envelope(sign_map(whole | fields, KEY))


def action(fields):
    if isinstance(fields.get("_"), str):
        parse_action(fields)


def vault_answer(fields):
    vault.read_answer(urlsafe_b64encode(compress(cbor.encode(fields), 1)).decode(), OTHER_KEY)


def address_round_trip(text):
    written = str(ids.HmId.parse(text))
    assert str(ids.HmId.parse(written)) == written


def markdown_round_trip(text):
    for with_ids in (False, True):
        blocks = markdown.to_blocks(text, ids=with_ids)
        markdown.revise(blocks, markdown.to_markdown(blocks, ids=with_ids)[1:], ids=with_ids)


def in_any_pieces(read):
    """Where a stream is cut must not matter."""

    def parse(whole):
        assert read([whole]) == read([whole[at : at + 3] for at in range(0, len(whole), 3)])

    return parse


def data_lines(pieces):
    lines = DataLines()
    return [line for piece in pieces if not lines.done for line in lines.feed(piece)]


def thought_and_answer(pieces):
    tags = ThinkTags("<think>", "</think>")
    parts = [*map(tags.feed, pieces), tags.flush()]
    return ["".join(each).strip() for each in zip(*parts, strict=True)]


def reply_parts(text):
    assert all(part.strip() and length(part) <= 200 for part in split(text, 200))


def schedule(fields):
    checked = rules.checked_schedule(Schedule.from_wire(fields))
    assert (schedules.next_firing(checked, NOW, NOW) or NOW + 1) > NOW


def tool_arguments(fields):
    for tool in (PLAN, DELEGATE) if can_be_logged(fields) else ():
        with suppress(Refusal):
            check_arguments(tool, fields)


def json_schema(fields):
    if can_be_logged(fields):
        schemas.check_schema(fields)
        schemas.problems(fields, {"a": "b", "c": [1, 2.5, None]})


def search_query(text):
    if phrases := parse_search(text):
        snippet(text, phrases)


def agent_file(fields):
    data = json.dumps(fields, default=str).encode()
    read = read_agent_file(data)
    assert read_agent_file(json.dumps({**read.to_wire(), "format": FORMAT, "version": 1}).encode()) == read


def carried_box(box):
    return carrying.value_in(box, CIPHER, *CARRIED_VAR)


def sealed(text):
    return carrying.box_of(text, CIPHER, *CARRIED_VAR)


TARGETS = {
    "cbor": Target(cbor_round_trip, (cbor.encode(GRANT | {"a": [1.5, None, -1, Cid.of_blob(b"")]}),)),
    "envelope": Target(
        signed_envelope,
        ({"protocol": 2, "capability": "a", "capabilityBlob": b"b"}, {"action": {"_": "A", "ts": 1}}),
        (Malformed, Refusal),
    ),
    "capability": Target(lambda fields: capability.read_capability(sign_map(fields, KEY)), (GRANT,)),
    "action": Target(
        action,
        (
            {"_": "MessageSession", "sessionId": "a", "content": [{"type": "text", "text": "b"}]},
            {"_": "BeginFileUpload", "size": 1, "target": {"kind": "memory", "agentId": "a", "path": "b"}},
        ),
    ),
    "frame": Target(
        parse_frame, ({"_": "appendPartial", "key": "sessions/a", "partialId": "b", "patch": {"done": True}},)
    ),
    "key file": Target(
        lambda data: keyfile.read_key_file(keyfile.text_of(data)), (keyfile.write_key_file(KEY).encode(),)
    ),
    "recovery words": Target(words.key_from_words, ("1. " + "abandon " * 11 + "about",)),
    "vault answer": Target(vault_answer, ({"account": KEY.principal, "capability": GRANT, "profile": {}},)),
    "hm address": Target(address_round_trip, (ADDRESS, f"https://site.test/hm/{KEY.account_id}/a%20b")),
    "pasted id": Target(
        each_of(
            *(ids.clean_account_id, ids.clean_hm_url, ids.clean_name, spaces.home_of, Cid.parse),
            lambda text: clean_id("slack", "channel", text),
            lambda text: clean_id("telegram", "user", text),
        ),
        (ADDRESS, KEY.account_id, str(Cid.of_blob(b"")), "<#C0123456789|a>"),
    ),
    "pasted address": Target(
        each_of(
            *(pasted.clean_base_url, pasted_address, pasted_origin, mcp.clean_url),
            lambda text: ServerAddress.parse(text).host_and_port,
        ),
        (URL, "[::1]:80", "localhost:11434"),
    ),
    "pasted secret": Target(
        each_of(pasted.clean_api_key, lambda text: mcp.clean_header("Authorization", text)),
        ('export KEY="Bearer sk-a"',),
    ),
    "pasted redirect": Target(
        read_redirect, ("http://localhost:1/auth/callback?code=a&state=b",), (Malformed, Refusal)
    ),
    "pasted JSON": Target(
        lambda text: parse_object(text, "It"), ('```json\n{"a": [1, “b”,], /* c */}\n```',)
    ),
    "markdown": Target(markdown_round_trip, (MARKDOWN,), quick_inputs=25),
    "front matter": Target(each_of(markdown.split_front_matter, markdown.embedded_links), (MARKDOWN,)),
    "blocks": Target(
        lambda fields: markdown.to_markdown([BlockNode.from_wire(fields)]),
        (
            {"block": MARKED_BLOCK, "children": [{"block": TEXT_BLOCK}]},
            {
                "block": TEXT_BLOCK
                | {"type": "Heading", "attributes": {"level": 2, "number": 1, "marker": "*"}}
            },
        ),
    ),
    "document query": Target(query.compile_query, ('(a = "b c" OR NOT d >= 1.5) AND has:e in:alice f:g',)),
    "event stream": Target(
        in_any_pieces(data_lines), (b': a\r\ndata: {"b":\ndata: 1}\n\ndata: [DONE]\r\r',), ()
    ),
    "think tags": Target(in_any_pieces(thought_and_answer), (" <think>a</think>\n\nb",), ()),
    "schedule": Target(schedule, SCHEDULES, (Malformed, Refusal)),
    "trigger source": Target(
        lambda fields: rules.checked_source(TriggerSource.from_wire(fields)),
        ({"type": "schedule", "schedule": WEEKLY}, {"type": "document-comment", "resource": ADDRESS}),
        (Malformed, Refusal),
    ),
    "event template": Target(
        lambda fields: substituted(fields, {"a": [{"b": 1}]}), ({"c": ["$event.a.0.b"]},), (Refusal,)
    ),
    "slash command": Target(
        lambda text: commands.is_command(text) and commands.parse(text),
        ('/team "a b" --team c', "/agent spawn a “b” --force"),
        (Malformed, Refusal),
    ),
    "plan or brief": Target(
        tool_arguments, ({"steps": [{"id": "a", "label": "b", "status": "done"}]}, {"brief": "a"}), ()
    ),
    "pipeline plan": Target(
        lambda fields: waves(list(fields.values()), 4),
        ({name: {"id": name, "title": "c", "files": ["./d/*"], "dependsOn": ["a"]} for name in "ab"},),
        (),
    ),
    "object in a reply": Target(first_object, ('So {a} ```json\n{"b": {"c": "}"}}\n```',), ()),
    "JSON Schema": Target(
        json_schema,
        (
            {
                "type": "object",
                "properties": {"a": {"pattern": "b+"}, "c": {"items": {"$ref": "#/$defs/d"}}},
                "$defs": {"d": {"anyOf": [{"multipleOf": 2}, {"enum": [1]}]}},
            },
        ),
        (Malformed, Refusal),
    ),
    "settings file": Target(
        lambda data: layer_of.__wrapped__(data, "user", "It"),
        (
            json.dumps(
                {
                    "models": {"default": "a", "profiles": {"a": {"model": "b"}}},
                    "agents": {"teams": {"c": ["d"]}},
                }
            ).encode(),
        ),
        (),
    ),
    "search query": Target(search_query, ('Café "a b" 배추를 「日本語」 c-d e',), (Refusal,)),
    "agent file": Target(read_agent_file, (json.dumps(AGENT_FILE, indent=1).encode(),)),
    "agent file's fields": Target(agent_file, (AGENT_FILE,)),
    "carried box": Target(carried_box, (sealed(CARRIED_JSON),), carrying.UNREADABLE),
    "carried value": Target(lambda text: carried_box(sealed(text)), (CARRIED_JSON,), carrying.UNREADABLE),
    "memory path": Target(memory.file_parts, ("~/memory/a/../한.md",), (Refusal,)),
    "reply splitter": Target(reply_parts, ("a b. " * 30 + "\n\n```py\n" + "c 🌱\n" * 60 + "```",), ()),
}
