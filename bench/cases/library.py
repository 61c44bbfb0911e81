"""libsluice through ctypes, whose overhead counts against it."""
import sqlite3
import statistics
import subprocess
import time
from contextlib import closing
from pathlib import Path
from typing import Callable, Iterator

from measure import DATA, PEERS, ROOT, Row
from orders import MANY_ROWS, ONE_ROW, ORDERS
from support.library import LIBRARY, bindings
from support.program import read_cases
from support.serving import create_sqlite


def median_us(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter_ns()
        work()
        times.append(time.perf_counter_ns() - start)
    return statistics.median(times) / 1000


def checking(queries: Path) -> Row:
    cases = [(case["sql"].encode(), case["dialect"].encode()) for case in read_cases(queries)]
    with bindings.Sluice(library=str(LIBRARY)) as sluice:
        check, free = sluice.c.sluice_check, sluice.c.sluice_result_free
        ours = median_us(lambda: [free(check(sql, dialect, None)) for sql, dialect in cases], 20)
    seconds = subprocess.check_output([PEERS / "python", ROOT / "bench/peers/baseline_guard.py",
                                       queries])
    return Row("check, the mean of 2,243 real queries", "library", ours / len(cases),
               "sqlglot guard", 1e6 * float(seconds) / len(cases), target=1 / 100, unit="µs")


def querying(size: str, sql: str, file: Path) -> Row:
    with (bindings.Sluice(str(file), library=str(LIBRARY)) as sluice,
          closing(sqlite3.connect(file)) as unguarded):
        assert sluice.query(sql)["rows"]
        query, free, text = sluice.c.sluice_query, sluice.c.sluice_result_free, sql.encode()
        return Row(f"SQLite: {size}", "library",
                   median_us(lambda: free(query(sluice.warehouse, text)), 500),
                   "Python's sqlite3, unguarded",
                   median_us(lambda: unguarded.execute(sql).fetchall(), 500), unit="µs")


def rows(folder: Path) -> Iterator[Row]:
    yield checking(DATA / "real_queries.jsonl")
    file = create_sqlite(folder / "shop.sqlite", ORDERS)
    yield querying("one row", ONE_ROW, file)
    yield querying("1,000 rows", MANY_ROWS, file)
