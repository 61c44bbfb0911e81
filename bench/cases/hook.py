"""A whole hook process beside an empty C program and an npm hook; then large files."""
import json
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import Iterator, Optional

from measure import ROOT, SLUICE, Command, Row

HOOK: Command = [SLUICE, "hook", "--host", "claude"]
SAFETY_NET: Command = [ROOT / "bench/node_modules/.bin/cc-safety-net", "hook", "--claude-code"]
EVERYDAY = "git status --short && npm test 2>&1 | tail -20"
READ = "psql -h db.prod.example -c 'SELECT status, count(*) FROM orders GROUP BY 1'"
WRITE = "psql -d dev -c \"UPDATE scratch SET status = 'paid' WHERE id = 7\""


def run_once(command: Command, call: Path) -> float:
    """Milliseconds. hyperfine 1.15 cannot give a command its input."""
    arguments = list(map(str, command))
    actions = [(os.POSIX_SPAWN_OPEN, 0, str(call), os.O_RDONLY, 0),
               (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status = os.waitpid(
        os.posix_spawnp(arguments[0], arguments, os.environ, file_actions=actions), 0)
    assert status == 0, command
    return 1000 * (time.perf_counter() - start)


def side_by_side(feature: str, folder: Path, line: str, peer: str, theirs: Command, runs: int,
                 target: Optional[float] = None) -> Row:
    call = folder / "call.json"
    call.write_text(json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash",
                                "tool_input": {"command": line}, "cwd": str(folder)}))
    ours, others = zip(*((run_once(HOOK, call), run_once(theirs, call)) for _ in range(runs)))
    with call.open() as stdin:
        peak = subprocess.run(["time", "-f", "%M", *HOOK], stdin=stdin, capture_output=True,
                              text=True).stderr.split()[-1]
    return Row(feature, "hook", statistics.median(ours), peer,
               statistics.median(others), int(peak) / 1024, target)


def write_manifest(path: Path, size: int) -> None:
    def node(number: int) -> dict[str, object]:
        return {"database": "dw", "schema": "core", "name": f"model_{number}",
                "tags": ["prod"] * (number % 2), "config": {"materialized": "table", "tags": []},
                "raw_code": 'select "id", total\nfrom {{ ref("orders") }}\n' * 20,
                "columns": {f"c{n}": {"name": f"c{n}", "description": "A column.", "tags": []}
                            for n in range(20)}}
    count = size // len(json.dumps(node(0)))
    path.write_text(json.dumps({"nodes": {f"model.shop.m{n}": node(n) for n in range(count)}}))


def rows(folder: Path) -> Iterator[Row]:
    empty: Command = [folder / "empty"]
    subprocess.run(["cc", "-O2", "-x", "c", "-o", *empty, "-"], check=True,
                   input=b"int main(void) { return 0; }")
    for name, line in ("an everyday command", EVERYDAY), ("a read", READ), ("a write", WRITE):
        yield side_by_side(f"hook, {name}", folder, line, "an empty C program", empty, 500, 2)
        yield side_by_side(f"hook, {name}", folder, line, "cc-safety-net", SAFETY_NET, 20, 1 / 40)

    insert = "INSERT INTO orders (id, note, total) VALUES (12345, 'a note; with text', 19.99);\n"
    for kind, head, row in (("INSERTs", "", insert),
                            ("COPY rows", "COPY orders FROM stdin;\n", "12345\ta note\t19.99\n")):
        dump = folder / "dump.sql"
        dump.write_text(head + row * (50_000_000 // len(row)))
        for database in "dev", "prod":
            yield side_by_side(f"hook, a 50 MB dump of {kind} to {database}", folder,
                               f"psql -d {database} -f dump.sql", "sha256sum",
                               ["sha256sum", dump], 3)

    manifest = folder / "manifest.json"
    write_manifest(manifest, 20_000_000)
    (folder / "sluice.yaml").write_text(
        "targets: {production_tags: [prod], catalog: manifest.json}")
    yield side_by_side("hook, a read beside a 20 MB manifest", folder, READ,
                       "an empty C program", empty, 500, 2)
    yield side_by_side("hook, a write that needs a tag from it", folder, WRITE,
                       "sha256sum", ["sha256sum", manifest], 5)
