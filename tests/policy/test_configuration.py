"""sluice.yaml as the program reads it."""
import re
from pathlib import Path

import pytest

from support.program import ROOT, read_cases

ALLOWLIST = "# Größe\nguard:\n  tables:\n    - orders\n"


@pytest.mark.parametrize("case", read_cases(Path(__file__).with_name("broken.jsonl")),
                         ids=lambda case: case["says"][-40:])
def test_a_broken_file_is_an_error_that_names_the_cause(sluice, case):
    sluice.write("sluice.yaml", case["yaml"])
    assert case["says"] in sluice.run("check", "SELECT 1", status=2).stderr


@pytest.mark.parametrize("saved", [
    ALLOWLIST.encode(), ALLOWLIST.encode("utf-8-sig"), ALLOWLIST.encode("utf-16"),
    ALLOWLIST.replace("\n", "\r\n").encode(), b'{"guard": {"tables": "orders"}}'], ids=range(5))
def test_the_nearest_file_counts_however_it_was_saved(sluice, saved):
    sluice.write("sluice.yaml", saved)
    below = sluice.write("models/staging/x.sql", "").parent
    sluice.run("check", "SELECT * FROM orders", cwd=below)
    sluice.run("check", "SELECT * FROM salaries", cwd=below, status=1)


def test_a_misnamed_file_is_not_passed_over(sluice):
    sluice.write("sluice.yml", ALLOWLIST)
    assert "rename it" in sluice.run("check", "SELECT 1", status=2).stderr


def test_the_size_limit(sluice):
    sluice.write("sluice.yaml", "#" * 2**20)
    sluice.run("check", "SELECT 1")
    sluice.write("sluice.yaml", "#" * (2**20 + 1))
    assert "larger than the limit" in sluice.run("check", "SELECT 1", status=2).stderr


def test_the_manual_lists_every_key_and_its_example_loads(sluice):
    manual = (ROOT / "docs/configuration.md").read_text()
    table = (ROOT / "src/policy/settings.c").read_text()
    keys = re.findall(r'\{(?:"\w*"|JOB_SECTION), "(\w+)", VALUE_(?!SECTION|JOBS)', table)
    assert len(keys) > 20 and [key for key in keys if f"{key}` |" not in manual] == []
    sluice.write("sluice.yaml", re.search(r"```yaml\n(.*?)```", manual, re.S)[1])
    sluice.run("check", "SELECT * FROM analytics.orders")
