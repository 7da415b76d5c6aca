import pytest

from tests.support.scripts import ScriptRun


@pytest.fixture
def start(client, model, session_id):
    """Has the model delegate a script with this body."""
    return lambda body, **fields: ScriptRun(client, session_id).start(model, body, **fields)
