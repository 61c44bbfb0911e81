"""Approve once: from a suspended call, through a real signature, to one pass."""
import json
import os
import signal
import subprocess
import time

import pytest

from support.calls import DROP, PRODUCTION_WRITE, judge, logged, shell_call, state_folder
from support.servers import wait_until
from support.terminal import PASSPHRASE, Terminal, approve, with_passphrases


def grant(sluice, *args, **options):
    reply = judge(sluice, *args, **options)
    assert reply["decision"] == "approve"
    approve(sluice, reply["request"])
    return reply["request"]


def decision(sluice, *args, **options):
    return judge(sluice, *args, **options)["decision"]


def pending(sluice):
    return sluice.json("approve")["requests"]


def start_hook(sluice, *flags, command=PRODUCTION_WRITE, **members):
    """A hook that has all of its input but the end."""
    hook = sluice.start("hook", *flags, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL)
    hook.stdin.write(shell_call(command, **members).encode())
    hook.stdin.flush()
    return hook


def test_a_production_write_passes_once(gated):
    reply = judge(gated)
    request = reply["request"]
    assert f"sluice approve {request}" in reply["reason"]
    assert judge(gated)["request"] == request and len(pending(gated)) == 1
    assert "INSERT INTO prod.sales VALUES (1)" in approve(gated, request)
    assert pending(gated) == []
    assert [decision(gated), decision(gated)] == ["pass", "approve"]
    steps = logged(gated, "--request", request)
    assert [step["event"] for step in steps] == [
        "suspended", "suspended", "approved", "spent", "suspended"]
    assert steps[3]["details"] == {"approver": "first"}


def test_a_wrong_passphrase_or_an_interrupt_grants_nothing(gated):
    request = judge(gated)["request"]
    with_passphrases(gated, ["approve", request], ["wrong"], status=2)
    terminal = Terminal(gated, "approve", request)
    terminal.expect("Enter passphrase")
    terminal.type("\x03\n")  # ssh-keygen misses a signal that comes before it starts to read
    terminal.finish(-signal.SIGINT)
    gated.run("approve", request, stdin=PASSPHRASE + "\n", status=2)
    assert decision(gated) == "approve"


@pytest.mark.parametrize("request_id", ["0123456789ab", "../audit.jsonl", ""])
def test_an_unknown_id_is_an_error(gated, request_id):
    assert "no pending request" in gated.run("approve", request_id, status=2).stderr


def test_the_grant_fits_only_the_same_call(gated):
    command = "psql -d prod -f change.sql"
    gated.write("change.sql", "INSERT INTO t VALUES (1)")
    gated.write("other/change.sql", "INSERT INTO t VALUES (1)")
    grant(gated, command)
    assert decision(gated, command + " -q") == "approve"
    assert decision(gated, command, cwd=gated.cwd / "other") == "approve"
    assert decision(gated, command, env={"PGHOST": "elsewhere"}) == "approve"
    gated.write("change.sql", "INSERT INTO t VALUES (2)")
    assert decision(gated, command) == "approve"
    gated.write("change.sql", "INSERT INTO t VALUES (1)")
    reworded = {"command": command, "description": "Try again"}
    assert decision(gated, command, tool_input=reworded) == "pass"


def test_a_destructive_call_needs_the_flag_as_well(gated):
    grant(gated, DROP, flags=["--allow-destructive"])
    assert decision(gated, DROP) == "deny"
    assert decision(gated, DROP, flags=["--allow-destructive"]) == "pass"


def resign(sluice, request, key, **changes):
    """Edits a grant, and signs it again with `key`."""
    path = state_folder(sluice) / "grants" / request
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))
    path.with_suffix(".sig").unlink()
    subprocess.run(["ssh-keygen", "-q", "-Y", "sign", "-n", "sluice", "-f", key, path], check=True)


def test_a_grant_lasts_ten_minutes_and_only_an_approver_signs_one(gated):
    request = grant(gated)
    known, stranger = gated.cwd / "known", gated.cwd / "stranger"
    for key in known, stranger:
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with (gated.home / ".config/sluice/approvers").open("a") as approvers:
        approvers.write("first " + known.with_suffix(".pub").read_text())
    now = int(time.time())
    for key, age, expected in [(stranger, 0, "approve"), (known, 601, "approve"),
                               (known, -3600, "approve"), (known, 560, "pass")]:
        resign(gated, request, key, signed=now - age)
        assert decision(gated) == expected


def test_a_spent_grant_cannot_be_renewed_or_moved(gated):
    grants = state_folder(gated) / "grants"
    other_call = PRODUCTION_WRITE.replace("1", "2")
    request, other = grant(gated), judge(gated, other_call)["request"]
    for suffix in "", ".sig":
        (grants / (other + suffix)).write_bytes((grants / (request + suffix)).read_bytes())
    assert decision(gated, other_call) == "approve"
    assert decision(gated) == "pass"
    text = (grants / request).read_text()
    (grants / request).write_text(text.replace(json.loads(text)["nonce"][:8], "0" * 8))
    stand_in = gated.write("bin/ssh-keygen", "#!/bin/sh\nexit 0\n")
    stand_in.chmod(0o755)
    assert decision(gated, env={"PATH": str(stand_in.parent)}) == "approve"


