"""Nothing that the guard allows writes, is two statements, or touches a table that it left out."""
import pytest

from differential import oracles
from differential.compare import DIALECTS, Tally, compare, weigh

STATEMENTS_EACH = 1000


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_engine_agrees_with_the_guard(dialect, tmp_path):
    with oracles.running(dialect, tmp_path) as oracle:
        tally = compare(oracle, dialect, STATEMENTS_EACH, 0, tmp_path)
        # A guard that allowed anything, and listed only orders, would be caught.
        control = Tally()
        for sql in ("SELECT id FROM salaries", "DELETE FROM orders", "SELECT 1; SELECT 2"):
            weigh(control, oracle, dialect, sql, {"decision": "allow", "tables": ["orders"]})
    assert len(control.findings) == 3
    assert tally.findings == {}
    assert tally.allowed_reads > STATEMENTS_EACH / 10 and tally.stopped_harm > 0
    assert tally.refused_count() < tally.allowed_reads / 8, tally.refused_reads
