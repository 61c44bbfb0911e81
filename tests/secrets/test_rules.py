"""Each rule against made-up secrets and decoys, through `sluice scan` and through masking.

tokens.txt has a rule and a template on each line. In blocked.txt and allowed.txt, a line
`=== RULE PATH` opens the content of a file that the rule must block, or that nothing may block.
"""
import re
from itertools import cycle
from pathlib import Path

import pytest

from support.made_up_secrets import Maker, fill
from support.program import ROOT

HERE = Path(__file__).parent
SEEDS = range(25)
TOKENS = [line.split() for line in (HERE / "tokens.txt").read_text().splitlines()]
TOKEN_SETTINGS = [("a.env", "X={0}"), ("a.py", "call('{0}')"), ("a.json", '["a\\n{0}\\n"]'),
                  ("a.yml", "password: {0}"), ("a.md", "Use `{0}`.")]


def read_files(name):
    parts = re.split(r"^=== (\S+) (\S+)\n", (HERE / name).read_text(), flags=re.M)
    return list(zip(parts[1::3], parts[2::3], parts[3::3]))


BLOCKED = read_files("blocked.txt")
ALLOWED = read_files("allowed.txt")
PLANTED = BLOCKED + [(rule, path, setting.format(token))
                     for (rule, token), (path, setting) in zip(TOKENS, cycle(TOKEN_SETTINGS))]


def blocking_rules(sluice, files):
    """For each (path, content), the rules that block it."""
    for index, (path, content) in enumerate(files):
        sluice.write(f"{index}/{path}", content)
    rules = [set() for _ in files]
    for finding in sluice.json("scan", ".", status=None)["findings"]:
        if finding["severity"] == "block":
            rules[int(finding["path"].split("/")[0])].add(finding["rule"])
    return rules


def test_planted_secrets_are_blocked_by_their_rules(sluice):
    cases = [(rule, path, template, fill(template, f"{seed} {template}"))
             for rule, path, template in PLANTED for seed in SEEDS]
    found = blocking_rules(sluice, [(path, content) for _, path, _, content in cases])
    missed = [case for case, rules in zip(cases, found) if not rules]
    print(f"{len(cases) - len(missed)} of {len(cases)} blocked", *(c[3] for c in missed), sep="\n")
    assert len(missed) < len(cases) / 200
    named = {case[2] for case, rules in zip(cases, found) if case[0] in rules}
    assert [template for _, _, template in PLANTED if template not in named] == []


def test_decoys_are_never_blocked(sluice):
    files = [(path, fill(template, seed)) for _, path, template in ALLOWED for seed in SEEDS]
    files += [("a.md", re.sub(r"\{\w+?(?:_(\d+))?\}", lambda m: filler * int(m[1] or 36), token))
              for _, token in TOKENS for filler in "xX0"]
    blocking_rules(sluice, files)
    findings = sluice.json("scan", ".", status=None)["findings"]
    assert {(f["rule"], (sluice.cwd / f["path"]).read_text().split("\n")[f["line"] - 1])
            for f in findings if f["severity"] == "block"} == set()


def test_every_rule_has_both_examples_and_is_documented():
    tables = "".join(path.read_text() for path in (ROOT / "src/secrets").glob("*_rules.c"))
    rules = set(re.findall(r'(?:TOKEN\(|CREDENTIAL\(|\.name =)\s*"(\w+)"', tables))
    blocking = rules - {"high_entropy", "possible_password"}
    assert blocking == {rule for rule, _, _ in PLANTED}
    assert blocking <= {case[0] for case in ALLOWED + TOKENS}
    assert rules <= set(re.findall(r"`(\w+)`", (ROOT / "docs/secrets.md").read_text()))


def test_errors_mask_what_the_scan_blocks(sluice):
    leaked = []
    for _, path, template in PLANTED:
        maker = Maker(template)
        message = sluice.run(maker.fill(template), status=2).stderr
        if path != ".pgpass" and maker.made and max(maker.made, key=len)[-20:] in message:
            leaked.append(message)
    assert leaked == []


@pytest.mark.parametrize("template, rule", [
    ("value = '{alnum_32}'", "high_entropy"),
    ("{base_44}", "high_entropy"),
    ("api_key: '{hex_32}'", "high_entropy"),
    ("Authorization: Bearer {lower_40}", "high_entropy"),
    ("password = '{chosen}'", "possible_password"),
])
def test_a_guess_only_warns_and_is_not_called_clean(sluice, template, rule):
    sluice.write("a.py", fill(template))
    assert [(f["rule"], f["severity"]) for f in sluice.json("scan", "a.py")["findings"]] == [
        (rule, "warn")]
    assert sluice.run("scan", "a.py").stdout.endswith("0 blocked, 1 warning\n")


@pytest.mark.parametrize("rule", ["private_key", "high_entropy"])
def test_public_keys_and_hashes_do_not_even_warn(sluice, rule):
    sluice.write("a", fill(next(template for name, _, template in ALLOWED if name == rule)))
    assert sluice.json("scan", "a")["findings"] == []
