"""Ranges and folders, the three forms of report, suppressions and exclusions."""
import json
import os

import pytest

from support.made_up_secrets import fill
from support.program import ROOT
from support.repository import KEY, OTHER_KEY


def test_a_range_finds_a_secret_that_was_removed_again(repo, sluice):
    repo.commit("old.txt", OTHER_KEY)
    repo.git("tag", "start")
    repo.commit("a.txt", f"one\n{KEY}\n")
    leak = repo.git("rev-parse", "HEAD").strip()
    repo.commit("a.txt", f"zero\none\n{KEY}\n")
    repo.commit("a.txt", "clean\n")
    [finding] = sluice.json("scan", "--range", "start..HEAD", status=1)["findings"]
    assert (finding["path"], finding["line"], finding["commit"]) == ("a.txt", 2, leak)
    assert repo.blocked("--range", "HEAD~2..HEAD") == []


@pytest.mark.parametrize("args, cause", [
    (["--range", "absent..HEAD"], "absent"),
    (["--range=--output=written"], "written"),
    (["absent.txt"], "absent.txt"),
    ([], "--staged"),
    (["--staged", "."], "just one"),
])
def test_bad_arguments_are_errors(repo, sluice, args, cause):
    repo.commit("a.txt", "clean")
    assert cause in sluice.run("scan", *args, status=2).stderr
    assert not (sluice.cwd / "written").exists()


def test_a_folder_is_walked_in_order_without_links_pipes_or_git(repo, sluice):
    for name in ("b/.env", "a.txt", ".git/leak"):
        sluice.write(name, KEY)
    (sluice.cwd / "loop").symlink_to(".")
    (sluice.cwd / "link").symlink_to("a.txt")
    os.mkfifo(sluice.cwd / "pipe")
    assert repo.blocked(".") == [("a.txt", 1), ("b/.env", 1)]
    assert repo.blocked("link", "/dev/stdin", stdin=KEY) == [("/dev/stdin", 1), ("link", 1)]


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_no_report_holds_the_secret(sluice, form):
    sluice.write("a \x1b.txt", f"\n{KEY}")
    done = sluice.run("scan", "--format", form, ".", status=1)
    assert "aws_access_key_id" in done.stdout and "revoke" in done.stdout
    assert KEY[4:10] not in done.stdout + done.stderr and "\x1b" not in done.stdout


def test_sarif(sluice):
    sluice.write("a b.txt", fill(f"{KEY}\n{{alnum_32}}\n{KEY} # gitleaks:allow\n"))
    [run] = json.loads(sluice.run("scan", "--format", "sarif", ".", status=1).stdout)["runs"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [
        "aws_access_key_id", "high_entropy"]
    assert [(r["level"], "suppressions" in r) for r in run["results"]] == [
        ("error", False), ("warning", False), ("error", True)]
    assert run["results"][1]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b.txt"}, "region": {"startLine": 2}}


@pytest.mark.parametrize("marker", ["sluice:allow", "gitleaks:allow", "pragma: allowlist secret"])
def test_ranges_and_folders_honour_and_list_suppressions(repo, sluice, marker):
    repo.commit("a.txt", f"{KEY} # {marker}\n")
    for args in (["."], ["--range", "HEAD"]):
        report = sluice.json("scan", *args)
        assert (report["findings"], len(report["suppressed"])) == ([], 1)
        assert "a.txt:1: suppressed" in sluice.run("scan", *args).stdout
    repo.stage("a.txt", f"{KEY}\n")
    assert repo.blocked() == [("a.txt", 1)]


def test_only_a_committed_exclusion_counts_for_a_commit(repo, sluice):
    policy = "scan: {exclude: [fixtures/, '*.snap', docs/keys.md]}\n"
    names = ["a/fixtures/b/c.txt", "a/x.snap", "docs/keys.md", "other/docs/keys.md"]
    repo.stage("sluice.yaml", policy)
    for name in names:
        repo.stage(name, KEY)
    assert len(repo.blocked()) == len(names)
    repo.git("commit", "-qm", "exclude", "sluice.yaml")
    assert repo.blocked() == repo.blocked(".") == [("other/docs/keys.md", 1)]
    assert repo.blocked(".", cwd=sluice.cwd / "docs") == []
    repo.git("commit", "-qm", "add")
    assert repo.blocked("--range", "HEAD") == [("other/docs/keys.md", 1)]


def test_a_broken_committed_policy_excludes_nothing_and_can_be_repaired(repo, sluice):
    repo.commit("sluice.yaml", "scan: {exclude: ['*']}\nnonsense: 1\n")
    repo.stage("sluice.yaml", "scan: {exclude: ['*']}\n")
    assert "invalid" in sluice.run("scan", "--staged").stderr
    repo.stage("a.txt", KEY)
    assert repo.blocked() == [("a.txt", 1)]


def test_our_own_source_scans_clean(sluice):
    ours = "src tests docs bench evals examples fuzz plugin scripts web README.md".split()
    assert sluice.json("scan", *ours, cwd=ROOT)["findings"] == []
