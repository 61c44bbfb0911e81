"""The Claude Code plugin's launcher, and the OpenCode plugin under Node."""
import json
import subprocess
import time

from support.calls import DROP, PRODUCTION_WRITE, judge, shell_call
from support.program import ROOT
from support.wired import handlers, note_plugin_installed, personal_file, run_handler, take_off_path

PLUGIN = ROOT / "plugin"

OPENCODE = """
const plugin = await import(process.argv[1]);
const hooks = await Object.values(plugin)[0]({ directory: process.cwd() });
await hooks["tool.execute.before"]({ tool: "bash", sessionID: "s", callID: "c" },
                                   { args: { command: process.argv[2] } });
"""


def launch(repo, command):
    handler, = handlers(PLUGIN / "hooks/hooks.json")
    return run_handler(repo, handler, shell_call(command), {"CLAUDE_PLUGIN_ROOT": str(PLUGIN)})


def test_the_launcher_runs_sluice_or_blocks_with_instructions(repo):
    assert "(destructive)" in launch(repo, DROP).stdout
    repo.run("init", "--allow-destructive")
    assert "sluice approve" in launch(repo, DROP).stdout
    take_off_path(repo)
    done = launch(repo, "ls")
    assert done.returncode == 2 and "make install" in done.stderr


def test_a_commit_waits_for_the_commit_hook_which_the_agent_may_install(repo):
    commit = "git add . && git commit -m x"
    assert "sluice init --commit-hook" in launch(repo, commit).stdout
    assert launch(repo, "sluice init --commit-hook").stdout == ""
    repo.run("init", "--commit-hook")
    assert launch(repo, commit).stdout == ""


def test_init_does_not_double_the_plugin(repo):
    repo.write(".claude/settings.json", '{"enabledPlugins": {"sluice@sluice": true}}')
    assert "would be wired" in repo.run("init", "--dry-run").stdout
    note_plugin_installed(repo)
    repo.run("init")
    assert not personal_file(repo, "claude").exists()
    assert "plugin's hook fires" in repo.run("doctor").stdout


def test_the_plugin_has_the_programs_version(sluice):
    manifest = json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())
    assert sluice.run("--version").stdout.split() == [manifest["name"], manifest["version"]]


def test_the_opencode_plugin_throws_unless_the_hook_passes(repo):
    def attempt(command, old="", new=""):
        text = personal_file(repo, "opencode").read_text()
        module = repo.write("copy.mjs", text.replace(old, new))
        return subprocess.run(["node", "--input-type=module", "-e", OPENCODE, module, command],
                              cwd=repo.cwd, env=repo.env, capture_output=True, text=True)

    repo.run("init", "--host", "opencode")
    assert attempt("ls").returncode == 0
    assert "Error: sluice refused this call (destructive)" in attempt(DROP).stderr
    assert "not found" in attempt("ls", "/sluice hook", "/gone hook").stderr
    assert "no verdict" in attempt("psql -d prod", '|| exit 2","timeout":15',
                                   '--wait 2","timeout":0.1').stderr


def test_the_projects_wait_holds_the_plugins_call_and_no_other(repo):
    repo.run("init", "--wait", "1h")
    assert judge(repo)["decision"] == "approve"
    handler, = handlers(PLUGIN / "hooks/hooks.json")
    assert handler["timeout"] == 3600 + 15
    repo.run("init", "--wait", "1")
    start = time.monotonic()
    assert "sluice approve" in launch(repo, PRODUCTION_WRITE).stdout
    assert time.monotonic() - start >= 1
