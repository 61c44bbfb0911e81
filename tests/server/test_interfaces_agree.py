"""MCP, HTTP and the library give the command line's verdicts and rows for the same cases."""
import json
from decimal import Decimal

import pytest

from support.duckdb import create_duckdb
from support.library import LIBRARY, bindings
from support.program import ROOT, read_cases
from support.serving import HttpServer, StdioClient, create_sqlite

CASES = ROOT / "tests/cases"
POLICY = "guard: {tables: [customers, orders, order_items, products], max_rows: 3}"
VALUES = ["SELECT 9007199254740993, CAST(0.1 AS DECIMAL(30, 20)), 1e308, NULL, '<b>\"\\é\t'",
          "SELECT id, id FROM orders ORDER BY 1 DESC", "SELECT no_such_column FROM orders", ""]
FAILED = "failed"


def exactly(text):
    return json.loads(text, parse_float=Decimal)


def by_command_line(sluice, database, sql):
    done = sluice.run("query", "--db", database, "--format", "json", "--", sql, status=None)
    return FAILED if done.returncode == 2 else exactly(done.stdout)


def by_library(library, sql):
    try:
        return library.query(sql)
    except bindings.SluiceError:
        return FAILED


def without_extras(reply):
    extras = ("notice", "exact_values")
    return FAILED if "error" in reply else {k: v for k, v in reply.items() if k not in extras}


@pytest.mark.parametrize("dialect, create, count", [("sqlite", create_sqlite, 100),
                                                    ("duckdb", create_duckdb, 20)])
def test_queries(sluice, dialect, create, count):
    database = create(sluice.cwd / f"shop.{dialect}", (CASES / "schema.sql").read_text())
    sluice.write("sluice.yaml", POLICY)
    cases = [case["sql"] for case in read_cases(CASES / "read.jsonl")
             if case["dialect"] == dialect and "\0" not in case["sql"]]
    kinds = set()
    with (StdioClient(sluice, "--db", database) as stdio,
          HttpServer(sluice, "--db", database) as http,
          bindings.Sluice(str(database), POLICY, str(LIBRARY)) as library):
        for sql in VALUES + cases[:count]:
            expected = by_command_line(sluice, database, sql)
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call",
                    "params": {"name": "query", "arguments": {"sql": sql}}}
            stdio.write(json.dumps(call).encode())
            for reply in [stdio.read(parse_float=Decimal), exactly(http.fetch("/mcp", call).text)]:
                assert without_extras(reply["result"]["structuredContent"]) == expected, sql
            reply = exactly(http.fetch("/api/query", {"sql": sql}).text)
            assert without_extras(reply) == expected, sql
            assert by_library(library, sql) == expected, sql
            kinds.add(expected if expected == FAILED else expected.get("truncated", "refused"))
    assert kinds == {FAILED, "refused", True, False}


def test_checks(sluice):
    sluice.write("sluice.yaml", POLICY)
    cases = read_cases(CASES / "read.jsonl")
    verdicts = sluice.run("check", "--jsonl", CASES / "read.jsonl", status=None).stdout.splitlines()
    with bindings.Sluice(None, POLICY, str(LIBRARY)) as library:
        for case, verdict in zip(cases, verdicts, strict=True):
            if "\0" not in case["sql"]:
                assert library.check(case["sql"], case["dialect"]) == json.loads(verdict)


@pytest.mark.parametrize("command", [
    "ls", "psql -c 'DELETE FROM t'", "psql -d prod -c 'INSERT INTO t SELECT 1'", "dropdb shop"])
def test_tool_calls(sluice, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(sluice.cwd)}
    done = sluice.run("hook", "--host", "json", stdin=json.dumps(call), status=None)
    hook = json.loads(done.stdout)
    with bindings.Sluice(library=str(LIBRARY)) as library:
        judged = library.judge("Bash", call["tool_input"], call["cwd"])
    assert (judged["decision"], judged["rule"]) == (hook["decision"], hook["rule"])
