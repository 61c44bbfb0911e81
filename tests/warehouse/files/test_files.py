"""Data files as people save them give the clean file's result, or a clear message."""
import os

import pytest

from support.duckdb import Duck
from support.program import ROOT, read_cases

CLEAN = """\
id,customer,zip,day,amount
1,Seán O'Neill,01234,2024-01-05,1234.50
2,Zoë,90210,2024-02-17,19.75
3,Bo Li,00501,2024-03-28,
"""
TYPES = ["BIGINT", "VARCHAR", "VARCHAR", "DATE", "DECIMAL(18,2)"]
ROWS = [[1, "Seán O'Neill", "01234", "2024-01-05", 1234.5],
        [2, "Zoë", "90210", "2024-02-17", 19.75],
        [3, "Bo Li", "00501", "2024-03-28", None]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")

SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark above a title": "\ufeffSales\n\n" + CLEAN,
    "UTF-16 with tabs and CRLF": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "two byte-order marks": "\ufeff\ufeff" + CLEAN,
    "UTF-32": CLEAN.encode("utf-32"),
    "CRLF below a title": ("Sales,,,,\n\n" + CLEAN).replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "decimal commas": "sep=;\n" + SEMICOLONS.replace("1234,50", "1.234,50"),
    "spaces between thousands": SEMICOLONS.replace("1234,50", "1\u00a0234,50"),
    "commas between thousands": CLEAN.replace("1234.50", '"1,234.50"'),
    "export details": "Report,Sales,,,\nExported,2024-04-01,,,\n,,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n2", "\n\n  \n,,,,\n2") + ",,,,\n\n",
    "spaces round every cell": CLEAN.replace(",", " , "),
    "a separator ends each line": CLEAN.replace("\n", ",\n"),
    "NA": CLEAN.replace(",\n", ",N/A\n"),
    "accents apart": CLEAN.replace("á", "a\u0301").replace("ë", "e\u0308"),
    "dates in other spellings": CLEAN.replace("2024-01-05", "5 Jan 2024").replace(
        "2024-02-17", "02/17/2024"),
}


def assert_clean(result):
    assert [column["name"] for column in result["columns"]] == CLEAN.split("\n")[0].split(",")
    assert [column["type"] for column in result["columns"]] == TYPES
    assert result["rows"] == ROWS


@pytest.mark.parametrize("way", SAVED_AS)
def test_gives_the_clean_result(sluice, way):
    sluice.write("sales.csv", SAVED_AS[way])
    assert_clean(sluice.json("query", "--db", "sales.csv", "FROM sales"))


@pytest.mark.parametrize("case", read_cases(ROOT / "tests/cases/files.jsonl"),
                         ids=lambda case: case["name"])
def test_case(sluice, case):
    path = sluice.write(case.get("file", "t.csv"), case["text"])
    args = ["query", "--db", path.name, "FROM t", *case.get("flags", [])]
    if "error" in case:
        message = sluice.run(*args, status=2).stderr
        assert all(words in message for words in case["error"]), message
        return
    result = sluice.json(*args, env={"TZ": "UTC"})
    assert result["rows"] == case["rows"]
    assert [column["type"] for column in result["columns"]] == case["types"]
    if "names" in case:
        assert [column["name"] for column in result["columns"]] == case["names"]


def test_another_encoding_is_named_and_leaves_no_copy(sluice):
    sluice.write("sales.csv", CLEAN.encode("cp1252"))
    message = sluice.run("query", "--db", "sales.csv", "FROM sales", status=2).stderr
    assert "line 2" in message and "--encoding" in message
    assert_clean(sluice.json("query", "--db", "sales.csv", "--encoding", "cp1252", "FROM sales",
                             env={"TMPDIR": str(sluice.cwd)}))
    assert os.listdir(sluice.cwd) == ["sales.csv"]


