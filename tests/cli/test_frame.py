"""What every command shares: help, suggestions, the manual, colour and a failing stdout."""
import os
import pty
import re
import subprocess

import pytest

from support.program import PROGRAM


def command_names(sluice):
    return re.findall(r"(?m)^  ([a-z]+) ", sluice.run("--help").stdout)


def test_version(sluice):
    assert re.fullmatch(r"sluice \d+\.\d+\.\d+\n", sluice.run("--version").stdout)


def test_each_command_has_help_with_an_example_and_a_place_in_the_manual(sluice):
    manual = sluice.run("manual", "man").stdout
    names = command_names(sluice)
    assert "check" in names
    for name in names:
        text = sluice.run(name, "--help").stdout
        assert f"sluice {name}" in text.split("Example:")[1]
        assert sluice.run("help", name).stdout == text
        section = manual.split(f".SS sluice {name} ")[1].split(".SS")[0]
        for option in re.findall(r"(?m)^  (--[a-z-]+)", text):
            assert option.replace("-", "\\-") in section


@pytest.mark.parametrize("args, message", [
    (["chekc"], 'did you mean "check"?'),
    (["frobnicate"], "`sluice --help` lists them"),
    (["check", "--dialcet", "x"], "did you mean --dialect?"),
    (["check", "--dialect"], "--dialect needs a value"),
    (["check", "--format", "xml"], '--format takes text|json, not "xml"'),
    (["check", "SELECT", "1"], "put text with spaces in quotes"),
    (["seed"], "seed needs FILE"),
])
def test_usage_errors_say_what_to_do(sluice, args, message):
    done = sluice.run(*args, status=2)
    assert message in done.stderr and done.stdout == ""


@pytest.mark.parametrize("line, offered", [
    ("sluice ch", "check"),
    ("sluice check --dia", "--dialect"),
    ("sluice check --format j", "json"),
    ("sluice check ", ""),
])
def test_bash_completion(sluice, line, offered):
    words = line.split(" ")
    script = sluice.run("manual", "bash").stdout + """
        COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _sluice sluice "${@: -1}" "${@: -2:1}"
        echo -n "${COMPREPLY[*]}" """
    assert subprocess.check_output(["bash", "-c", script, "bash", *words], text=True) == offered


@pytest.mark.parametrize("env, coloured", [({}, True), ({"NO_COLOR": "1"}, False),
                                           ({"TERM": "dumb"}, False)])
def test_colour_on_a_terminal(sluice, env, coloured):
    ours, theirs = pty.openpty()
    sluice.start("check", "SELECT 1", stdout=theirs, env=env).wait()
    assert (b"\x1b[" in os.read(ours, 100)) == coloured
    os.close(ours)
    os.close(theirs)


def test_a_result_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([PROGRAM, "check", "SELECT 1"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"No space left" in done.stderr
