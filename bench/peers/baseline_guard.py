"""A conventional read-only guard on sqlglot, to compare speed against.

One statement whose root is a query; no write, DDL or session node anywhere; no file or network
table function; no table outside the allowlist, with CTE names resolved by scope.

As a program: baseline_guard.py FILE.jsonl prints the seconds that judging every line takes, once
sqlglot is imported and warm.
"""
import json
import logging
import sys
import time
from typing import Any, Optional

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.scope import traverse_scope

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
TABLES = {"customers", "orders", "order_items", "products"}
DEFAULT_SCHEMA = {"duckdb": "main", "sqlite": "main", "postgres": "public"}
GENERATORS = {"unnest", "explode", "generate_series", "exploding_generate_series", "range",
              "json_each", "json_tree", "j_s_o_n_table"}
BANNED = (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Create, exp.Drop, exp.Alter,
          exp.TruncateTable, exp.Copy, exp.Attach, exp.Detach, exp.Pragma, exp.Set, exp.Use,
          exp.Command, exp.Into)


def check_tables(root: Any, dialect: str) -> Optional[str]:
    ctes = set()
    if root.find(exp.CTE):
        ctes = {id(table) for scope in traverse_scope(root) for table in scope.tables
                if not table.db and table.name in scope.cte_sources}
    for table in root.find_all(exp.Table):
        if isinstance(table.this, exp.Func):
            anonymous = isinstance(table.this, exp.Anonymous)
            name = (table.this.name if anonymous else table.this.sql_name()).lower()
            if name not in GENERATORS:
                return f"table function {name}"
        elif id(table) not in ctes and (
                table.catalog or table.db.lower() not in ("", DEFAULT_SCHEMA.get(dialect))
                or table.name.lower() not in TABLES):
            return f"table {table.name}"
    return None


def check(sql: str, dialect: str) -> Optional[str]:
    """None if allowed, else the reason."""
    try:
        trees = [tree for tree in sqlglot.parse(sql, read=dialect)
                 if tree is not None and not isinstance(tree, exp.Semicolon)]
        if len(trees) != 1:
            return "not one statement"
        root = normalize_identifiers(trees[0], dialect=dialect)
        if not isinstance(root.unnest(), (exp.Select, exp.SetOperation)):
            return f"root is {root.key}"
        if node := root.find(*BANNED):
            return f"contains {node.key}"
        return check_tables(root, dialect)
    except sqlglot.errors.SqlglotError:
        return "parse error"


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as lines:
        cases = [json.loads(line) for line in lines]
    for _ in ("warm-up", "timed"):
        start = time.perf_counter()
        for case in cases:
            check(case["sql"], case["dialect"])
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