def test_a_request_edited_to_look_harmless_is_not_offered(gated):
    request = judge(gated)["request"]
    path = state_folder(gated) / "requests" / request
    path.write_text(path.read_text().replace("INSERT INTO", "SELECT FROM"))
    assert pending(gated) == []
    judge(gated)
    assert "INSERT" in pending(gated)[0]["statement"]


def test_the_human_sees_all_of_the_statement_and_no_control_characters(gated):
    values = ", ".join(f"({number})" for number in range(3000))
    comment = "/* \x1b[2K\r\u202e\nRequest 1 */"
    judge(gated, f"psql -d prod -c 'INSERT {comment} INTO t VALUES {values}'")
    shown = gated.run("approve").stdout
    assert values in shown and "\\x1b[2K\\r\\u202e" in shown and "\nRequest 1" not in shown


@pytest.mark.parametrize("ids", [True, False])
def test_of_64_racing_hooks_one_passes(gated, ids):
    grant(gated)
    hooks = [start_hook(gated, tool_use_id=f"call{n}" if ids else None) for n in range(64)]
    for hook in hooks:
        hook.stdin.close()
    assert sorted(hook.wait() for hook in hooks) == [0] + [2] * 63
    assert len(logged(gated, "--event", "spent")) == 1


def test_the_same_call_id_is_one_call_for_a_moment(gated):
    grant(gated)
    hooks = [start_hook(gated, tool_use_id="one") for _ in range(4)]
    for hook in hooks:
        hook.stdin.close()
    assert [hook.wait() for hook in hooks] == [0] * 4
    assert len(logged(gated, "--event", "spent")) == 1
    assert decision(gated, tool_use_id="two") == "approve"
    assert decision(gated, tool_use_id="one", session_id="another") == "approve"
    assert decision(gated, PRODUCTION_WRITE + " -q", tool_use_id="one") == "approve"
    mark, = (state_folder(gated) / "spent").iterdir()
    os.utime(mark, (time.time() - 61,) * 2, follow_symlinks=False)
    assert decision(gated, tool_use_id="one") == "approve"


@pytest.mark.parametrize("age, again", [(0, "pass"), (3600, "approve")])
def test_a_fresh_timestamp_stands_in_for_a_call_id(gated, age, again):
    grant(gated)
    stamp = int((time.time() - age) * 1000)
    assert decision(gated, session_id="s", timestamp=stamp) == "pass"
    assert decision(gated, session_id="s", timestamp=stamp) == again
    assert decision(gated, session_id="s", timestamp=stamp + 1) == "approve"


def test_only_a_patch_rides_on_the_grant_of_the_call_that_sent_it(gated):
    grant(gated)
    patch = {"tool_name": "apply_patch", "parent_tool_use_id": "outer", "tool_input": {
        "command": "*** Begin Patch\n*** Add File: sluice.yaml\n+version: 1\n*** End Patch"}}
    assert decision(gated, **patch) == "approve"
    assert decision(gated, tool_use_id="outer") == "pass"
    assert decision(gated, **patch) == "pass"
    assert decision(gated, parent_tool_use_id="outer") == "approve"


def test_a_kill_at_any_moment_leaves_no_grant_usable_twice(gated):
    grant(gated)
    started = time.monotonic()
    assert decision(gated) == "pass"
    whole = time.monotonic() - started
    for step in range(30):
        for mark in (state_folder(gated) / "spent").iterdir():
            mark.unlink()
        hook = start_hook(gated)
        hook.stdin.close()
        time.sleep(whole * step / 20)
        hook.kill()
        assert [hook.wait() == 0, decision(gated) == "pass", decision(gated) == "pass"].count(
            True) <= 1


def test_wait_holds_the_call_until_it_is_approved(gated):
    hook = start_hook(gated, "--wait", "100")
    hook.stdin.close()
    assert wait_until(lambda: pending(gated), 30) and hook.poll() is None
    approve(gated, pending(gated)[0]["id"])
    assert hook.wait() == 0
    assert decision(gated, flags=["--wait", "0.1"]) == "approve"


def test_a_file_changed_during_the_wait_voids_the_grant(gated):
    gated.write("change.sql", "INSERT INTO t VALUES (1)")
    hook = start_hook(gated, "--wait", "100", command="psql -d prod -f change.sql")
    hook.stdin.close()
    assert wait_until(lambda: pending(gated), 30)
    gated.write("change.sql", "INSERT INTO t VALUES (2)")
    approve(gated, pending(gated)[0]["id"])
    assert hook.wait() == 2


def test_watch_shows_each_request_once_as_it_comes(gated):
    first = judge(gated)["request"]
    terminal = Terminal(gated, "approve", "--watch")
    terminal.expect(first)
    terminal.expect(judge(gated, PRODUCTION_WRITE + " -q")["request"])
    terminal.type("\x03")
    assert terminal.finish().count(first) == 1
