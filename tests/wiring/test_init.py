"""`sluice init`: what it writes, where, and what it leaves alone."""
import json
import shutil
import subprocess

import pytest

from support.calls import DROP, UNFILTERED_DELETE, judge, shell_call
from support.program import PROGRAM
from support.wired import (ALL_HOSTS, git, handlers, personal_file, run_handler, snapshot,
                           take_off_path)

OTHER_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
SETTINGS = {"model": "é", "ratio": 0.1, "hooks": {"PreToolUse": [OTHER_HOOK], "Stop": []}}


def test_it_wires_the_hosts_in_use_and_no_others(repo):
    assert "no agent host" in repo.run("init").stdout
    (repo.home / ".claude").mkdir()
    (repo.cwd / ".cursor").mkdir()
    (repo.cwd / "deep").mkdir()
    repo.run("init", cwd=repo.cwd / "deep")
    assert personal_file(repo, "claude").exists() and personal_file(repo, "cursor").exists()
    assert not personal_file(repo, "codex").exists()


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "cursor"])
def test_personal_wiring_is_absolute_untracked_and_fires(repo, host):
    repo.run("init", "--host", host)
    take_off_path(repo)
    for handler in handlers(personal_file(repo, host)):
        done = run_handler(repo, handler, shell_call(UNFILTERED_DELETE))
        assert "unfiltered_write" in done.stdout
    assert git(repo, "status", "--porcelain").stdout == ""


def test_a_path_with_spaces_works_and_a_missing_program_blocks(repo):
    program = repo.home / "it's here/bin/sluice"
    program.parent.mkdir(parents=True)
    shutil.copy(PROGRAM, program)
    for _ in range(2):
        subprocess.run([program, "init", "--host", "codex"], cwd=repo.cwd, env=repo.env, check=True)
    handler, = handlers(personal_file(repo, "codex"))
    assert run_handler(repo, handler, shell_call("ls")).returncode == 0
    program.unlink()
    done = run_handler(repo, handler, shell_call("ls"))
    assert done.returncode == 2 and done.stderr


def test_a_second_run_and_a_dry_run_change_nothing(repo):
    repo.write("shop.duckdb", "")
    flags = [*ALL_HOSTS, "--mcp", "--db", "shop.duckdb", "--allow-destructive"]
    before = snapshot(repo.home.parent)
    assert "would be wired" in repo.run("init", "--dry-run", *flags).stdout
    assert snapshot(repo.home.parent) == before
    repo.run("init", *flags)
    wired = snapshot(repo.home.parent)
    assert "already wired" in repo.run("init", *flags).stdout
    repo.run("init", "--remove", "--dry-run")
    assert snapshot(repo.home.parent) == wired != before
    repo.run("init", "--remove")
    (repo.home / ".config/sluice/projects.json").unlink()
    assert snapshot(repo.home.parent) == before


@pytest.mark.parametrize("text", [
    json.dumps(SETTINGS), json.dumps(SETTINGS, indent=4, ensure_ascii=False) + "\n",
    json.dumps(SETTINGS, indent="\t").replace("\n", "\r\n"), "\ufeff" + json.dumps(SETTINGS),
    '{"hooks": {"PreToolUse": [%s]}, "last": 1}' % json.dumps(OTHER_HOOK), '{"first": null}'])
def test_it_merges_and_takes_back_only_its_own(repo, text):
    path = repo.write(".claude/settings.local.json", text)
    path.chmod(0o600)
    original = json.loads(text.lstrip("\ufeff"))
    repo.run("init")
    merged = json.loads(path.read_text())
    ours = merged["hooks"]["PreToolUse"].pop()
    assert ours["hooks"][0]["onFailure"] == "block"
    assert {key: merged[key] for key in original} == original
    repo.run("init", "--remove")
    assert json.loads(path.read_text()) == original and path.stat().st_mode & 0o777 == 0o600


def test_comments_and_layout_survive(repo):
    text = '// mine\n{\n    /* "x": { */ "ui": {"theme": "a//b"}, // why\n    "n": 1.50\n}\n'
    path = repo.write(".gemini/settings.json", text)
    repo.run("init")
    assert path.read_text().startswith(text[:-3] + ',\n    "hooks": {\n        "BeforeTool"')
    repo.run("init", "--remove")
    assert path.read_text() == text