def test_a_late_change_of_type_loses_no_row_of_a_file_too_large_to_hold(sluice):
    rows = "".join(f"{n},{n},{n},{'x' * 100}\n" for n in range(160_000))
    sluice.write("t.csv", f"a,b,c,padding\n{rows}0.5,A7,NA,x\n")
    sql = "SELECT count(*), sum(a), max(b), count(c) FROM t"
    result = sluice.json("query", "--db", "t.csv", sql)
    assert result["rows"] == [[160_001, sum(range(160_000)) + 0.5, "A7", 160_000]]
    refusal = sluice.json("query", "--db", "t.csv", "SELECT count(*) FROM t, t AS u", status=1)
    assert refusal["rule"] == "cost_cap"


def test_a_late_change_of_type_in_json_loses_no_row(sluice):
    sluice.write("t.jsonl", '{"a":1}\n' * 30_000 + '{"a":1.5,"b":"late"}\n')
    result = sluice.json("query", "--db", "t.jsonl", "SELECT count(*), sum(a), max(b) FROM t")
    assert result["rows"] == [[30_001, 30_001.5, "late"]]


def test_separators_inside_a_value_are_no_columns(sluice):
    sluice.write("t.csv", 'a,b\n1,"' + "x," * 30_000 + '"\n')
    assert sluice.json("query", "--db", "t.csv", "SELECT length(b) FROM t")["rows"] == [[60_000]]


@pytest.mark.parametrize("line, cause", [("c," * 20_000, "20000 columns"),
                                         ("1," + "x" * 8_000_000, "line 2: Maximum line size")],
                         ids=["wide", "long"])
def test_a_line_past_a_limit(sluice, line, cause):
    sluice.write("t.csv", f"a,b\n{line}\n")
    assert cause in sluice.run("query", "--db", "t.csv", "FROM t", status=2).stderr


def test_a_folder_is_a_table_per_file(sluice):
    folder = "it's [q1] region=x"
    sluice.write(f"{folder}/Sales 2024.CSV", CLEAN)
    sluice.write(f"{folder}/people.json", '[{"id": 1, "team": "A"}]')
    sluice.write(f"{folder}/broken.csv", "")
    with Duck() as duck:
        duck.run(f"COPY (SELECT 1 AS id, 9 AS score) TO '{sluice.cwd}/scores.parquet'")
    (sluice.cwd / "scores.parquet").rename(sluice.cwd / folder / "scores.parquet")
    sql = 'SELECT zip, team, scores.* FROM "sales 2024" NATURAL JOIN people NATURAL JOIN scores'
    assert sluice.json("query", "--db", folder, sql)["rows"] == [["01234", "A", 1, 9]]


def test_a_pattern_in_a_name_reads_no_other_file(sluice):
    sluice.write("t1.csv", "a\nother\n")
    sluice.write("t[1].csv", "a\nnamed\n")
    result = sluice.json("query", "--db", "t[1].csv", "--db", "t1.csv", 'FROM "t[1]"')
    assert result["rows"] == [["named"]]


@pytest.mark.parametrize("sql", ["FROM secret", "FROM link", "FROM hidden", "FROM 'secret.csv'",
                                 "FROM read_csv('secret.csv')"])
def test_only_the_allowed_files_are_read(sluice, sql):
    secret = sluice.write("secret.csv", "a\n01/02/2024\n")
    sluice.write("data/hidden.csv", secret.read_text())
    (sluice.cwd / "data/link.csv").symlink_to(secret)
    done = sluice.run("query", "--db", "data", "--allow-table", "link", "--allow-table", "secret",
                      sql, status=1)
    assert "01/02" not in done.stdout + done.stderr


def test_two_files_with_one_stem(sluice):
    sluice.write("data/t.csv", "a\n1\n")
    sluice.write("data/t.json", '{"a": 2}')
    assert "both be the table t" in sluice.run("query", "--db", "data", "FROM t", status=2).stderr


def test_a_folder_with_no_data(sluice):
    assert "holds no file" in sluice.run("query", "--db", ".", "SELECT 1", status=2).stderr
