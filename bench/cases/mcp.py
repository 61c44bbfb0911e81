"""`sluice mcp` beside DBHub, on the same SQLite and PostgreSQL databases."""
from pathlib import Path
from typing import Iterator

from mcp_latency import Figures, measure_server
from measure import PEERS, ROOT, SLUICE, Row
from orders import MANY_ROWS, ONE_ROW, ORDERS
from support.servers import postgres_server
from support.serving import create_sqlite

DBHUB = ROOT / "bench/node_modules/@bytebase/dbhub/dist/index.js"


def compare_on(engine: str, database: str, dsn: str) -> Iterator[Row]:
    def both(sql: str, calls: int, starts: int) -> tuple[Figures, Figures]:
        return (measure_server([SLUICE, "mcp", "--db", database], "query", sql, calls, starts),
                measure_server([PEERS / "node", DBHUB, "--dsn", dsn], "execute_sql", sql, calls,
                               starts))

    ours, theirs = both(ONE_ROW, 2000, 5)
    yield Row(f"{engine}: start to first result", "MCP", ours.first_result_ms, "DBHub",
              theirs.first_result_ms, target=1 / 20)
    yield Row(f"{engine}: peak memory", "MCP", ours.peak_mib, "DBHub", theirs.peak_mib,
              target=1 / 10, unit="MiB")
    yield Row(f"{engine}: one row", "MCP", ours.call_ms, "DBHub", theirs.call_ms, ours.peak_mib, 1)
    ours, theirs = both(MANY_ROWS, 300, 1)
    yield Row(f"{engine}: 1,000 rows", "MCP", ours.call_ms, "DBHub", theirs.call_ms, ours.peak_mib,
              1 / 2)


def rows(folder: Path) -> Iterator[Row]:
    file = create_sqlite(folder / "shop.sqlite", ORDERS)
    yield from compare_on("SQLite", str(file), f"sqlite://{file}")
    with postgres_server() as server:
        server.create("shop", ORDERS)
        url = server.tcp_url("shop") + "?sslmode=disable"
        yield from compare_on("PostgreSQL", url, url)
