"""Reading a short and a long audit log, and listing pending requests."""
import json
import os
import subprocess
from pathlib import Path
from typing import Iterator

from measure import SLUICE, Row, compare


def write_log(path: Path, entries: int) -> None:
    """Mostly queries, with a refusal in every thousand."""
    with path.open("w") as log:
        for number in range(entries):
            entry = {"version": 1, "time": "2027-01-02T12:00:00.000Z",
                     "event": "query" if number % 1000 else "refused", "source": "mcp",
                     "target": "shop.duckdb",
                     "statement": f'SELECT "name", sum(total) FROM orders\nWHERE id > {number}',
                     "details": {"rows": number % 97}}
            log.write(json.dumps(entry, separators=(",", ":")) + "\n")


def rows(folder: Path) -> Iterator[Row]:
    log = Path(os.environ["XDG_STATE_HOME"], "sluice/audit.jsonl")
    log.parent.mkdir(parents=True)
    for entries, runs in (1000, 50), (1_000_000, 5):
        write_log(log, entries)
        yield compare(f"audit, newest 50 of {entries:,}", [SLUICE, "audit"],
                      "tail", ["tail", "-n", "50", log], folder, 50)
        yield compare(f"audit, refusals among {entries:,}",
                      [SLUICE, "audit", "--event", "refused", "--format", "json"],
                      "grep -F", ["grep", "-F", '"event":"refused"', log], folder, runs)
        yield compare(f"audit, all {entries:,} as JSON", [SLUICE, "audit", "--format", "json"],
                      "grep, which checks nothing", ["grep", "}$", log], folder, runs)

    for number in range(1000):
        command = f"psql -d prod -c 'INSERT INTO sales VALUES ({number})'"
        subprocess.run([SLUICE, "hook"], cwd=folder, text=True, capture_output=True,
                       input=json.dumps({"tool_name": "Bash", "tool_input": {"command": command}}))
    yield compare("approve, list 1,000 requests", [SLUICE, "approve"],
                  "cat", ["cat", *(log.parent / "requests").iterdir()], folder)
