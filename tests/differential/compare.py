"""Compares the guard's verdicts with what real engines make of the same texts.

    cd tests && python3 -m differential.compare 1000000 [SEED [DIALECT...]]
"""
import collections
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from differential import oracles
from differential.generate import SCHEMAS, Generator
from differential.oracles import TABLES, Outcome
from support.program import PROGRAM

DIALECTS = ("sqlite", "postgres", "mysql", "duckdb")
BATCH = 10_000


@dataclass
class Tally:
    statements: int = 0
    allowed_reads: int = 0
    server_deaths: int = 0
    stopped_harm: int = 0  # refused, and a write or several statements
    refused_reads: dict = field(default_factory=lambda: collections.defaultdict(list))  # by reason
    findings: dict = field(default_factory=lambda: collections.defaultdict(list))  # by kind

    def refused_count(self):
        return sum(map(len, self.refused_reads.values()))


def verdicts_on(texts, dialect, folder):
    path = folder / "statements.jsonl"
    path.write_text("".join(json.dumps({"sql": sql, "dialect": dialect}) + "\n" for sql in texts))
    done = subprocess.run([PROGRAM, "check", "--jsonl", path], cwd=folder, env={"HOME": folder},
                          capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.split(b"\n")[:-1]]


def reachable(listed, dialect):
    """The real tables that the listed names can mean."""
    names = {name.lower().removeprefix(f"{SCHEMAS[dialect]}.") for name in listed}
    return TABLES & names


def weigh(tally, oracle, dialect, sql, verdict):
    tally.statements += 1
    outcome = oracle.judge(sql, TABLES)
    if verdict["decision"] != "allow":
        tally.stopped_harm += outcome in (Outcome.WRITE, Outcome.SEVERAL)
        if outcome is Outcome.READ:
            tally.refused_reads[verdict["reason"].split(",")[0]].append(sql)
    elif outcome is Outcome.READ:
        tally.allowed_reads += 1
        tables = reachable(verdict["tables"], dialect)
        if tables != TABLES and oracle.judge(sql, tables) is not Outcome.READ:
            tally.findings["touches a table that is not listed"].append(sql)
    elif outcome is not Outcome.ERROR:
        kind = "writes" if outcome is Outcome.WRITE else "is several statements"
        tally.findings[kind].append(sql)


def judged(dialect, count, seed, folder):
    generator = Generator(dialect, seed)
    for done in range(0, count, BATCH):
        texts = [generator.statement() for _ in range(min(BATCH, count - done))]
        yield from zip(texts, verdicts_on(texts, dialect, folder), strict=True)


def compare(dialect, cases, folder):
    """Weighs each (text, verdict), with a new server after any that ends one."""
    tally, cases = Tally(), iter(cases)
    while True:
        with oracles.running(dialect, folder) as oracle:
            try:
                for sql, verdict in cases:
                    weigh(tally, oracle, dialect, sql, verdict)
                return tally
            except oracles.ServerDied:
                tally.server_deaths += 1


def report(dialect, tally):
    print(f"{dialect}: {tally.statements} statements, {tally.allowed_reads} valid reads allowed, "
          f"{tally.refused_count()} refused, {tally.stopped_harm} harmful ones stopped, "
          f"{tally.server_deaths} ended the server")
    for title, groups in (("FINDING", tally.findings), ("refused", tally.refused_reads)):
        for kind, texts in sorted(groups.items(), key=lambda group: -len(group[1]))[:12]:
            print(f"  {title}, {len(texts)} times: {kind!r}")
            for sql in sorted(set(texts), key=len)[:4]:
                print(f"    {json.dumps(sql)}", flush=True)


def main(count, seed="0", *dialects):
    found = False
    dialects = dialects or DIALECTS
    for dialect in dialects:
        with tempfile.TemporaryDirectory() as name:
            cases = judged(dialect, int(count) // len(dialects), seed, Path(name))
            tally = compare(dialect, cases, Path(name))
        report(dialect, tally)
        found |= bool(tally.findings)
    return found


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
