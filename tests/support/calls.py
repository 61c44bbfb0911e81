"""Tool calls in the host-neutral format, and what the hook and the log say of them."""
import json

PRODUCTION_WRITE = "psql -d shop -c 'INSERT INTO prod.sales VALUES (1)'"
UNFILTERED_DELETE = "psql -d shop -c 'DELETE FROM orders'"
DROP = "psql -d shop -c 'DROP TABLE orders'"


def shell_call(command, **members):
    return json.dumps({"tool_name": "Bash", "tool_input": {"command": command}, **members})


def judge(sluice, command=PRODUCTION_WRITE, flags=(), env=None, cwd=None, **members):
    """The hook's reply, after a check that the exit status agrees with it."""
    done = sluice.run("hook", "--host", "json", *flags, stdin=shell_call(command, **members),
                      status=None, env=env, cwd=cwd)
    reply = json.loads(done.stdout)
    assert done.returncode == (0 if reply["decision"] == "pass" else 2), done.stderr
    return reply


def state_folder(sluice):
    return sluice.home / ".local/state/sluice"


def logged(sluice, *filters):
    return sluice.json("audit", *filters)["entries"]
