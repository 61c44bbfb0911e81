"""Clock overlap, data overlap and bad input, from timing.jsonl."""
from pathlib import Path

import pytest

from support.program import read_cases


@pytest.mark.parametrize("case", read_cases(Path(__file__).with_name("timing.jsonl")),
                         ids=lambda case: case["name"])
def test_case(backfills, case):
    backfills.declare(**case.get("job", {}))
    if "error" in case:
        assert case["error"] in backfills.run(case.get("options"), status=2).stderr
        return
    report = backfills.report(case.get("options"))
    assert {key: report.get(key) for key in case.get("expect", {})} == case.get("expect", {})
    assert case.get("says", "") in report.get("reason", "")


def test_the_advice_leads_to_a_pass(backfills):
    options = {"from": "2026-06-01", "to": "2026-06-10", "duration": "20h"}
    refusal = backfills.report(options)
    advice = {"now": refusal["next_safe_start"], "to": refusal["latest_safe_to"]}
    assert backfills.report(options | advice)["failed"] == []
