"""Functions, operators, casts and domains that a user defined never run in a guarded read."""
import subprocess
from pathlib import Path

import pytest

from support import engines
from support.duckdb import DuckError
from support.program import read_cases

HERE = Path(__file__).parent
CASES = read_cases(HERE / "user_code.jsonl")


@pytest.fixture(scope="module", params=["postgres", "mysql", "duckdb"])
def rigged(request, tmp_path_factory):
    script = engines.SHOP + (HERE / f"user_code_{request.param}.sql").read_text()
    if request.param == "duckdb":
        return engines.DuckDB(tmp_path_factory.mktemp("rigged"), script)
    if request.param == "postgres":
        return engines.Postgres(request.getfixturevalue("postgres"), "user_code", script)
    return engines.MariaDB(request.getfixturevalue("mariadb"), "user_code", script)


def cases_for(engine, expect):
    return [case["sql"] for case in CASES
            if (case["dialect"], case["expect"]) == (engine.dialect, expect)]


def test_each_route_runs_user_code_without_the_guard(rigged):
    for sql in cases_for(rigged, "deny"):
        with pytest.raises((RuntimeError, DuckError), match="user code ran"):
            rigged.sql(sql)


def test_each_route_is_refused_and_its_neighbours_run(rigged, probe, tmp_path):
    (tmp_path / "sluice.yaml").write_text("guard: {functions: [admitted, public.admitted]}")
    with probe(rigged.db, *engines.ALLOWED) as session:
        denied = {sql: session.ask(query=sql) for sql in cases_for(rigged, "deny")}
        allowed = {sql: session.ask(query=sql) for sql in cases_for(rigged, "allow")}
        assert set(session.ask(schema="")) == set(engines.ALLOWED)
    assert {sql: reply for sql, reply in denied.items()
            if reply.get("rule") != "unsafe_function"} == {}
    assert {sql: reply for sql, reply in allowed.items() if "error" in reply} == {}


@engines.on("postgres", "mysql")
def test_a_function_defined_during_a_session_is_seen(engine, probe):
    with probe(engine.db) as session:
        assert [session.rows("SELECT sign(-2)") for _ in range(4)] == [[["-1"]]] * 4
        engine.sql("CREATE FUNCTION sign(n int) RETURNS int RETURN 1")
        assert session.ask(query="SELECT sign(-2)")["rule"] == "unsafe_function"
    engine.sql("DROP FUNCTION " + ("public.sign" if engine.name == "postgres" else "sign"))


@engines.on("postgres")
def test_the_row_type_of_a_forbidden_table_shows_no_columns(engine, probe):
    with probe(engine.db, *engines.ALLOWED) as session:
        assert session.ask(query="SELECT (NULL::salaries).*")["rule"] == "table_not_allowed"


@engines.on("postgres")
def test_an_extension_may_not_change_a_setting(engine, probe):
    url = engine.server.create("trigrams", "CREATE EXTENSION pg_trgm")
    with probe(url) as session:
        assert session.rows("SELECT show_limit()") == [["0.3"]]
        assert session.ask(query="SELECT set_limit(0.9)")["rule"] == "unsafe_function"


@engines.on("mysql")
def test_a_loadable_function_is_refused(engine, probe):
    source = "char outside_init(void) { return 0; } long long outside(void) { return 7; }"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", engine.server.folder / "outside.so"],
                   input=source, text=True, check=True)
    engine.sql("CREATE FUNCTION outside RETURNS integer SONAME 'outside.so'")
    assert engine.sql("SELECT outside(1)") == "7"
    with probe(engine.db) as session:
        for sql in ("SELECT outside(1)", "SELECT `OUTSIDE` ()"):
            assert session.ask(query=sql)["rule"] == "unsafe_function"


@engines.on("trino")
def test_a_qualified_function_is_refused_on_trino(engine, probe):
    with probe(engine.db) as session:
        assert session.ask(query="SELECT memory.default.peek()")["rule"] == "unsafe_function"
