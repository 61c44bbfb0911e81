import pytest

from support.repository import Repository


@pytest.fixture
def repo(sluice):
    return Repository(sluice)
