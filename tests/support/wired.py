"""A project that init has wired, and its hooks as the hosts would run them."""
import json
import os
import shutil
import subprocess

from support.program import PROGRAM

PERSONAL_FILES = {
    "claude": "project/.claude/settings.local.json", "codex": "project/.codex/hooks.json",
    "gemini": "project/.gemini/settings.json", "copilot": "home/.copilot/hooks/sluice.json",
    "cursor": "project/.cursor/hooks.json", "opencode": "project/.opencode/plugins/sluice.local.js"}
ALL_HOSTS = [word for host in PERSONAL_FILES for word in ("--host", host)]


def git(sluice, *args, check=True):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.run(["git", *identity, *args], cwd=sluice.cwd, env=sluice.env, check=check,
                          capture_output=True, text=True)


def make_repository(sluice):
    """Also narrows PATH to sluice and the system, so that no host of this machine is found."""
    tools = sluice.home.parent / "bin"
    tools.mkdir()
    (tools / "sluice").symlink_to(PROGRAM)
    for name in "git sh setsid node env dirname mktemp rm cat".split():
        (tools / name).symlink_to(shutil.which(name))
    sluice.env["PATH"] = str(tools)
    git(sluice, "init", "-q")
    return sluice


def take_off_path(sluice):
    os.unlink(shutil.which("sluice", path=sluice.env["PATH"]))


def note_plugin_installed(sluice):
    """Leaves the record that Claude Code keeps of an installed plugin."""
    record = sluice.home / ".claude/plugins/installed_plugins.json"
    record.parent.mkdir(parents=True)
    record.write_text('{"version": 2, "plugins": {"sluice@sluice": [{"scope": "user"}]}}')


def personal_file(sluice, host):
    return sluice.home.parent / PERSONAL_FILES[host]


def handlers(path):
    """Every handler in a JSON settings file."""
    groups = sum(json.loads(path.read_text())["hooks"].values(), [])
    return [handler for group in groups for handler in group.get("hooks", [group])]


def run_handler(sluice, handler, call, env=None):
    return subprocess.run(handler.get("command") or handler["bash"], shell=True, input=call,
                          cwd=sluice.cwd, env={**sluice.env, **(env or {})}, capture_output=True,
                          text=True)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*")
            if path.is_file() and not path.is_symlink()}
