import pytest

from support.backfills import Backfills


@pytest.fixture
def backfills(sluice):
    return Backfills(sluice)
