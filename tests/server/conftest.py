import pytest

from support.serving import HttpServer, StdioClient, create_sqlite


@pytest.fixture
def shop(sluice):
    return create_sqlite(sluice.cwd / "shop.sqlite")


@pytest.fixture
def mcp(sluice, shop):
    with StdioClient(sluice, "--db", shop) as client:
        yield client


@pytest.fixture
def server(sluice, shop):
    with HttpServer(sluice, "--db", shop) as running:
        yield running
