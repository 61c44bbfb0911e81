import pytest

from support.wired import make_repository


@pytest.fixture
def repo(sluice):
    """The program, in an empty git repository, on a machine with no agent host."""
    return make_repository(sluice)
