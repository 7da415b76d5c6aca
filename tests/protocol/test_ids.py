import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.ids import BlockRef, HmId, clean_account_id, clean_hm_url
from seed_agents.protocol.keys import KeyPair

ID = KeyPair(bytes(32)).account_id
SITE = KeyPair(bytes([1] * 32)).account_id


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "\ufeff {}\r\n",
        '"{}",',
        "@{}",
        "<hm://{}>",
        "HM://{}/:profile",
        "https://seed.example/hm/{}?v=bafy#block",
        "https://seed.example/hm/profile/{}",
        "seed.example/hm/{}/",
        f"https://seed.example/hm/{SITE}/:profile/{{}}",
        "https://seed.example/%3Aprofile/{}",
    ],
)
def test_an_account_is_found_in_what_people_paste(form):
    assert clean_account_id(form.format(ID)) == ID


@pytest.mark.parametrize(
    "form",
    [
        "hm://{}/notes/café",
        " hm://{}/notes/caf%C3%A9/?v=bafy&l#block[0:4]\n",
        "https://seed.example/hm/{}/notes/café/:comments",
        "seed.example/hm/{}/notes//café",
        "{}/notes/café",
    ],
)
def test_a_document_is_found_in_what_people_paste(form):
    assert clean_hm_url(form.format(ID)) == f"hm://{ID}/notes/café"


@pytest.mark.parametrize("clean", [clean_account_id, clean_hm_url])
@pytest.mark.parametrize("pasted", ["", ID[:-1], ID.lower(), "https://seed.example/notes", f"{ID} {ID}"])
def test_anything_else_is_refused_with_what_is_expected(clean, pasted):
    with pytest.raises(Malformed, match="z6Mk"):
        clean(pasted)


def test_a_document_does_not_stand_for_the_account_whose_space_it_is_in():
    with pytest.raises(Malformed, match="does not name one person"):
        clean_account_id(f"hm://{SITE}/people/notes")


steps = st.text(st.characters(exclude_characters="/:", codec="utf-8"), min_size=1, max_size=6)
blocks = st.builds(BlockRef, st.just("aB_-9xYz"), st.booleans()) | st.just(BlockRef("a", span=(0, 12)))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(steps, max_size=3), st.sampled_from([None, "bafya.bafyb"]), st.booleans(), st.none() | blocks)
def test_an_address_is_read_as_it_was_printed(path, version, latest, block):
    for view in (None, "directory"):
        address = HmId(ID, tuple(path), version, latest and bool(version), block, view)
        assert HmId.parse(str(address)) == HmId.parse(address.on_site("https://seed.example/")) == address


@pytest.mark.parametrize("page", ["agents", "download", "connect/x", f"agents/{ID}", "seed.example/a"])
def test_a_site_s_other_pages_are_not_addresses(page):
    assert HmId.find(f"https://seed.example/hm/{page}") is None
