"""The settings file, as people save it and as the server changes it."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.errors import Refusal
from seed_agents.server.teams.files import SettingsFile, section
from seed_agents.server.teams.layers import layer_of

quick = settings(derandomize=True, deadline=None, max_examples=30)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
UNKNOWN = st.dictionaries(st.text(max_size=5).map("x".__add__), VALUES, max_size=3)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return SettingsFile("project", tmp_path_factory.mktemp("settings") / "settings.json", "settings.json")


@quick
@given(
    UNKNOWN,
    UNKNOWN,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([None, 4, "\t"]),
)
def test_a_write_keeps_unknown_keys_however_the_file_was_saved(file, outer, inner, encoding, newline, indent):
    written = outer | {"agents": inner | {"teams": {" Docs ": ["Executor ", ""]}}}
    text = json.dumps(written, indent=indent, ensure_ascii=False).replace("\n", newline)
    file.path.write_bytes(text.encode(encoding))
    assert file.read().teams == {"docs": ["executor"]}
    with file.editing() as current:
        section(current, "agents")["activeTeam"] = "docs"
    written["agents"]["activeTeam"] = "docs"
    assert json.loads(file.path.read_bytes()) == written


@quick
@given(
    st.binary(max_size=30)
    | st.builds(lambda value: json.dumps({"agents": {"teams": value}}).encode(), VALUES)
)
def test_any_file_is_read_or_named_with_a_line_and_left_alone(file, data):
    file.path.write_bytes(data)
    if problem := file.read().problem:
        assert problem.startswith("settings.json, line ")
        with pytest.raises(Refusal), file.editing() as current:
            current["new"] = 1
        assert file.path.read_bytes() == data


@pytest.mark.parametrize(
    "data", [b"", b"\xef\xbb\xbf", b" \r\n", b'{"agents": null, "models": {"default": null}}']
)
def test_an_empty_file_says_nothing(data):
    layer = layer_of(data, "project", "f")
    assert (layer.problem, layer.teams, layer.default) == (None, {}, None)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{\r\n"a": 1,\r\n}', "line 2: remove the comma"),
        (b'{"x": [{"a": 1}, {"a": 1}],\n"a": 1,\n"a": 2}', "line 3: the field “a” is there twice"),
        (
            b'{"docs": 1,\n"agents": {"teams": {\n"docs": "executor"}}}',
            "line 3: agents.teams.docs must be a list",
        ),
        (
            b'{"models": {"profiles": {\n"m": {"model": "x"}}}}',
            "line 2: models.profiles.m.provider is missing",
        ),
        (b'{\n"a": "caf\xe9"}', "line 2: it is not UTF-8"),
        (b'{\n"a": NaN}', "line 2: NaN is not a number"),
        (b"[]", "line 1: must be a JSON object"),
    ],
)
def test_a_broken_file_names_the_line_and_the_cause(data, message):
    assert layer_of(data, "project", "f").problem.startswith(f"f, {message}")


def test_writers_in_two_processes_lose_nothing_and_keep_a_link(tmp_path):
    (tmp_path / "real.json").touch()
    (link := tmp_path / "settings.json").symlink_to(tmp_path / "real.json")
    count = (
        "import sys, pathlib; from seed_agents.server.teams.files import SettingsFile\n"
        "for _ in range(30):\n"
        "    with SettingsFile('project', pathlib.Path(sys.argv[1]), 'f').editing() as s:\n"
        "        s['n'] = s.get('n', 0) + 1"
    )
    writers = [subprocess.Popen([sys.executable, "-c", count, link]) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert link.is_symlink()
    assert json.loads(link.read_text()) == {"n": 60}
