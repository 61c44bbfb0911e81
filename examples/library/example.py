"""Checks, queries, asks and judges from Python.

    sluice seed demo.duckdb
    LD_LIBRARY_PATH=build/lib python3 examples/library/example.py demo.duckdb
"""
import sys

from libsluice import Sluice


def model(messages: list[dict[str, str]]) -> str:
    """Stands in for a call to a real model, which would be sent `messages`."""
    return "SELECT status, count(*) AS orders FROM orders GROUP BY status ORDER BY status"


with Sluice(sys.argv[1], policy="guard: {tables: [orders]}") as sluice:
    print("check:", sluice.check("SELECT * FROM salaries", "postgres")["rule"])
    print("query:", sluice.query("SELECT min(id) FROM orders")["rows"])
    print("ask:", sluice.ask("How many orders are there in each status?", model)["rows"])
    print("judge:", sluice.judge("Bash", {"command": "psql -c 'DELETE FROM orders'"})["rule"])
