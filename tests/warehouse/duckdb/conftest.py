import pytest

from support.duckdb import create_duckdb
from support.program import ROOT


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """The tables of the guard's cases, in a file that no test changes."""
    return create_duckdb(tmp_path_factory.mktemp("duckdb") / "shop.duckdb",
                         (ROOT / "tests/cases/schema.sql").read_text("utf-8"))
