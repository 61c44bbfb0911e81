"""The mock, and programs as models."""
import json
import signal
import subprocess
from pathlib import Path

import pytest

from support.scripted import script_model
from support.servers import wait_until


def has_ended(pid_file):
    status = Path(f"/proc/{pid_file.read_text().strip()}/stat")
    try:
        return status.read_text().split()[2] == "Z"
    except OSError:
        return True


def test_the_mock_says_how_to_name_a_real_model(ask):
    message = ask("mock", status=2).stderr
    assert "only the demo questions" in message and "--model openai:NAME" in message


def test_the_mock_overlooks_case_and_punctuation(ask):
    assert "not_a_query" in ask("mock", question="drop the ORDERS table!", status=1).stdout


@pytest.mark.parametrize("name", ["gpt-4", "openai:", ""])
def test_an_unknown_model_is_a_usage_error(ask, name):
    assert "names no model" in ask(name, status=2).stderr


def test_the_environment_can_name_the_model(sluice, ask):
    answer = sluice.json("ask", "--db", "pets.sqlite", "q",
                         env={"SLUICE_MODEL": "command:echo SELECT 7"})
    assert answer["rows"] == [[7]]


def test_a_command_is_a_path_or_a_shell_line(sluice, ask):
    spaced = script_model(sluice, "echo SELECT 1", name="my model.sh")
    script_model(sluice, "echo SELECT 1", name="here.sh")
    piped = "command:grep -c 'How many' /dev/stdin | sed 's/^/SELECT /'"
    for name in (spaced, "command:./here.sh", piped):
        assert json.loads(ask(name).stdout)["rows"] == [[1]]


def test_a_long_prompt_may_go_unread_or_be_echoed(sluice, ask):
    sluice.write("sluice.context.yaml", f"terms: {{pet: {'long ' * 100_000}}}")
    for body in ("exec <&-; echo SELECT 1", "cat >&2; echo SELECT 1"):
        assert json.loads(ask(script_model(sluice, body)).stdout)["rows"] == [[1]]


def test_what_a_command_leaves_running_is_not_waited_for(sluice, ask):
    ask(script_model(sluice, "tail -f /dev/null & echo $! > pid; echo SELECT 1"))
    subprocess.run(["kill", (sluice.cwd / "pid").read_text().strip()], check=True)


@pytest.mark.parametrize("body, complaint", [
    ("echo SELECT 1; echo out of memory >&2; exit 3", "status 3: out of memory"),
    ("printf 'SELECT * FROM pets'; kill -9 $$", "model's command"),
    ("no-such-program", "not found"),
    ("yes", "over 4 MiB"),
    ("true", "held no SQL"),
])
def test_a_command_that_fails_gives_no_rows(sluice, ask, body, complaint):
    done = ask(script_model(sluice, body), status=2)
    assert complaint in done.stderr and done.stdout == ""


def test_a_nul_does_not_end_a_query_early(sluice, ask):
    done = ask(script_model(sluice, r"printf 'SELECT * FROM pets \0 WHERE 0 0'"), status=None)
    assert done.returncode != 0 and "Rex" not in done.stdout


STALLS = "printf 'SELECT * FROM pets'; sleep 100 & echo $! > new; mv new pid; wait"


def test_a_stalled_command_is_stopped_with_its_children(sluice, ask):
    done = ask(script_model(sluice, STALLS), "--model-timeout", 0.5, status=2)
    assert "did not finish" in done.stderr and done.stdout == ""
    assert wait_until(lambda: has_ended(sluice.cwd / "pid"), 10)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_command(sluice, ask, sent):
    with sluice.start("ask", "--db", "pets.sqlite", "--model", script_model(sluice, STALLS),
                      stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b"a question\n" if sent == signal.SIGINT else b"one\nanother\n")
        process.stdin.close()
        assert wait_until((sluice.cwd / "pid").exists, 30)
        process.send_signal(sent)
        assert process.wait(30) == 2
    assert wait_until(lambda: has_ended(sluice.cwd / "pid"), 10)
