"""Running the command: its status, signals, lock and log, and the example."""
import datetime
import re
import signal
import subprocess

import pytest

from support.duckdb import create_duckdb
from support.program import ROOT

WAITING = ["sh", "-c", "trap 'exit 42' TERM INT HUP; echo ready; while sleep 0.05; do :; done"]


@pytest.fixture(autouse=True)
def far_from_a_run(backfills):
    month = (datetime.date.today().month + 5) % 12 + 1
    backfills.declare(schedule=f"0 2 1 {month} *")


def start(backfills):
    process = backfills.sluice.start(*backfills.arguments(command=WAITING), stdout=subprocess.PIPE,
                                     stderr=subprocess.DEVNULL)
    assert process.stdout.readline() == b"ready\n"
    return process


def test_it_runs_without_a_shell_and_is_logged(sluice, backfills):
    done = backfills.run(command=["sh", "-c", 'cat; echo "$1"; exit 7', "sh", "$HOME; *"],
                         stdin="in ", status=7)
    assert done.stdout == "in $HOME; *\n"
    started, ended = sluice.json("audit")["entries"]
    assert (started["event"], ended["event"]) == ("backfill_started", "backfill_ended")
    assert ended["details"]["status"] == 7


@pytest.mark.parametrize("options, status", [
    ({"rollback": None}, 1), ({"rollback": "trust me"}, 1), ({"now": "2026-06-10"}, 2),
    ({"job": "other"}, 2), ({"to": "2026-02-30"}, 2)])
def test_nothing_runs_without_a_pass(sluice, backfills, options, status):
    backfills.run(options, ["touch", "ran"], status=status)
    assert not (sluice.cwd / "ran").exists()


def test_nothing_runs_without_a_lock_and_a_log(sluice, backfills):
    backfills.run(command=["touch", "ran"], env={"XDG_STATE_HOME": "/dev/null/state"}, status=2)
    assert not (sluice.cwd / "ran").exists()


def test_a_missing_program_and_a_killed_one(backfills):
    assert "absent" in backfills.run(command=["absent"], status=2).stderr
    backfills.run(command=["sh", "-c", "kill -9 $$"], status=128 + signal.SIGKILL)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_signals_are_forwarded(backfills, number):
    process = start(backfills)
    process.send_signal(number)
    assert process.wait() == 42


def test_the_lock_and_the_command_end_with_kill_9(backfills):
    process = start(backfills)
    try:
        assert backfills.report({"now": None})["failed"] == ["backfill_running"]
        assert str(process.pid) in backfills.run(command=["true"], status=1).stdout
    finally:
        process.kill()
    assert process.communicate(timeout=30)[0] == b""
    backfills.run(command=["true"])


def test_the_database_is_closed_before_the_command_needs_it(sluice, backfills):
    db = create_duckdb(sluice.cwd / "a.duckdb",
                       "CREATE TABLE orders (id int); CREATE TABLE copy (id int)")
    done = backfills.run({"db": db, "rollback": "table:copy"}, ["sh", "-c", "ls -l /proc/$PPID/fd"])
    assert "backfills" in done.stdout and "a.duckdb" not in done.stdout


def test_a_runner_that_only_submits_is_pointed_out(sluice, backfills):
    sluice.write("airflow", "#!/bin/sh\n").chmod(0o755)
    assert "only submits" in backfills.run(command=["./airflow", "backfill", "create"]).stderr
    assert "only submits" not in backfills.run(command=["./airflow", "dags", "backfill"]).stderr


def test_running_on_into_a_scheduled_run_is_warned_of(sluice, backfills):
    # A zone of our own, whose minutes begin a few seconds from now.
    offset = -(int(datetime.datetime.now().timestamp()) + 4) % 60
    header = b"TZif" + bytes(16) + b"".join(n.to_bytes(4, "big") for n in (0, 0, 0, 0, 1, 4))
    zone = sluice.write("zones/Soon", header + offset.to_bytes(4, "big") + b"\0\0SOO\0")
    backfills.declare(schedule="* * * * *", duration="1s", timezone="Soon")
    process = sluice.start(*backfills.arguments({"duration": "1s"}, ["sleep", "20"]),
                           env={"TZDIR": str(zone.parent)}, stderr=subprocess.PIPE, text=True)
    warned = any("run on into the scheduled run" in line for line in process.stderr)
    process.terminate()
    assert warned and process.wait() == 128 + signal.SIGTERM


def test_the_example(sluice):
    done = subprocess.run([ROOT / "examples/backfill/run.sh"], cwd=sluice.home, env=sluice.env,
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"FAILED +(\w+)", done.stdout) == [
        "rollback_missing", *["rollback_invalid"] * 3, "rollback_unverified",
        *["clock_overlap"] * 2, "data_overlap", "backfill_running"]
    assert done.stdout.endswith("Passed\nloading the prices of 2025\n")
