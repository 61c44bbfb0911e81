"""The default cost cap lets analytic queries on ten million rows pass, and stops a cross join."""
from pathlib import Path

import pytest

from support.duckdb import create_duckdb

TABLES, *QUERIES = (Path(__file__).parent / "tpch.sql").read_text().split("\n\n")
CALENDAR = "CREATE TABLE calendar AS SELECT DATE '1992-01-01' + range::INT AS day FROM range(3650);"


@pytest.fixture(scope="module")
def tpch(tmp_path_factory):
    return create_duckdb(tmp_path_factory.mktemp("tpch") / "tpch.duckdb", f"{TABLES}\n{CALENDAR}")


def estimate(sluice, database, sql):
    """A refusal gives it without the wait for the rows."""
    reason = sluice.json("query", "--db", database, "--max-cost", 1, sql, status=1)["reason"]
    return int(reason.split("estimated ")[1].split()[0].replace(",", ""))


@pytest.mark.parametrize("sql", QUERIES, ids=range(len(QUERIES)))
def test_analytic_queries_are_well_under_the_default(sluice, tpch, sql):
    assert 100_000 < estimate(sluice, tpch, sql) < 200_000_000


@pytest.mark.parametrize("join", [
    "JOIN calendar ON l_shipped BETWEEN day AND day + 6",
    "JOIN (FROM calendar LIMIT 365) ON l_shipped >= day AND l_shipped < day + 1",
    "JOIN region ON l_quantity BETWEEN 10 * r_key AND 10 * r_key + 9",
    "JOIN region ON l_quantity < r_key",
    "ASOF JOIN orders ON l_shipped >= o_date",
])
def test_a_range_join_that_looks_values_up_is_under_the_default(sluice, tpch, join):
    assert estimate(sluice, tpch, f"SELECT count(*) FROM lineitem {join}") < 300_000_000


@pytest.mark.parametrize("sql, join", [
    ("SELECT count(*) FROM orders, lineitem", "lineitem"),
    ("SELECT * FROM orders JOIN customer ON 1 = 1 LIMIT 5", "customer"),
    ("SELECT count(*) FROM orders a JOIN orders b ON a.o_key < b.o_key", "orders b"),
    ("FROM orders JOIN customer ON o_customer BETWEEN c_nation AND c_key", "customer"),
    ("FROM lineitem LEFT JOIN orders ON l_shipped >= o_date AND l_order < o_key", "orders"),
    ("SELECT 1 FROM orders, lineitem, customer WHERE o_key = l_order", "customer"),
    ("SELECT count(*) FROM orders o JOIN customer c ON o.o_customer = o.o_customer", "customer"),
    ("WITH m AS (SELECT o_customer, year(o_date) FROM orders GROUP BY ALL) FROM m, m n", "m n"),
    ("PIVOT (FROM orders, lineitem) ON l_part + o_key USING count(*)", "lineitem"),
])
def test_a_cross_join_is_refused_before_it_runs(sluice, tpch, sql, join):
    refusal = sluice.json("query", "--db", tpch, sql, status=1)
    assert refusal["rule"] == "cost_cap"
    assert join in refusal["reason"]
