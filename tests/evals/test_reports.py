"""What a run reports, and its exit status."""
import xml.etree.ElementTree as xml

import pytest

from support.scripted import write_golden

CASES = [
    {"question": "How many pets?", "sql": "SELECT count(*) FROM pets", "category": "easy"},
    {"question": "Which <dogs> & \x1b?", "sql": "SELECT name, age FROM pets WHERE kind = 'dog'"},
    {"question": "Which owners?", "sql": "SELECT * FROM pets WHERE owner"},
]
RIGHT_COUNT, WRONG_DOGS = "SELECT 3", "SELECT name, age FROM pets WHERE age > 0"


def evaluate(sluice, answers, *flags, cases=CASES, **options):
    sluice.write("answers.sql", "\n".join(answers))
    return ["eval", write_golden(sluice, cases), "--predictions", "answers.sql", *flags]


def usual(sluice, *flags):
    return evaluate(sluice, [RIGHT_COUNT, WRONG_DOGS, "SELECT 1"], *flags)


def test_a_miss_shows_the_differing_rows(sluice):
    out = sluice.run(*usual(sluice)).stdout
    assert '    - "Fido", null\n    + "Tom", 5\n' in out and "Rex" not in out and "\x1b" not in out
    assert "1 of 2, 50.0% (95% confidence interval 9.5% to 90.5%)" in out


def test_a_failed_golden_query_is_not_a_miss(sluice):
    report = sluice.json(*usual(sluice))
    assert [report[key] for key in ("total", "scored", "correct", "golden_failed")] == [3, 2, 1, 1]
    assert (report["accuracy"], report["misses"]) == (0.5, {"wrong_rows": 1})
    assert report["categories"] == {"easy": {"scored": 1, "correct": 1}}
    assert report["cases"][1]["missing"] == {"count": 1, "rows": [["Fido", None]]}
    assert "owner" in report["cases"][2]["reason"]


def test_junit_tells_failures_from_errors(sluice):
    suite = xml.fromstring(sluice.run(*usual(sluice, "--format", "junit")).stdout)[0]
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    passed, failed, broken = suite.findall("testcase")
    assert (len(passed), broken[0].tag, failed.get("name")) == (0, "error", r"Which <dogs> & \x1b?")
    assert '+ "Tom", 5' in failed.find("failure").text


@pytest.mark.parametrize("least, status", [("0.5", 0), ("50%", 0), ("50", 0), ("0.51", 1),
                                           ("101", 2), ("nan", 2), ("most", 2), ("0,9", 2)])
def test_the_threshold_sets_the_status(sluice, least, status):
    flags = evaluate(sluice, [RIGHT_COUNT, WRONG_DOGS], "--min-accuracy", least, cases=CASES[:2])
    sluice.run(*flags, status=status)


def test_a_threshold_does_not_pass_on_unscored_cases(sluice):
    done = sluice.run(*usual(sluice, "--min-accuracy", "0.5"), status=2)
    assert "golden query failed in 1 of 3" in done.stderr


def test_a_baseline_shows_what_was_fixed_and_what_broke(sluice):
    sluice.run(*usual(sluice, "--save", "run.json"))
    flags = evaluate(sluice, ["SELECT 1", CASES[1]["sql"], "SELECT 4"], "--baseline", "run.json",
                     cases=CASES[::-1])
    report = sluice.json(*flags)
    assert [case["number"] for case in report["fixed"]] == [2]
    assert report["broke"] == [{"number": 3, "question": "How many pets?"}]
    assert "Broke           #3 How many pets?" in sluice.run(*flags).stdout


@pytest.mark.parametrize("text, message", [("{", "is not JSON"), ("{}", "is not a run"),
                                           ('{"version": 1, "cases": []}', "shares no question")])
def test_a_bad_baseline_is_an_error(sluice, text, message):
    sluice.write("run.json", text)
    assert message in sluice.run(*usual(sluice, "--baseline", "run.json"), status=2).stderr


def test_the_report_outlives_a_failure_to_save_it(sluice):
    done = sluice.run(*usual(sluice, "--save", "missing/run.json"), status=2)
    assert "1 of 2" in done.stdout and "missing/run.json" in done.stderr


@pytest.mark.parametrize("form", ["table", "json", "junit"])
def test_a_password_in_sql_is_masked(sluice, form):
    password = "q7" + "Zp4" * 4
    answer = f"ATTACH 'scheme://me:{password}@host/db' AS other"
    out = sluice.run(*evaluate(sluice, [answer], "--format", form, cases=CASES[:1])).stdout
    assert "ATTACH" in out and password not in out


def test_a_slow_answer_is_a_timeout(sluice):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    report = sluice.json(*evaluate(sluice, [endless], "--timeout", "0.3", cases=CASES[:1]))
    assert report["misses"] == {"timeout": 1}
