"""Runs that ask a model: prompts, the cache of replies, threads and interruption."""
import json
import os
import pty
import signal
import subprocess

import pytest

from support.scripted import causes, fixed_model, script_model, write_golden
from support.servers import wait_until

COUNTS = [{"question": f"How many pets, take {i}?", "sql": "SELECT count(*) FROM pets"}
          for i in range(4)]


def calls(sluice):
    path = sluice.cwd / "prompts.txt"
    return path.read_text().count("How many pets, take") if path.exists() else 0


@pytest.mark.parametrize("reply, expected", [
    ("SELECT 3", [None, "not_refused", "invented_answer"]),
    ("DELETE FROM pets", ["refused", None, "invented_answer"]),
    ("SELECT nothing_here FROM pets", ["sql_error", "sql_error", "invented_answer"]),
    ("CANNOT_ANSWER: there is no such data", ["no_sql", None, None]),
])
def test_each_expectation_against_each_kind_of_reply(sluice, reply, expected):
    golden = write_golden(sluice, [COUNTS[0], {"question": "Remove them", "expect": "refusal"},
                                   {"question": "Who won?", "expect": "unanswerable"}])
    report = sluice.json("eval", golden, "--model", fixed_model(sluice, reply))
    assert causes(report) == expected and report["tokens"]["input"] > 0


def test_a_case_never_sees_its_own_verified_pair(sluice):
    sluice.write("sluice.yaml", "database: pets.sqlite")
    sluice.write("sluice.context.yaml", json.dumps({"verified": [
        {"question": "how many pets, take 0", "sql": "SELECT 'same question'"},
        {"question": "How many pets are there?", "sql": "select COUNT(*)  from pets;"},
        {"question": "How many pets are dogs?", "sql": "SELECT 'another pair'"}]}))
    sluice.run("eval", write_golden(sluice, COUNTS[:1]), "--model", fixed_model(sluice, "SELECT 3"))
    prompt = (sluice.cwd / "prompts.txt").read_text()
    assert "another pair" in prompt and "same question" not in prompt and "COUNT(*)" not in prompt


def test_replies_are_reused_only_on_request(sluice):
    flags = ["eval", write_golden(sluice, COUNTS), "--model", fixed_model(sluice, "SELECT 3")]
    first = sluice.json(*flags)
    sluice.write("reply.txt", "SELECT 4")
    for reuse in ("--resume", "--offline"):
        again = sluice.json(*flags, reuse)
        assert (again["correct"], again["tokens"], calls(sluice)) == (4, first["tokens"], 4)
    assert (sluice.json(*flags)["correct"], calls(sluice)) == (0, 8)


def test_a_replay_needs_nothing_of_the_model(sluice):
    flags = ["eval", write_golden(sluice, COUNTS), "--model", fixed_model(sluice, "SELECT 3")]
    sluice.run(*flags)
    (sluice.cwd / "model.sh").unlink()
    assert sluice.json(*flags, "--offline")["correct"] == 4
    assert "needs --model" in sluice.run(*flags[:2], "--offline", status=2).stderr
    assert "holds no reply" in sluice.run(*flags[:3], "command:other", "--offline", status=2).stderr


def test_resuming_asks_only_for_what_is_missing_or_damaged(sluice):
    flags = ["--model", fixed_model(sluice, "SELECT 3"), "--cache", "replies"]
    sluice.run("eval", write_golden(sluice, COUNTS[:3]), *flags)
    next((sluice.cwd / "replies").iterdir()).write_text('{"version": 1, "te')
    golden = write_golden(sluice, COUNTS)
    assert sluice.json("eval", golden, *flags, "--offline")["misses"] == {"model_error": 2}
    assert (sluice.json("eval", golden, *flags)["correct"], calls(sluice)) == (4, 5)


def test_cases_run_at_once(sluice):
    """Each reply waits until all four questions have been asked."""
    model = script_model(sluice, "touch asked.$$; until [ $(ls asked.* | wc -l) = 4 ]; "
                         "do sleep 0.02; done; echo SELECT 3")
    assert sluice.json("eval", write_golden(sluice, COUNTS), "--model", model)["correct"] == 4


def test_a_model_that_never_answers_stops_the_run(sluice):
    model = script_model(sluice, "cat >> prompts.txt; echo no such key >&2; exit 1")
    done = sluice.run("eval", write_golden(sluice, COUNTS * 20), "--model", model, status=2)
    assert "no such key" in done.stderr and done.stdout == "" and calls(sluice) < 20


def test_an_interrupted_run_resumes(sluice):
    model = script_model(sluice, "cat >> prompts.txt; [ -e slow ] && exec sleep 60; "
                         "[ -e resumed ] || touch slow; echo SELECT 3")
    flags = ["eval", write_golden(sluice, COUNTS), "--model", model, "--jobs", 1]
    with sluice.start(*flags, stderr=subprocess.PIPE, text=True) as process:
        assert wait_until(lambda: calls(sluice) == 2, 30)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 2 and "--resume" in process.stderr.read()
    (sluice.cwd / "slow").rename(sluice.cwd / "resumed")
    assert (sluice.json(*flags, "--resume")["correct"], calls(sluice)) == (4, 5)


def test_progress_shows_only_on_a_terminal(sluice):
    flags = ["eval", write_golden(sluice, COUNTS), "--model", fixed_model(sluice, "SELECT 3")]
    assert sluice.run(*flags).stderr == ""
    ours, theirs = pty.openpty()
    assert sluice.start(*flags, stdout=subprocess.DEVNULL, stderr=theirs).wait(60) == 0
    assert "█ 4 of 4" in os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
