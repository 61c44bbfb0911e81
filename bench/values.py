"""The share of the string literals in Spider's gold queries that `sluice schema --for` finds.

    python3 bench/values.py DATA [--misses]

A literal counts as found if a value shown for the question equals it, ignoring case and the spaces
around it; for a LIKE pattern, if one holds its text. No model is involved.
"""
import json
import re
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from retrieval import Question, quoted, schema_for, spider_questions


def literals(sql: str) -> set[str]:
    return {(single or double).strip().lower()
            for single, double in re.findall(r"'([^']*)'|\"([^\"]*)\"", sql)} - {""}


def is_among(literal: str, values: set[str]) -> bool:
    if "%" in literal:
        return any(literal.strip("%") in value for value in values)
    return literal in values


@cache
def stored_text(path: Path) -> set[str]:
    database = sqlite3.connect(f"file:{path}?mode=ro", uri=True)
    tables = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
    return {cell.strip().lower() for (table,) in tables
            for row in database.execute(f"SELECT * FROM {quoted(table)}")
            for cell in row if isinstance(cell, str)}


def main(data: Path, list_misses: bool) -> None:
    def path_of(question: Question) -> Path:
        return data / f"spider/database/{question.database}/{question.database}.sqlite"

    def shown_for(question: Question) -> set[str]:
        shown = json.loads(schema_for(path_of(question), question.text))
        return {match["value"].strip().lower() for match in shown["values"]}

    questions = spider_questions(data)
    with ThreadPoolExecutor(2) as pool:
        shown = list(pool.map(shown_for, questions))
    total = stored = found = 0
    for question, values in zip(questions, shown):
        for literal in literals(question.sql):
            is_stored = is_among(literal, stored_text(path_of(question)))
            total += 1
            stored += is_stored
            found += is_among(literal, values)
            if list_misses and is_stored and not is_among(literal, values):
                print(f"{literal!r}: {question.text} {sorted(values)}")
    print(f"{found} found of {total} literals ({found / total:.1%}), "
          f"and of the {stored} that are stored ({found / stored:.1%}); "
          f"{sum(map(len, shown)) / len(shown):.2f} values shown for a question")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), "--misses" in sys.argv)
