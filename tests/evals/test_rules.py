"""Each pair of tests/cases/compare.jsonl under each set of rules, on DuckDB."""
import pytest

from support.duckdb import create_duckdb
from support.program import ROOT, read_cases
from support.scripted import causes, write_golden

CASES = read_cases(ROOT / "tests/cases/compare.jsonl")


@pytest.mark.parametrize("rules", ["strict", "spider", "bird", "defog"])
def test_each_pair_gets_its_verdict(sluice, rules):
    create_duckdb(sluice.cwd / "empty.duckdb", "CREATE TABLE t (id INTEGER)")
    golden = write_golden(sluice, [{"question": c["name"], "sql": c["golden"]} for c in CASES])
    sluice.write("answers.sql", "".join(case["answer"] + "\n" for case in CASES))
    report = sluice.json("eval", golden, "--db", "empty.duckdb", "--predictions", "answers.sql",
                         "--compare", rules)
    names = [case["name"] for case in CASES]
    assert dict(zip(names, causes(report))) == {case["name"]: case[rules] for case in CASES}


def test_the_tolerance_can_be_set(sluice):
    golden = write_golden(sluice, [{"question": "A third?", "sql": "SELECT 1 / 3.0"}])
    sluice.write("answers.sql", "SELECT 0.333")
    flags = ["eval", golden, "--predictions", "answers.sql"]
    assert sluice.json(*flags)["correct"] == 0
    assert sluice.json(*flags, "--tolerance", "1%")["correct"] == 1
