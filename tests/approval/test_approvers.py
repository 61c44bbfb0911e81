"""`sluice approver`, with real ssh-keygen on a pseudo-terminal."""
import subprocess

import pytest

from support.calls import judge, logged
from support.terminal import PASSPHRASE, Terminal, add_approver, with_passphrases

OTHER = "another one"


def approvers(sluice):
    return sluice.json("approver", "list")["approvers"]


def keys(sluice):
    return sorted(path.name for path in sluice.home.glob(".config/sluice/keys/*"))


def test_the_first_approver_gets_a_private_key_of_their_own(sluice):
    assert "sluice approver add" in judge(sluice)["reason"]
    screen = add_approver(sluice, "first")
    assert PASSPHRASE not in screen
    assert approvers(sluice) == ["first"] and not (sluice.home / ".ssh").exists()
    assert (sluice.home / ".config/sluice/keys/first.key").stat().st_mode & 0o777 == 0o600
    assert "approver add" not in judge(sluice)["reason"]


def test_an_empty_passphrase_is_refused(sluice):
    assert "empty passphrase" in with_passphrases(sluice, ["approver", "add"], ["", ""], status=2)
    assert approvers(sluice) == [] and keys(sluice) == []


def test_without_a_terminal_nothing_is_made(sluice):
    done = sluice.run("approver", "add", stdin=f"{PASSPHRASE}\n" * 2, status=2)
    assert "terminal" in done.stderr and keys(sluice) == []


@pytest.mark.parametrize("name", ["../up", "two words", "*", "a,b", ""])
def test_a_name_is_plain(sluice, name):
    assert "letters" in sluice.run("approver", "add", name, status=2).stderr


def test_a_second_approver_needs_the_first_ones_signature(sluice):
    add_approver(sluice, "first")
    command = ["approver", "add", "second"]
    with_passphrases(sluice, command, [OTHER] * 3, status=2)
    assert approvers(sluice) == ["first"] and keys(sluice) == ["first.key"]
    with_passphrases(sluice, command, [OTHER, OTHER, PASSPHRASE])
    assert logged(sluice)[-1]["details"] == {"approver": "second", "sponsor": "first"}
    assert "already" in sluice.run(*command, status=2).stderr
    with_passphrases(sluice, ["approve", "--as", "second", judge(sluice)["request"]], [OTHER])
    assert judge(sluice)["decision"] == "pass"


def test_a_key_that_lost_its_passphrase_does_not_sign(sluice):
    add_approver(sluice, "first")
    subprocess.run(["ssh-keygen", "-qp", "-P", PASSPHRASE, "-N", "", "-f",
                    sluice.home / ".config/sluice/keys/first.key"], check=True, capture_output=True)
    assert "empty passphrase" in Terminal(sluice, "approve", judge(sluice)["request"]).finish(2)
    assert "empty passphrase" in sluice.run("doctor", status=1).stdout


def test_no_agent_or_helper_answers_for_the_human(sluice, tmp_path):
    add_approver(sluice, "first")
    helper = sluice.write("askpass", f"#!/bin/sh\necho '{PASSPHRASE}'\n")
    helper.chmod(0o755)
    env = {"SSH_ASKPASS": str(helper), "SSH_ASKPASS_REQUIRE": "force",
           "SSH_AUTH_SOCK": str(sluice.home / "s")}
    with subprocess.Popen(["ssh-agent", "-D", "-a", "s"], cwd=sluice.home,
                          stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            subprocess.run(["ssh-add", "-q", ".config/sluice/keys/first.key"], cwd=sluice.home,
                           env={**sluice.env, **env, "SSH_AUTH_SOCK": "s"}, check=True)
            with_passphrases(sluice, ["approve", judge(sluice)["request"]], ["wrong"], 2, env=env)
        finally:
            agent.terminate()
    assert judge(sluice)["decision"] == "approve"
