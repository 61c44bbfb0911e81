"""What `sluice query` does, in Python: duckdb_query.py DB SQL MAX_ROWS FORMAT."""
import csv
import json
import sys
from pathlib import Path

import duckdb
import sqlglot


def main(database: Path, sql: str, max_rows: int, form: str) -> None:
    query = sqlglot.parse_one(sql, read="duckdb")
    if database.suffix == ".duckdb":
        connection = duckdb.connect(str(database), read_only=True)
    else:
        connection = duckdb.connect()
        for table in query.find_all(sqlglot.exp.Table):
            path = database / f"{table.name}.csv" if database.is_dir() else database
            connection.execute(f"CREATE VIEW {table.name} AS FROM '{path}'")
    rows = connection.execute(sql).fetchmany(max_rows)
    if form == "json":
        sys.stdout.write(json.dumps(rows, default=str))
    elif form == "csv":
        csv.writer(sys.stdout).writerows(rows)
    else:
        cells = [list(map(str, row)) for row in rows]
        widths = [max(map(len, column)) for column in zip(*cells)]
        sys.stdout.writelines("  ".join(map(str.ljust, row, widths)) + "\n" for row in cells)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), sys.argv[4])
