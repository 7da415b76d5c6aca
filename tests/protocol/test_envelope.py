from hashlib import sha256

import pytest

from seed_agents.protocol import cbor
from seed_agents.protocol.actions import ListAgents, SignalRun
from seed_agents.protocol.capability import issue_capability, read_capability
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.envelope import Signer, open_envelope, seal
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.signing import has_valid_signature, now_ms, sign_map
from tests.support.sdk import run_sdk

ACCOUNT = KeyPair(b"\x01" * 32)
DELEGATE = KeyPair(b"\x02" * 32)
TS = 1790000000000
LIST_AGENTS = ListAgents().to_wire()


def test_envelope_matches_the_published_vector():
    signed = cbor.decode(seal(LIST_AGENTS, Signer(ACCOUNT), ts=TS))
    assert ACCOUNT.account_id == "z6Mkon3Necd6NkkyfoGoHxid2znGc59LU3K7mubaRcFbLfLX"
    assert sha256(cbor.encode({**signed, "sig": bytes(64)})).hexdigest() == (
        "ec6451a433f3d23351a192fdd555ae0dc9414e2e7d2bb3257a94892b17bdff2d"
    )
    assert signed["sig"].hex() == (
        "80719e0aea6f2140a6df2985f46e9c2ff8e5283ddb25bce8aa37b6b4bc6d5565"
        "59be4eef9294b5d146a5e7aa0c8166b2d8c4d2e4a4d4146b0dbf802a6aad9a0a"
    )


def test_capability_matches_the_published_vector():
    blob = issue_capability(ACCOUNT, DELEGATE.principal, ts=TS)
    assert str(Cid.of_blob(blob)) == "bafyreialtx23m4jpewhwp3cqfxmp5a7uh7uwwxp5k376rp3llkt42dhx3u"


def test_the_sdk_makes_the_same_delegated_envelope():
    action = SignalRun(run_id="r", signal="go", payload={"whole": 2.0, "½": 0.5, "zz": [None]}).to_wire()
    ts = now_ms()
    theirs = run_sdk(
        """
        const b = await sdk("blobs");
        const [account, delegate] = [1, 2].map((n) => b.nobleKeyPairFromSeed(new Uint8Array(32).fill(n)));
        const label = "Laptop";
        const cap = await b.createCapability(account, delegate.principal, "AGENT", input.ts, {label});
        const signed = await b.sign(delegate, {
          type: "AgentsAction", signer: delegate.principal, account: account.principal, protocol: 2,
          capability: cap.cid.toString(), capabilityBlob: cap.data, sig: new Uint8Array(64),
          action: {...input.action, ts: input.ts},
        });
        return hex(b.encode(signed).data);
        """,
        {"action": action, "ts": ts},
    )
    capability = issue_capability(ACCOUNT, DELEGATE.principal, label="Laptop", ts=ts)
    assert seal(action, Signer(DELEGATE, capability), ts=ts).hex() == theirs

    opened = open_envelope(bytes.fromhex(theirs))
    assert (opened.account_id, opened.signer_id) == (ACCOUNT.account_id, DELEGATE.account_id)
    assert (opened.action, opened.capability_blob) == (action, capability)


def test_an_envelope_that_declares_no_protocol_is_version_one():
    assert open_envelope(seal(LIST_AGENTS, Signer(ACCOUNT), protocol=None)).protocol == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sig": bytes(64)}, "Invalid signature"),
        ({"sig": b"short"}, "Invalid signature"),
        ({"signer": DELEGATE.principal}, "Invalid signature"),
        ({"account": DELEGATE.principal}, "Invalid signature"),
        ({"type": "Other"}, "not a signed agents envelope"),
        ({"account": ACCOUNT.account_id}, "not a signed agents envelope"),
        ({"action": {"_": "ListAgents"}}, "not a signed agents envelope"),
    ],
)
def test_a_changed_envelope_is_refused(change, message):
    signed = cbor.decode(seal(LIST_AGENTS, Signer(ACCOUNT)))
    with pytest.raises(Refusal, match=message) as refused:
        open_envelope(cbor.encode(signed | change))
    assert refused.value.status == 401


@pytest.mark.parametrize(("minutes", "message"), [(-6, "behind"), (6, "ahead of")])
def test_a_timestamp_outside_the_window_is_refused(minutes, message):
    with pytest.raises(Refusal, match=f"{message} the server's clock"):
        open_envelope(seal(LIST_AGENTS, Signer(ACCOUNT), ts=now_ms() + minutes * 60_000))


def test_a_capability_must_match_its_cid():
    signer = Signer.delegated(ACCOUNT)
    signer.envelope_fields["capability"] = str(Cid.of_blob(b"another"))
    with pytest.raises(Refusal, match="CID does not match"):
        open_envelope(seal(LIST_AGENTS, signer))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"path": "/notes"}, "limited to a path"),
        ({"role": "READER"}, "role"),
        ({"delegate": ACCOUNT.principal}, "another key"),
        ({"type": "Profile"}, "not a capability"),
    ],
)
def test_a_capability_must_grant_the_whole_account(change, message):
    fields = {"type": "Capability", "delegate": DELEGATE.principal, "role": "WRITER", "ts": TS}
    assert read_capability(sign_map(fields, ACCOUNT)).account_id == ACCOUNT.account_id
    with pytest.raises(Malformed, match=message):
        read_capability(sign_map(fields | change, ACCOUNT))


@pytest.mark.parametrize("name", ["id", "sif", "sih", "action"])
def test_a_field_that_looks_like_the_blank_signature_is_left_alone(name):
    fields = {name: {"sig": bytes(64)}}
    signed = cbor.decode(sign_map(fields, ACCOUNT))
    assert has_valid_signature(signed) and signed[name] == fields[name]


def test_a_capability_cannot_be_moved_to_another_key():
    blob = issue_capability(ACCOUNT, DELEGATE.principal)
    other = KeyPair.generate()
    with pytest.raises(Malformed, match="different key"):
        Signer(other, blob)
    with pytest.raises(Malformed, match="signature is invalid"):
        read_capability(cbor.encode(cbor.decode(blob) | {"delegate": other.principal}))
