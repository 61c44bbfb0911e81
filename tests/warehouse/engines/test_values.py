"""Every common type comes back exact, and as the engine's own client prints it."""
import functools
import json
import subprocess
from pathlib import Path

from support.engines import EVERY_ENGINE, on
from support.program import read_cases

CASES = read_cases(Path(__file__).parent / "values.jsonl")

# Keeps every digit, and keeps a number apart from a string.
exactly = functools.partial(json.loads, parse_float=lambda text: ("number", text),
                            parse_int=lambda text: ("number", text))


def query_for(engine):
    cases = [case for case in CASES if case["dialect"] == engine.dialect]
    return cases, "SELECT " + ", ".join(case["sql"] for case in cases)


@on(*EVERY_ENGINE)
def test_values_are_exact(engine, sluice):
    cases, sql = query_for(engine)
    result = exactly(sluice.run("query", "--db", engine.db, "--format=json", sql).stdout)
    assert ([(column["type"], value) for column, value in zip(result["columns"], *result["rows"])]
            == [(case["type"], exactly(case["json"])) for case in cases])


@on("sqlite", "postgres", "mysql")
def test_values_are_what_the_client_prints(engine, probe):
    cases, sql = query_for(engine)
    if engine.name == "mysql":
        printed = subprocess.run([*engine.server.client(), "--binary-as-hex", "-e", sql],
                                 capture_output=True, encoding="utf-8").stdout.rstrip("\n")
    else:
        printed = engine.sql(sql)
    with probe(engine.db) as session:
        ours, = session.rows(sql)
    assert [case.get("client", text) for case, text in zip(cases, ours)] == printed.split("\t")


@on("mysql")
def test_stored_types_of_mysql(engine, probe):
    engine.sql("""CREATE SCHEMA kinds;
        CREATE TABLE kinds.t (b bit(9), z int(5) zerofill, e enum('x'), y year, t text, l blob);
        INSERT INTO kinds.t VALUES (257, 42, 'x', 2024, 'é', 'A')""")
    with probe(engine.db) as session:
        assert session.rows("SELECT * FROM kinds.t") == [["0x0101", "42", "x", "2024", "é", "0x41"]]
