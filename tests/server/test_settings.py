import pytest

from seed_agents.cli.checks import LaunchError, load_settings
from seed_agents.server.settings import ServerSettings


@pytest.mark.parametrize("word", ["", " ", "none", " Off"])
def test_what_turns_code_off_on_seeds_server_does_so_here(monkeypatch, word):
    assert ServerSettings().exec_backend == "auto"
    monkeypatch.setenv("SEED_AGENTS_EXEC_BACKEND", word)
    assert ServerSettings().exec_backend == "off"


def test_a_project_folder_that_is_not_there_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("SEED_AGENTS_PROJECT_FOLDERS", str(tmp_path / "gone"))
    with pytest.raises(
        LaunchError, match=r"^SEED_AGENTS_PROJECT_FOLDERS names .*gone, which is not a folder"
    ):
        load_settings(ServerSettings)
