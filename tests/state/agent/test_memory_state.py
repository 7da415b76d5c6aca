import pytest

from seed_agents.protocol.errors import Malformed
from seed_agents.state.agent.memory_listing import Listing
from seed_agents.state.agent.memory_paths import download_path, linked_path, typed_path, typed_url
from tests.support.running_code import memory_of


@pytest.mark.parametrize("text", ["a/b c.md", " ~/Memory/a / b c.md\n", "/a//b c.md", ".\\a\\b c.md"])
def test_a_path_is_understood_as_people_type_it(text):
    assert typed_path(text) == "a/b c.md"


def test_a_link_keeps_a_names_spaces_and_backslashes():
    assert linked_path("~/memory/./a\\b/ c /") == "a\\b/ c "


@pytest.mark.parametrize(
    ("read", "text"),
    [(typed_path, text) for text in (" ", "notes/ ", "~/memory")]
    + [(typed_url, text) for text in ("", "ftp://a.test/b", "two words", "http://a.test:port")],
)
def test_what_names_no_file_or_page_is_refused(read, text):
    with pytest.raises(Malformed):
        read(text)


@pytest.mark.parametrize(
    ("url", "typed", "path"),
    [
        (" <a.test/plan%20%232%20(50%25).txt?v=1/2#top> ", "", "downloads/plan #2 (50%).txt"),
        ("HTTPS://a.test/회의록_봄.txt", "notes/", "notes/회의록_봄.txt"),
        ("http://a.test/..%2Fb", "", "downloads/..%2Fb"),
        ("http://a.test/", "", "downloads/a.test"),
        ("http://a.test/b", " mine.txt ", "mine.txt"),
    ],
)
def test_a_download_is_named_after_its_url(url, typed, path):
    assert download_path(typed_url(url), typed) == path


async def test_open_folders_are_read_when_the_whole_list_is_cut_short(server, client, agent_id):
    root = memory_of(server, agent_id)
    for folder, count in {"a": 20_000, "b/c": 1}.items():
        (root / folder).mkdir(parents=True)
        for number in range(count):
            (root / folder / str(number)).touch()
    listing = Listing(client, agent_id)
    await listing.update((1, 0), [], [])
    assert listing.index.tree().partial
    assert "b/c/0" not in listing.index.items
    await listing.update((1, 0), [], ["b", "b/c", "b/c/0", "gone"])
    assert "b/c/0" in listing.index.items
