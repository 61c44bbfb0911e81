"""`sluice init --mcp`."""
import json
import subprocess
import tomllib

import pytest

from support.program import PROGRAM
from support.wired import ALL_HOSTS, git, snapshot

PASSWORD = "hunter" + "2Xq9z"


def server(repo, name=".mcp.json"):
    return json.loads((repo.cwd / name).read_text())["mcpServers"]["sluice"]


def test_every_host_gets_a_command_that_answers(repo):
    data = repo.write("sales.csv", "n\n1\n")
    repo.run("init", *ALL_HOSTS, "--mcp", "--db", "sales.csv")
    entry = {"command": str(PROGRAM.resolve()), "args": ["mcp", "--db", str(data)]}
    words = [entry["command"], *entry["args"]]
    for name in ".mcp.json", ".gemini/settings.json", ".cursor/mcp.json":
        assert server(repo, name) == entry
    codex = tomllib.loads((repo.cwd / ".codex/config.toml").read_text())
    assert codex == {"mcp_servers": {"sluice": entry}}
    assert json.loads((repo.cwd / "opencode.json").read_text())["mcp"]["sluice"]["command"] == words
    assert git(repo, "status", "--porcelain").stdout == "?? sales.csv\n"
    done = subprocess.run(words, input='{"jsonrpc":"2.0","id":1,"method":"ping"}\n', env=repo.env,
                          capture_output=True, text=True)
    assert "result" in json.loads(done.stdout)


def test_a_tracked_file_gets_no_path_of_this_machine_and_keeps_the_rest(repo):
    repo.write("sales.csv", "n\n1\n")
    repo.write(".mcp.json", '{"mcpServers": {"other": {}, "sluice": {"env": {"A": "1"}}}}')
    config = '# mine\n[mcp_servers.sluice]\ncommand = "old"\n\n[features]\nx = true\n'
    codex = repo.write(".codex/config.toml", config)
    git(repo, "add", ".")
    repo.run("init", "--host", "claude", "--host", "codex", "--mcp", "--db", "sales.csv")
    entry = {"command": "sluice", "args": ["mcp", "--db", "sales.csv"]}
    assert server(repo) == {**entry, "env": {"A": "1"}}
    assert tomllib.loads(codex.read_text())["mcp_servers"] == {"sluice": entry}
    repo.run("init", "--remove")
    assert json.loads((repo.cwd / ".mcp.json").read_text()) == {"mcpServers": {"other": {}}}
    assert codex.read_text() == "# mine\n[features]\nx = true\n"


@pytest.mark.parametrize("given, written", [
    ("postgresql://app:{}@db:5432/shop", "postgresql://app@db:5432/shop"),
    ("mysql://app:a@/{}@db/shop?ssl-mode=REQUIRED", "mysql://app@db/shop?ssl-mode=REQUIRED"),
    ("postgres://db/shop?password={}&sslmode=require", "postgres://db/shop?sslmode=require"),
    ("trino://me@db:8443/a/b?accessToken={}", "trino://me@db:8443/a/b"),
    ("postgres://db:5432/shop?user=a@b&sslpassword={}", "postgres://db:5432/shop?user=a@b")])
def test_no_password_is_written_or_shown(repo, given, written):
    done = repo.run("init", *ALL_HOSTS, "--mcp", "--db", given.format(PASSWORD))
    assert server(repo)["args"][-1] == written and ".pgpass" in done.stdout
    assert PASSWORD not in done.stdout + done.stderr + str(snapshot(repo.home.parent))


@pytest.mark.parametrize("flags, cause", [
    (["--mcp"], "--db"), (["--db", "a.csv"], "--mcp"), (["--mcp", "--db", "no.csv"], "no.csv")])
def test_a_missing_database_is_named(repo, flags, cause):
    done = repo.run("init", "--host", "claude", *flags, status=2)
    assert cause in done.stdout + done.stderr and not (repo.cwd / ".mcp.json").exists()
