"""`sluice audit`, on what the hook logs."""
import json
import subprocess

import pytest

from support.calls import DROP, UNFILTERED_DELETE, judge, logged, shell_call, state_folder


@pytest.fixture
def log(sluice):
    judge(sluice, UNFILTERED_DELETE)
    judge(sluice, DROP)
    judge(sluice)
    judge(sluice, "ls")
    return state_folder(sluice) / "audit.jsonl"


def test_refusals_are_logged_and_passes_are_not(sluice, log):
    entries = logged(sluice)
    assert [(entry["event"], entry["rule"]) for entry in entries] == [
        ("refused", "unfiltered_write"), ("refused", "destructive"),
        ("suspended", "production_write")]
    assert entries == [json.loads(line) for line in log.read_text().splitlines()]
    assert entries[1]["version"] == 1 and "DROP TABLE orders" in entries[1]["statement"]
    assert log.stat().st_mode & 0o777 == 0o600 and log.parent.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("flags, count", [
    ("--event refused", 2), ("--rule destructive", 1), ("--source query", 0), ("--limit 1", 1),
    ("--grep prod.sales", 1), ("--since 1h", 3), ("--since 2020-01-01", 3),
    ("--since 2999-01-01T00:00:00+02:00", 0), ("--event refused --limit 5", 2)])
def test_filters(sluice, log, flags, count):
    assert len(logged(sluice, *flags.split())) == count


def test_a_bad_time_is_named(sluice):
    assert "yesterday" in sluice.run("audit", "--since", "yesterday", status=2).stderr


def test_no_log_is_an_empty_log(sluice):
    assert logged(sluice) == []


@pytest.mark.parametrize("remains", [b'{"version":1,"time":"2027-01-0', b"\0" * 100, b"\xff{}"])
def test_damage_hides_nothing_else(sluice, log, remains):
    whole = log.read_bytes()
    log.write_bytes(whole + remains)
    assert len(logged(sluice)) == 3
    judge(sluice, DROP)
    assert json.loads(log.read_bytes().splitlines()[-1])["rule"] == "destructive"
    log.write_bytes(whole + remains + whole)
    assert len(logged(sluice)) == 6


def test_racing_processes_lose_nothing(sluice):
    hooks = [sluice.start("hook", stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) for _ in range(32)]
    for number, hook in enumerate(hooks):
        hook.stdin.write(shell_call(f"psql -c 'DROP TABLE t{number} /*{' ' * 9000}*/'").encode())
    for hook in hooks:
        hook.stdin.close()
    assert {hook.wait() for hook in hooks} == {2}
    assert len({entry["statement"] for entry in logged(sluice)}) == 32


def test_a_long_statement_is_cut_only_in_the_text_form(sluice):
    name = "é" * 3000
    judge(sluice, f"psql -c 'DROP TABLE {name}'")
    shown = sluice.run("audit").stdout
    assert name not in shown and "cut here" in shown and name in logged(sluice)[0]["statement"]


def test_secrets_are_masked_and_controls_are_shown(sluice):
    password = "hunter" + "2Xq9z"
    judge(sluice, f"psql postgresql://app:{password}@db/shop -c 'DROP TABLE \"\x1b[2J\"'")
    judge(sluice, f"psql -d prod -c \"ALTER ROLE app PASSWORD '{password}'\"")
    stored = [path.read_text() for path in state_folder(sluice).rglob("*") if path.is_file()]
    assert len(stored) == 2 and password not in "".join(stored)
    shown = sluice.run("audit").stdout
    assert "\\x1b[2J" in shown and "\x1b" not in shown
