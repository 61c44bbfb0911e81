"""/etc/sluice/approvers, laid over /etc in a mount namespace of the test's own."""
import json
import shutil
import subprocess

import pytest

from support.calls import PRODUCTION_WRITE, judge, shell_call
from support.program import PROGRAM
from support.terminal import PASSPHRASE, approve, with_passphrases


def test_only_the_systems_list_counts(gated):
    system_list = gated.write("etc/sluice/approvers", "")
    shutil.copy("/etc/passwd", gated.cwd / "etc")  # ssh-keygen looks its user up
    prefix = ["unshare", "-rm", "sh", "-c", 'mount --bind etc /etc && exec "$@"', "sh"]
    if subprocess.run([*prefix, "true"], cwd=gated.cwd, capture_output=True).returncode != 0:
        pytest.skip("this machine allows no user namespaces")

    def reply():
        done = subprocess.run([*prefix, PROGRAM, "hook"], input=shell_call(PRODUCTION_WRITE),
                              cwd=gated.cwd, env=gated.env, capture_output=True, text=True)
        return json.loads(done.stdout)

    approve(gated, judge(gated)["request"])
    assert reply()["decision"] == "approve"
    screen = with_passphrases(gated, ["approver", "add", "second"], [PASSPHRASE] * 2, prefix=prefix)
    assert system_list.read_text() == ""
    system_list.write_text(screen.splitlines()[-1] + "\n")
    approve(gated, reply()["request"], prefix=prefix)
    assert reply()["decision"] == "pass"
