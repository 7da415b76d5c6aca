import pytest

from tests.support.run_page import frozen_card, pinned_card


@pytest.fixture
def pinned(page):
    return pinned_card(page)


@pytest.fixture
def frozen(page):
    return frozen_card(page)
