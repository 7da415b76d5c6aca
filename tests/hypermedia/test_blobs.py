"""Our bytes beside those of Seed's own package."""

from io import BytesIO

import pytest

from seed_agents.hypermedia import blobs, documents
from seed_agents.hypermedia.files import CHUNK_BYTES, file_blobs
from seed_agents.hypermedia.markdown import to_blocks
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.keys import KeyPair
from tests.support.sdk import run_sdk

KEY, OTHER = KeyPair(bytes([1] * 32)), KeyPair(bytes([2] * 32))


@pytest.mark.parametrize(
    ("size", "root"),
    [
        (0, "bafkreihdwdcefgh4dqkjv67uzcmw7ojee6xedzdetojuzjevtenxquvyku"),
        (262_144, "bafkreiekhhjkxu4ztk3tyng3er3ijhg56mb44oe3gwbgquhzu4afrg2ksa"),
        (45_613_057, "bafybeihqwzd3o6q6v3pmwhzjy22vokhr767burokmqemg63hptx2nqd7ym"),
    ],
)
def test_a_file_of_zeroes_has_the_id_that_ipfs_gives_it(size, root):
    assert str([blob.cid for blob in file_blobs(BytesIO(bytes(size)))][-1]) == root


def test_the_sdk_makes_the_same_blobs():
    ts, here, there = 1_790_000_000_000, HmId.at(OTHER.account_id, "/a"), HmId.at(KEY.account_id, "/b")
    genesis = blobs.home_genesis(KEY)
    _, first, _ = documents.new_document(KEY, HmId(KEY.account_id), {"name": "🌱"}, to_blocks("**Hi** 🌱"))
    ops = [{"type": "DeleteBlocks", "blocks": ["one"]}]
    content = bytes(n % 251 for n in range(2 * CHUNK_BYTES + 7))
    ours = [
        genesis,
        blobs.change(KEY, ops, genesis=genesis.cid, deps=[first.cid], depth=2, ts=ts),
        blobs.ref(KEY, here, genesis.cid, [first.cid], 7, capability=genesis.cid, ts=ts),
        blobs.ref(KEY, here, genesis.cid, [], 7, ts=ts),
        blobs.ref(KEY, here, genesis.cid, [], 7, redirect=there, ts=ts),
        blobs.profile(KEY, "Ada 🌱", avatar="ipfs://x", description="Grows pears", ts=ts),
    ]
    *theirs, file = run_sdk(
        """
        const [root, blobs] = await Promise.all([sdk(), sdk("blobs")]);
        Date.now = () => input.ts;
        const key = blobs.nobleKeyPairFromSeed(unhex(input.seed));
        const signer = { getPublicKey: async () => key.principal, sign: (data) => key.sign(data) };
        const genesis = await root.createGenesisChange(signer);
        const first = genesis.cid.constructor.parse(input.first);
        const history = { genesisCid: genesis.cid, deps: [first], depth: 2 };
        const unsigned = root.createChangeOps({ ops: input.ops, ...history });
        const content = Uint8Array.from({ length: input.size }, (_, n) => n % 251);
        const at = { space: input.other, path: "/a", genesis: String(genesis.cid), generation: 7 };
        const refs = await Promise.all([
          root.createVersionRef({ ...at, version: input.first, capability: at.genesis }, signer),
          root.createTombstoneRef(at, signer),
          root.createRedirectRef({ ...at, targetSpace: input.own, targetPath: "/b" }, signer),
        ]);
        const profile = { name: "Ada 🌱", avatar: "ipfs://x", description: "Grows pears" };
        return [
          hex(genesis.bytes),
          hex((await root.createChange(unsigned.unsignedBytes, signer)).bytes),
          ...refs.map((ref) => hex(ref.blobs[0].data)),
          hex((await blobs.createProfile(key, profile, input.ts)).data),
          String((await root.fileToIpfsBlobs(content)).cid),
        ];
        """,
        {"ts": ts, "seed": KEY.seed.hex(), "first": str(first.cid), "ops": ops, "size": len(content)}
        | {"own": KEY.account_id, "other": OTHER.account_id},
    )
    assert [blob.data.hex() for blob in ours] == theirs
    assert list(file_blobs(BytesIO(content)))[-1].cid == Cid.parse(file)
