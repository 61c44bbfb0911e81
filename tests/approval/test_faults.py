"""A state folder that cannot be written opens no gate, and stops no ordinary work."""
import json
import resource
import subprocess

import pytest

from support.calls import DROP, PRODUCTION_WRITE, judge, logged, shell_call, state_folder
from support.terminal import PASSPHRASE, approve, with_passphrases


def block_folder(sluice):
    """Even root cannot make a folder where a file is."""
    state_folder(sluice).parent.mkdir(parents=True)
    state_folder(sluice).touch()
    return "Not a directory"


def fill_disk(sluice):
    state_folder(sluice).mkdir(parents=True, exist_ok=True)
    (state_folder(sluice) / "audit.jsonl").unlink(missing_ok=True)
    (state_folder(sluice) / "audit.jsonl").symlink_to("/dev/full")
    return "No space left"


@pytest.mark.parametrize("fault", [block_folder, fill_disk])
def test_refusals_stand_and_name_the_fault(gated, fault):
    cause = fault(gated)
    write, drop = judge(gated), judge(gated, DROP)
    assert (write["decision"], write["rule"]) == ("deny", "hook_failed")
    assert (drop["decision"], drop["rule"]) == ("deny", "destructive")
    assert cause in write["reason"] and cause in drop["reason"]
    assert judge(gated, "ls")["decision"] == "pass"


def test_a_write_that_cannot_be_logged_does_not_pass(gated):
    approve(gated, judge(gated)["request"])
    fill_disk(gated)
    assert judge(gated)["rule"] == "hook_failed"


def test_an_approval_that_cannot_be_logged_grants_nothing(gated):
    request = judge(gated)["request"]
    cause = fill_disk(gated)
    assert cause in with_passphrases(gated, ["approve", request], [PASSPHRASE], status=2)
    (state_folder(gated) / "audit.jsonl").unlink()
    assert judge(gated)["decision"] == "approve"


def test_a_disk_that_fills_mid_line_loses_nothing_stored(gated):
    judge(gated, DROP)
    room = (state_folder(gated) / "audit.jsonl").stat().st_size + 40
    hook = gated.start("hook", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                       stderr=subprocess.PIPE,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    reply, _ = hook.communicate(shell_call(PRODUCTION_WRITE))
    assert hook.returncode == 2 and json.loads(reply)["rule"] == "hook_failed"
    judge(gated)
    assert [entry["event"] for entry in logged(gated)] == ["refused", "suspended"]


@pytest.mark.parametrize("name", ["grants/{}", "grants/{}.sig"])
def test_a_half_written_grant_is_none(gated, name):
    request = judge(gated)["request"]
    approve(gated, request)
    path = state_folder(gated) / name.format(request)
    path.write_bytes(path.read_bytes()[:100])
    assert judge(gated)["decision"] == "approve"
    approve(gated, request)
    assert judge(gated)["decision"] == "pass"
