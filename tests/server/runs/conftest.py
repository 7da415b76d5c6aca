import pytest

from tests.support.model_server import scripted_model


@pytest.fixture
def model():
    """However a test ends its turns, the provider must have accepted every history that it was sent."""
    yield (scripted := scripted_model())
    assert scripted.objections == []
