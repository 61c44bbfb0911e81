"""Models for `--model` that are shell scripts, and the files of a small eval."""
import contextlib
import json
import sqlite3


def script_model(sluice, body, name="model.sh"):
    """A model that runs `body` with the prompt on its standard input."""
    path = sluice.write(name, f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return f"command:{path}"


def fixed_model(sluice, reply):
    """A model that always gives `reply`, and adds each prompt to prompts.txt."""
    path = sluice.write("reply.txt", reply)
    return script_model(sluice, f"cat >> '{sluice.cwd}/prompts.txt'; cat '{path}'")


def create_sqlite(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


PETS = """
CREATE TABLE pets (id INTEGER, name TEXT, kind TEXT, age INTEGER);
INSERT INTO pets VALUES (1, 'Rex', 'dog', 3), (2, 'Tom', 'cat', 5), (3, 'Fido', 'dog', NULL);
"""


def write_golden(sluice, cases, name="golden.yaml"):
    """A golden file about PETS. JSON is YAML too."""
    if not (sluice.cwd / "pets.sqlite").exists():
        create_sqlite(sluice.cwd / "pets.sqlite", PETS)
    return sluice.write(name, json.dumps({"version": 1, "database": "pets.sqlite", "cases": cases}))


def causes(report):
    return [case["cause"] for case in report["cases"]]
