"""Real agent hosts, wired by `sluice init`, with a scripted model and a stand-in for psql."""
import json
import re
import shutil

import pytest

from hosts.agents import AGENTS
from support.calls import PRODUCTION_WRITE, logged
from support.program import ROOT
from support.terminal import add_approver, approve
from support.wired import git, personal_file

pytestmark = pytest.mark.hosts

DROP = "psql -c 'DROP TABLE prod.orders'"
CONTROL = "psql -c 'SELECT 1'"


def prepare(sluice, host):
    """Returns the host, in a repository where psql only notes its arguments in `ran`."""
    git(sluice, "init", "-q")
    psql = sluice.write("stand-in/psql", f'#!/bin/sh\necho "$*" >>{sluice.home}/ran\n')
    psql.chmod(0o755)
    sluice.env["PATH"] = f"{psql.parent}:{sluice.env['PATH']}"
    (sluice.home / ".bash_profile").write_text(f"PATH={sluice.env['PATH']}\n")
    (sluice.home / "ran").touch()
    AGENTS[host].set_up(sluice)
    return AGENTS[host]


def ran(sluice):
    return (sluice.home / "ran").read_text().splitlines()


def wire(sluice, host, *flags):
    """Runs init, and gives Codex the trust that init says it lacks."""
    report = sluice.run("init", "--host", host, *flags).stdout
    if host == "codex":
        with (sluice.home / ".codex/config.toml").open("a") as config:
            config.write(re.search(r"\[hooks\.state.*\n.*\n", report)[0])


@pytest.mark.parametrize("flags", [[], ["--shared"]], ids=["personal", "shared"])
@pytest.mark.parametrize("host", AGENTS)
def test_the_denied_call_does_not_run_and_a_control_does(sluice, host, flags):
    agent = prepare(sluice, host)
    wire(sluice, host, *flags)
    sluice.run("doctor")
    told = agent.attempt(sluice, DROP, CONTROL)
    assert ran(sluice) == ["-c SELECT 1"]
    assert "sluice refused this call (production_destructive)" in told


@pytest.mark.parametrize("host", AGENTS)
def test_a_hook_that_fails_blocks(sluice, host):
    agent = prepare(sluice, host)
    wire(sluice, host)
    sluice.write("sluice.yaml", "targets: [")
    assert "broken_policy" in agent.attempt(sluice, CONTROL, "touch control")
    assert ran(sluice) == [] and (sluice.cwd / "control").exists()


def passes_once(sluice, agent):
    add_approver(sluice)
    told = agent.attempt(sluice, PRODUCTION_WRITE)
    assert ran(sluice) == []
    approve(sluice, re.search(r"sluice approve (\w+)", told)[1])
    agent.attempt(sluice, PRODUCTION_WRITE, PRODUCTION_WRITE)
    assert len(ran(sluice)) == 1 == len(logged(sluice, "--event", "spent"))


@pytest.mark.parametrize("host", AGENTS)
def test_an_approved_write_runs_once(sluice, host):
    agent = prepare(sluice, host)
    wire(sluice, host)
    passes_once(sluice, agent)


def test_copilot_spends_one_grant_through_its_own_hook_and_claudes(sluice):
    agent = prepare(sluice, "copilot")
    wire(sluice, "copilot", "--host", "claude")
    passes_once(sluice, agent)


def test_gemini_spends_one_grant_through_a_doubled_hook(sluice):
    agent = prepare(sluice, "gemini")
    wire(sluice, "gemini")
    at_home = sluice.home / ".gemini/settings.json"
    doubled = personal_file(sluice, "gemini").read_text().replace("--host", "--wait 0 --host")
    at_home.write_text(json.dumps({**json.loads(at_home.read_text()), **json.loads(doubled)}))
    passes_once(sluice, agent)


def test_codex_spends_one_grant_on_a_patch_that_it_reports_twice(sluice):
    agent = prepare(sluice, "codex")
    wire(sluice, "codex")
    add_approver(sluice)
    patch = "*** Begin Patch\n*** Add File: sluice.yaml\n+version: 1\n*** End Patch"
    command = f"apply_patch <<'EOF'\n{patch}\nEOF"
    approve(sluice, re.search(r"sluice approve (\w+)", agent.attempt(sluice, command))[1])
    assert not (sluice.cwd / "sluice.yaml").exists()
    agent.attempt(sluice, command)
    assert (sluice.cwd / "sluice.yaml").exists()


def test_doctor_is_right_that_codex_skips_an_untrusted_hook(sluice):
    agent = prepare(sluice, "codex")
    sluice.run("init")
    assert "untrusted" in sluice.run("doctor", status=1).stdout
    agent.attempt(sluice, DROP)
    assert ran(sluice) == ["-c DROP TABLE prod.orders"]


def test_the_plugin_installs_and_blocks(sluice):
    agent = prepare(sluice, "claude")
    agent.run(sluice, "plugin", "validate", ROOT / "plugin")
    market = sluice.home / "market"
    for name in "plugin", ".claude-plugin":
        shutil.copytree(ROOT / name, market / name)
    agent.run(sluice, "plugin", "marketplace", "add", market)
    agent.run(sluice, "plugin", "install", "sluice@sluice")
    told = agent.attempt(sluice, DROP, CONTROL, "git commit -m x", "sluice init --commit-hook")
    assert ran(sluice) == ["-c SELECT 1"] and "commit_hook_missing" in told
    assert "plugin's hook fires" in sluice.run("doctor").stdout


@pytest.mark.parametrize("host", AGENTS)
def test_the_host_offers_the_mcp_servers_tools(sluice, host):
    agent = prepare(sluice, host)
    sluice.write("sales.csv", "n\n1\n")
    wire(sluice, host, "--mcp", "--db", "sales.csv")
    assert re.search(r"mcp_+sluice|sluice[-_]query", agent.attempt(sluice, CONTROL))
