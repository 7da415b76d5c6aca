import pytest

from tests.support.chat_page import ChatPage


@pytest.fixture
def chat(page, account, session_id, agent_id):
    """A new session's page, not yet opened."""
    return ChatPage(page, account, session_id, agent_id)
