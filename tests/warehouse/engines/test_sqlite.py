"""What is particular to a SQLite file."""
import sqlite3
from contextlib import closing

import pytest

from support.engines import SQLite


@pytest.fixture
def make(tmp_path_factory):
    return lambda script: SQLite(tmp_path_factory.mktemp("sqlite"), script)


def test_a_session_sees_changes_and_a_replaced_file(make, probe):
    database = make("CREATE TABLE t (n); INSERT INTO t VALUES (1);")
    with probe(database.db) as session:
        assert session.rows("SELECT * FROM t") == [["1"]]
        database.sql("DROP TABLE t; CREATE TABLE u (n); CREATE VIEW t AS SELECT 2, 3")
        assert session.rows("SELECT * FROM t LEFT JOIN u") == [["2", "3", None]]
        make("CREATE TABLE t (n); INSERT INTO t VALUES (4);").db.replace(database.db)
        assert session.rows("SELECT * FROM t") == [["4"]]


def test_committed_rows_in_the_write_ahead_log_are_read(make, probe):
    database = make("PRAGMA journal_mode = WAL; CREATE TABLE t (n);")
    with closing(sqlite3.connect(database.db)) as writer, probe(database.db) as session:
        writer.executescript("INSERT INTO t VALUES (1); BEGIN; INSERT INTO t VALUES (2);")
        assert session.rows("SELECT * FROM t") == [["1"]]


def test_a_locked_or_corrupt_file_is_a_clear_error(make, sluice):
    database = make("CREATE TABLE t (n);")
    with closing(sqlite3.connect(database.db)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        assert "locked" in sluice.run("query", "--db", database.db, "SELECT 1", status=2).stderr
    database.db.write_bytes(database.db.read_bytes()[:100] + b"\xff" * 8092)
    assert "malformed" in sluice.run("query", "--db", database.db, "SELECT 1", status=2).stderr


def test_a_name_that_looks_like_a_uri_is_a_path(make, sluice):
    make("CREATE TABLE t (n);").db.rename(sluice.cwd / "file:made?mode=rwc")
    assert sluice.json("query", "--db", "file:made?mode=rwc", "SELECT * FROM t")["rows"] == []


def test_full_text_search_works_and_odd_tables_do_not_spoil_the_schema(make, probe):
    database = make("""
        CREATE VIRTUAL TABLE docs USING fts5(body); INSERT INTO docs VALUES ('red fox');
        CREATE TABLE parent (id INTEGER PRIMARY KEY AUTOINCREMENT, twice AS (id * 2));
        CREATE TABLE child (parent_id REFERENCES PARENT, k PRIMARY KEY) WITHOUT ROWID;
        CREATE TABLE gone (n); CREATE VIEW broken AS SELECT * FROM gone; DROP TABLE gone;
        PRAGMA writable_schema = ON; INSERT INTO sqlite_master VALUES
            ('table', 'foreign', 'foreign', 0, 'CREATE VIRTUAL TABLE "foreign" USING absent()');""")
    with probe(database.db) as session:
        assert session.rows("SELECT body FROM docs WHERE docs MATCH 'fox'") == [["red fox"]]
        schema = session.ask(schema="")
    assert set(schema) == {"docs", "parent", "child"}
    assert [column["name"] for column in schema["parent"]["columns"]] == ["id", "twice"]
    assert schema["child"]["keys"] == [[0, "parent_id", "parent", "id"]]


def test_sparse_rowids_do_not_inflate_the_cost(make, probe):
    database = make("""CREATE TABLE t (at INTEGER PRIMARY KEY); WITH RECURSIVE n (i) AS
        (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2000) INSERT INTO t SELECT i << 30 FROM n;""")
    with probe(database.db) as session:
        assert session.ask(query="SELECT count(*) FROM t")["cost"] == 2000


@pytest.mark.parametrize("sql", [
    "SELECT length(zeroblob(900000000) || 'x')",
    "SELECT length(group_concat(zeroblob(1000000) || 'x')) FROM big",
    "SELECT " + ", ".join(f"printf('%.9000000c', '{n}')" for n in range(9))
    + " FROM big ORDER BY id",
])
def test_the_memory_limit(shop_on, sluice, sql):
    sluice.write("sluice.yaml", "guard: {max_memory: 10MB}")
    done = sluice.run("query", "--db", shop_on("sqlite").db, sql, status=2)
    assert "too big" in done.stderr or "memory" in done.stderr


@pytest.mark.parametrize("sql, rule", [
    ("SELECT * FROM salaries()", "unsafe_function"),
    ("SELECT 1 WHERE 1 IN salaries()", "unsafe_function"),
    ("SELECT * FROM temp.orders", "table_not_allowed"),
    ("SELECT * FROM dbstat", "system_catalog"),
    ("WITH salaries AS (SELECT 1 UNION SELECT 2) SELECT count(*) FROM salaries", None),
    ("SELECT count(*) FROM orders, json_each('[1]')", None),
    ('SELECT "no such column" FROM ORDERS', None),
])
def test_names(shop_on, probe, sql, rule):
    with probe(shop_on("sqlite").db, "orders") as session:
        reply = session.ask(query=sql)
    assert reply.get("rule") == rule and (rule or reply["rows"])
