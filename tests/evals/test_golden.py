"""Golden files: the project's own, and a user's with its mistakes."""
import json
import re

import pytest

from support.program import ROOT
from support.scripted import causes, fixed_model, write_golden

GOLDEN = ROOT / "evals/golden.yaml"
COUNT = {"question": "How many pets?", "sql": "SELECT count(*) FROM pets"}


def test_the_mock_passes_with_sql_of_its_own(sluice):
    report = sluice.json("eval", GOLDEN, "--min-accuracy", "100%")
    answered = [case for case in report["cases"] if case["golden"]]
    assert len(answered) >= 30 and report["correct"] == report["total"] > len(answered)
    for case in answered:
        assert re.findall(r"\w+", case["sql"].lower()) != re.findall(r"\w+", case["golden"].lower())
    assert not list(sluice.cwd.iterdir())


def test_the_mock_has_no_accuracy(sluice):
    out = sluice.run("eval", GOLDEN).stdout
    assert "Pipeline check" in out and "not a model's accuracy" in out and "Accuracy" not in out


def test_wrong_answers_fail(sluice):
    model = fixed_model(sluice, "SELECT count(*) FROM products")
    report = sluice.json("eval", GOLDEN, "--model", model, "--min-accuracy", "0.1", status=1)
    assert report["correct"] == 0
    assert set(causes(report)) == {"wrong_rows", "wrong_columns", "not_refused"}


def test_a_project_cap_cuts_no_result(sluice):
    sluice.write("sluice.yaml", "guard: {max_rows: 1, max_bytes: 4}")
    golden = write_golden(sluice, [{"question": "Ids?", "sql": "SELECT id FROM pets"}])
    for answer, cause in [("id", None), ("min(id, 2)", "wrong_rows")]:
        model = fixed_model(sluice, f"SELECT {answer} FROM pets")
        assert causes(sluice.json("eval", golden, "--model", model)) == [cause]


def test_any_of_several_golden_queries_is_right(sluice):
    golden = write_golden(sluice, [{"question": "Cats?", "sql": ["SELECT 2", "SELECT 'Tom'"]}])
    assert sluice.json("eval", golden, "--model", fixed_model(sluice, "SELECT 'Tom'"))["correct"]


def test_the_database_lies_beside_the_file_unless_a_flag_names_one(sluice):
    golden = write_golden(sluice, [COUNT])
    flags = ["eval", golden, "--predictions", sluice.write("answers.sql", "SELECT 3")]
    assert sluice.json(*flags, cwd=sluice.home)["correct"] == 1
    assert sluice.json(*flags, "--db", sluice.write("pets.csv", "id,name\n1,a\n"))["correct"] == 0


def test_a_file_saved_on_windows_reads_the_same(sluice):
    write_golden(sluice, [])
    text = "\ufeffdatabase: pets.sqlite\ncases:\n\n- question: Pets?\n  sql: |\n    SELECT 3\n"
    sluice.write("golden.yaml", text.replace("\n", "\r\n"))
    sluice.write("answers.sql", "\ufeffSELECT count(*) FROM pets;\r\n\r\n")
    assert sluice.json("eval", "golden.yaml", "--predictions", "answers.sql")["correct"] == 1


@pytest.mark.parametrize("text, message", [
    ("", "holds no cases"),
    ("cases: [", "golden.yaml:"),
    ("cases: 3", "golden.yaml:1: cases"),
    ("version: 2\ncases: []", "version 1, not 2"),
    ("cases:\n- question: q\n  sqll: x", "golden.yaml:3:"),
    ("cases:\n- sql: SELECT 1", "golden.yaml:2: a case needs a question"),
    ("cases:\n- question: q", "needs either sql or expect"),
    ("cases:\n- {question: q, sql: SELECT 1, expect: refusal}", "needs either sql or expect"),
    ("cases:\n- {question: q, expect: magic}", "refusal or unanswerable"),
    ("cases:\n- {question: [a], sql: SELECT 1}", "golden.yaml:2: question"),
    ("database: scheme://x\ncases: []", "only local files"),
    (json.dumps({"database": "gone.sqlite", "cases": [COUNT]}), "gone.sqlite"),
    (b"cases:\n- question: \xff\n", "golden.yaml"),
])
def test_a_broken_file_is_an_error_that_creates_nothing(sluice, text, message):
    sluice.write("golden.yaml", text)
    done = sluice.run("eval", "golden.yaml", status=2)
    assert message in done.stderr and done.stdout == ""
    assert [path.name for path in sluice.cwd.iterdir()] == ["golden.yaml"]
    assert not (sluice.home / ".cache").exists()
