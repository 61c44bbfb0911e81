"""The default cost cap lets analytic queries on ten million rows pass, and stops a cross join."""
from pathlib import Path

import pytest

from support.duckdb import create_duckdb

TABLES, *QUERIES = (Path(__file__).parent / "tpch.sql").read_text().split("\n\n")


@pytest.fixture(scope="module")
def tpch(tmp_path_factory):
    return create_duckdb(tmp_path_factory.mktemp("tpch") / "tpch.duckdb", TABLES)


@pytest.mark.parametrize("sql", QUERIES, ids=range(len(QUERIES)))
def test_analytic_queries_are_well_under_the_default(sluice, tpch, sql):
    # A refusal gives the estimate without the wait for the rows.
    reason = sluice.json("query", "--db", tpch, "--max-cost", 1, sql, status=1)["reason"]
    estimate = int(reason.split("estimated ")[1].split()[0].replace(",", ""))
    assert 100_000 < estimate < 200_000_000


@pytest.mark.parametrize("sql, join", [
    ("SELECT count(*) FROM orders, lineitem", "lineitem"),
    ("SELECT * FROM orders JOIN customer ON 1 = 1 LIMIT 5", "customer"),
    ("SELECT count(*) FROM orders a JOIN orders b ON a.o_key < b.o_key", "orders b"),
    ("SELECT 1 FROM orders, lineitem, customer WHERE o_key = l_order", "customer"),
    ("SELECT count(*) FROM orders o JOIN customer c ON o.o_customer = o.o_customer", "customer"),
    ("WITH m AS (SELECT o_customer, year(o_date) FROM orders GROUP BY ALL) FROM m, m n", "m n"),
    ("PIVOT (FROM orders, lineitem) ON l_part + o_key USING count(*)", "lineitem"),
])
def test_a_cross_join_is_refused_before_it_runs(sluice, tpch, sql, join):
    refusal = sluice.json("query", "--db", tpch, sql, status=1)
    assert refusal["rule"] == "cost_cap"
    assert join in refusal["reason"]