def test_a_linked_file_stays_linked(repo):
    target = repo.write("dotfiles/gemini.json", "")
    (repo.cwd / ".gemini").mkdir()
    personal_file(repo, "gemini").symlink_to(target)
    repo.run("init")
    assert handlers(target)
    repo.run("init", "--remove")
    assert personal_file(repo, "gemini").is_symlink() and json.loads(target.read_text()) == {}


@pytest.mark.parametrize("text, cause", [
    ('{\n"a": 1,\n}', "settings.json:3"), ("[]", "no JSON object"), ('{"hooks": []}', "hooks"),
    ('{"hooks": { // why\n}}', "comment"), ("{}".encode("utf-16"), "UTF-8")])
def test_a_file_that_it_cannot_merge_is_named_and_left_alone(repo, text, cause):
    path = repo.write(".gemini/settings.json", text)
    before = path.read_bytes()
    assert cause in repo.run("init", "--host", "gemini", "--host", "claude", status=2).stdout
    assert path.read_bytes() == before and personal_file(repo, "claude").exists()


def test_a_tracked_file_sends_the_wiring_home_until_the_last_project_leaves(repo):
    repo.write(".gemini/settings.json", "{}")
    git(repo, "add", ".")
    other = repo.home / "other"
    other.mkdir()
    repo.run("init")
    repo.run("init", cwd=other)
    at_home = repo.home / ".gemini/settings.json"
    assert git(repo, "diff").stdout == "" and len(handlers(at_home)) == 1
    repo.run("init", "--remove")
    assert handlers(at_home)
    repo.run("init", "--remove", cwd=other)
    assert not at_home.exists()


def test_shared_wiring_is_portable_and_blocks_with_instructions(repo):
    repo.run("init", "--host", "claude", "--host", "codex")
    repo.run("init", "--shared", *ALL_HOSTS)
    files = git(repo, "ls-files", "--others", "--exclude-standard").stdout.split()
    assert len(files) == 6 and not personal_file(repo, "claude").exists()
    wired = snapshot(repo.cwd)
    assert not any(str(PROGRAM.parent) in (repo.cwd / name).read_text() for name in files)
    assert "for the team" in repo.run("init").stdout
    assert all((repo.cwd / name).read_bytes() == wired[repo.cwd / name] for name in files)

    handler, = handlers(repo.cwd / ".claude/settings.json")
    assert "destructive" in run_handler(repo, handler, shell_call(DROP)).stdout
    take_off_path(repo)
    done = run_handler(repo, handler, shell_call("ls"))
    assert done.returncode == 2 and "make install" in done.stderr


def test_allow_destructive_reaches_hooks_without_the_flag_in_this_project_only(repo):
    (repo.cwd / "deep").mkdir()
    repo.run("init", "--allow-destructive")
    assert judge(repo, DROP, cwd=repo.cwd / "deep")["decision"] == "approve"
    assert judge(repo, DROP, cwd=repo.home)["decision"] == "deny"
    repo.run("init")
    assert judge(repo, DROP)["decision"] == "deny"


def test_wait_lengthens_the_hosts_timeout(repo):
    repo.run("init", "--host", "gemini", "--wait", "2m")
    handler, = handlers(personal_file(repo, "gemini"))
    assert "--wait 120" in handler["command"] and handler["timeout"] == 135_000


def test_commit_hook_installs_that_alone(repo):
    (repo.home / ".claude").mkdir()
    repo.run("init", "--commit-hook", "--allow-destructive", status=2)
    repo.run("init", "--commit-hook", "--remove", status=2)
    before = snapshot(repo.home.parent)
    repo.run("init", "--commit-hook")
    assert all(".git/hooks/" in str(path) for path in snapshot(repo.home.parent).keys() - before)
    repo.write("keys.env", "KEY=" + "AKIA" + "QYLPMN5HHHFPZAM2\n")
    git(repo, "add", ".")
    assert "keys.env" in (done := git(repo, "commit", "-m", "x", check=False)).stderr
    assert done.returncode != 0
