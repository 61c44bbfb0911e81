"""Choosing tables, columns and values for a question, on small and very large schemas."""
import random
import sqlite3
import statistics
import subprocess
from pathlib import Path
from typing import Iterator

from mcp_latency import Client
from measure import SLUICE, Command, Row, compare, median_ms, peak_mib

QUESTION = "Which customers in germany had the highest refund amount for each product category?"
WORDS = """account address amount balance campaign category channel city contract country customer
    date device discount employee event invoice item ledger order payment plan price product
    quantity refund region revenue session shipment status store supplier tax ticket user""".split()
RANKING_TARGET_MS = 50


def create_schema(path: Path, tables: int, columns: int) -> Path:
    """Names are made of business words and of some thousands of rare ones."""
    chance = random.Random(1)
    rare = ["".join(chance.choices("bcdfglmnprstaeiou", k=7)) for _ in range(5000)]
    statements = []
    for number in range(tables):
        names = {f"{chance.choice(WORDS)}_{chance.choice(chance.choice([WORDS, rare, ['id']]))}"
                 for _ in range(columns)}
        statements.append(f"CREATE TABLE {chance.choice(WORDS)}_{chance.choice(rare)}_{number} "
                          f"({', '.join(name + ' INT' for name in sorted(names))})")
    # SQLite takes quadratic time over this many CREATE TABLEs, so the catalog is written directly.
    with sqlite3.connect(path) as database:
        database.execute("CREATE TABLE first (id INT)")
        database.execute("PRAGMA writable_schema = ON")
        database.executemany(
            "INSERT INTO sqlite_schema VALUES ('table', ?1, ?1, 2, ?2)",
            [(statement.split()[2], statement) for statement in statements])
    return path


def indexed_ranking_row(database: Path) -> Row:
    """A server indexes the schema for its first question, and only ranks for the others."""
    with Client([SLUICE, "mcp", "--db", database]) as client:
        times = [client.call_ms("find_tables", question=f"{QUESTION} By {word}.") for word in WORDS]
    return Row("rank 10,000 tables, once indexed", "MCP", statistics.median(times[1:]), "the goal",
               RANKING_TARGET_MS, target=1)


def ranking_row(title: str, database: Path, target: float | None) -> Row:
    """What --for adds to a command that reads the same catalog and describes one table."""
    ranked: Command = [SLUICE, "schema", "--db", database, "--for", QUESTION]
    described: Command = [SLUICE, "schema", "--db", database, "first"]
    ours, floor = median_ms([ranked, described], database.parent)
    return Row(f"index and rank {title}", "command line", ours - floor,
               "the goal" if target else "reading the catalog", target or floor,
               peak_mib(ranked, database.parent), 1 if target else None)


def rows(folder: Path) -> Iterator[Row]:
    many = create_schema(folder / "many.sqlite", 10_000, 12)
    yield indexed_ranking_row(many)
    yield ranking_row("10,000 tables", many, RANKING_TARGET_MS)
    yield ranking_row("100 tables of 1,500 columns",
                      create_schema(folder / "wide.sqlite", 100, 1500), None)
    for scale in (1, 100):
        shop = folder / f"shop{scale}.duckdb"
        subprocess.run([SLUICE, "seed", shop, "--scale", str(scale)], check=True,
                       capture_output=True)
        ask: Command = [SLUICE, "ask", "--db", shop, "How has monthly revenue changed?"]
        yield compare(f"ask the mock, with value look-up, at scale {scale}", ask, "without look-up",
                      [*ask, "--no-values"], folder)
