from io import BytesIO

import pytest

from seed_agents.hypermedia import blobs, documents
from seed_agents.hypermedia.files import publish_file
from seed_agents.hypermedia.markdown import to_blocks, to_markdown
from seed_agents.hypermedia.site import Site
from seed_agents.net import ANYWHERE
from seed_agents.protocol.errors import Refusal, Unreachable
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.keys import KeyPair
from tests.support.sdk import run_sdk
from tests.support.seed_site.store import Rejected

TEXT = "# Beds\n\nSow **early** 🌱 and [often](https://example.com).\n\n- Peas\n- Beans"


@pytest.fixture
async def api(seed_site):
    async with seed_site.client() as client:
        yield client


@pytest.fixture
def key():
    return KeyPair.generate()


async def test_what_is_published_is_read_back(api, key):
    address = HmId.at(key.account_id, "/plans/spring")
    home = documents.new_document(key, HmId(key.account_id), {"name": "Gardener"}, [])
    await api.publish([blobs.profile(key, "Gardener"), *home])
    await api.publish(documents.new_document(key, address, {"name": "Spring"}, to_blocks(TEXT)))
    first = await api.document(address)
    await api.publish(await documents.next_version(api, key, first, metadata={"season": {"number": 2}}))

    found = await api.document(address)
    assert (found.metadata, to_markdown(found.content)) == ({"name": "Spring", "season": {"number": 2}}, TEXT)
    assert (
        await api.document(HmId.at(key.account_id, address.path, first.version))
    ).metadata == first.metadata
    assert (await api.account(key.account_id)).name == "Gardener"
    assert await api.account(KeyPair.generate().account_id) is None
    assert [each.hm for each in await api.directory(HmId.at(key.account_id, "/plans"))] == [address]


async def test_a_mention_in_a_reply_is_in_the_feed_twice(api, seed_site, key):
    page, mentioned = seed_site.publish_document(key, "/notes", "Hello", name="Notes"), KeyPair.generate()
    first = seed_site.publish_comment(key, page, "First")
    blob = blobs.comment(key, first.target, to_blocks(f"Hi <hm://{mentioned.account_id}>"), reply_to=first)
    await api.publish([blob])

    reply = await api.comment(blobs.comment_address(blob))
    assert (reply.reply_parent, reply.thread_root) == (first.id, first.id)
    assert {each.id for each in (await api.comments(page)).comments} == {first.id, reply.id}
    feed = await api.events(authors=[key.account_id], order="observed", page_size=2)
    assert [each.feed_event_id for each in feed.events] == [
        f"mention-{blob.cid}--hm://{mentioned.account_id}",
        f"blob-{blob.cid}",
    ]
    rest = await api.events(authors=[key.account_id], order="observed", page_token=feed.next_page_token)
    assert [each.type for each in rest.events] == ["comment", "doc-update"]


async def test_a_large_file_goes_in_batches_and_opens_once_linked(api, seed_site, key):
    content, before = b"".join(bytes([n]) * 250_000 for n in range(30)), len(seed_site.batches)
    cid = await publish_file(api, BytesIO(content))
    assert len(seed_site.batches) - before == 3
    with pytest.raises(Refusal, match="only once a public document"):
        async with api.file(str(cid)):
            pass
    seed_site.publish_account("Gardener", key, avatar=f"ipfs://{cid}")
    async with api.file(str(cid)) as response:
        assert await response.aread() == content


async def test_text_that_looks_like_json_stays_text(api, seed_site, key):
    seed_site.publish_document(key, "/year", name="2031")
    assert [hit.title for hit in (await api.search("2031", accountUid=key.account_id)).entities] == ["2031"]


async def test_a_site_that_is_down_or_is_no_seed_site_is_named(api, seed_site, site, key):
    with seed_site.off(), pytest.raises(Unreachable, match=f"{seed_site.url} cannot be reached"):
        await api.account(key.account_id)
    async with Site(site.url, ANYWHERE) as other:
        with pytest.raises(Unreachable, match="did not answer as a Seed site"):
            await other.account(key.account_id)


async def test_health_names_the_site(client, seed_site):
    health = await client.health()
    assert (health.hm_server_url, health.ipfs_server_url) == (seed_site.url, seed_site.url)


def test_the_stand_in_refuses_a_blob_that_the_sdk_cannot_verify(seed_site, key):
    with pytest.raises(Rejected, match="signature"):
        seed_site.publish(blobs.Blob.of(blobs.profile(key, "Mine").data.replace(b"Mine", b"Mint")))


def test_the_sdk_accepts_the_stand_in_s_replies(seed_site, key):
    """Its client parses each reply with the schema of its key."""
    seed_site.publish_account("Gardener", key)
    table = "\n\n| a | b |\n|---|---|\n| 1 | 2 |"
    page = seed_site.publish_document(key, "/kept", TEXT + table, name="Kept")
    comment = seed_site.publish_comment(key, page, f"See <{page}>")
    seed_site.allow(key, KeyPair.generate())
    seed_site.remove_document(key, f"hm://{key.account_id}/moved", redirect=page)
    seed_site.remove_document(key, f"hm://{key.account_id}/gone")
    replies = run_sdk(
        """
        const { createSeedClient, unpackHmId } = await sdk();
        const { request } = createSeedClient(input.url);
        const at = (path) => unpackHmId(`hm://${input.account}${path}`);
        const resources = [at("/kept"), at("/moved"), at("/gone"), at("/never"), unpackHmId(input.comment)];
        const include = { space: input.account, path: "", mode: "Children" };
        return [
          await Promise.all(resources.map(async (id) => (await request("Resource", id)).type)),
          (await request("Account", input.account)).metadata.name,
          (await request("ListComments", { targetId: at("/kept") })).comments.length,
          (await request("ListChanges", { targetId: at("/kept") })).changes.length,
          (await request("ListCapabilities", { targetId: at("/kept") })).capabilities.length,
          (await request("Search", { query: "kept", accountUid: input.account })).entities.length,
          (await request("Query", { includes: [include] })).results.length,
          (await request("ListEvents", { filterAuthors: [input.account] })).events.length,
          (await request("GetDomain", { domain: "seed.example" })).registeredAccountUid,
        ];
        """,
        {"url": seed_site.url, "account": key.account_id, "comment": str(comment.hm)},
    )
    kinds = ["document", "redirect", "tombstone", "not-found", "comment"]
    assert replies == [kinds, "Gardener", 1, 1, 1, 1, 1, 4, None]
