import pytest

from seed_agents.server.settings import ServerSettings


@pytest.mark.parametrize("word", ["", " ", "none", " Off"])
def test_what_turns_code_off_on_seeds_server_does_so_here(monkeypatch, word):
    assert ServerSettings().exec_backend == "auto"
    monkeypatch.setenv("SEED_AGENTS_EXEC_BACKEND", word)
    assert ServerSettings().exec_backend == "off"
