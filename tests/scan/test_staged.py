"""`scan --staged` reads what git will commit, whatever git's settings and state."""
import pytest

from support.made_up_secrets import fill
from support.repository import KEY, OTHER_KEY, Repository

FILLER = "".join(f"line {number} of a model\n" for number in range(30))


def test_the_first_commit(repo):
    assert repo.blocked() == []
    repo.stage("a.txt", f"one\n{KEY}\n")
    assert repo.blocked() == [("a.txt", 2)]


def test_a_partly_staged_file_counts_as_staged(repo, sluice):
    repo.stage("a.txt", KEY)
    sluice.write("a.txt", "clean")
    repo.stage("b.txt", "clean")
    sluice.write("b.txt", KEY)
    assert repo.blocked() == [("a.txt", 1)]


@pytest.mark.parametrize("content, lines", [
    (f"new\nkey = {KEY}\nmore\n", []),
    (f"key = {KEY}\r\n", []),
    (f"key = {KEY} # sluice:allow\n", []),
    (f"renamed = {KEY}\n", [1]),
    (f"key = {KEY}\nkey = {KEY}\n", [2]),
    (f"key = {KEY}\nkey = {OTHER_KEY}\n", [2]),
], ids=["untouched", "line endings", "suppressed later", "edited", "copied", "another"])
def test_an_old_secret_blocks_only_on_an_added_line(repo, content, lines):
    repo.commit("a.txt", f"key = {KEY}\n")
    repo.stage("a.txt", content)
    assert repo.blocked() == [("a.txt", line) for line in lines]


def test_a_new_key_under_an_old_header(repo):
    repo.commit("key.pem", fill("{pem}", seed=1))
    repo.stage("key.pem", fill("{pem}", seed=2))
    assert repo.blocked() == [("key.pem", 1)]


def test_a_rename_with_an_edit_and_a_deletion(repo):
    repo.commit("gone.txt", KEY)
    repo.commit("old.txt", f"{KEY}\n{FILLER}")
    repo.git("config", "diff.renames", "false")
    repo.git("rm", "gone.txt")
    repo.git("mv", "old.txt", "new.txt")
    assert repo.blocked() == []
    repo.stage("new.txt", f"{KEY}\n{FILLER}{OTHER_KEY}\n")
    assert repo.blocked() == [("new.txt", 32)]


@pytest.mark.parametrize("name", ["a b.txt", "a\nb.txt", "données/é.txt", ":a", "-a", 'a"\tb',
                                  "package-lock.json", "poetry.lock", "a.png"])
def test_any_path(repo, name):
    repo.stage(name, KEY)
    assert repo.blocked() == [(name, 1)]


@pytest.mark.parametrize("content", [
    f"\0\1\2\n\0{KEY}\0".encode(),
    f"\ufeff上\r\n{KEY}\r\n".encode("utf-16-le"),
    f"\ufeff上\r\n{KEY}\r\n".encode("utf-16-be"),
    f"\ufeffone\r\n{KEY}\r\n".encode(),
    b"caf\xe9\n" + KEY.encode(),
    f"one\n{'word ' * 1_000_000}{KEY} {'word ' * 100_000}".encode(),
], ids=["NUL", "UTF-16LE", "UTF-16BE", "BOM and CRLF", "Latin-1", "long line"])
def test_any_content(repo, content):
    repo.stage("a.txt", content)
    assert repo.blocked() == [("a.txt", 2)]


@pytest.mark.parametrize("attribute, settings", [
    ("-diff", {}),
    ("binary", {}),
    ("diff=hide", {"diff.hide.textconv": "true"}),
    ("diff=hide", {"diff.hide.command": "true", "diff.external": "true"}),
    ("", {"color.ui": "always", "diff.noprefix": "true", "core.abbrev": "5"}),
    ("", {"diff.relative": "true", "diff.orderFile": "absent", "diff.renames": "copies"}),
    ("", {"log.showRoot": "false", "log.showSignature": "true", "format.pretty": "oneline"}),
])
def test_no_setting_hides_a_line(repo, sluice, attribute, settings):
    sluice.write(".gitattributes", f"*.txt {attribute}\n")
    folder = sluice.write("below/other", "").parent
    repo.stage("a.txt", KEY)
    for name, value in settings.items():
        repo.git("config", name, value)
    assert repo.blocked(cwd=folder) == [("a.txt", 1)]
    repo.git("commit", "-qm", "leak")
    assert repo.blocked("--range", "HEAD", cwd=folder) == [("a.txt", 1)]


def test_a_replaced_object_hides_nothing(repo):
    repo.stage("a.txt", KEY)
    repo.stage("b.txt", "clean")
    repo.git("replace", *repo.git("rev-parse", ":a.txt", ":b.txt").split())
    assert repo.blocked() == [("a.txt", 1)]


@pytest.mark.parametrize("branches", [["one"], ["one", "two"]])
def test_a_merge_answers_only_for_what_no_parent_had(repo, branches):
    repo.commit("base.txt", FILLER)
    for branch in branches:
        repo.git("checkout", "-qb", branch, "main")
        repo.commit(f"{branch}.txt", f"{KEY}\n")
    repo.git("checkout", "-q", "main")
    repo.commit("main.txt", "main\n")
    repo.git("merge", "--no-commit", *branches)
    assert repo.blocked() == []
    repo.stage("one.txt", f"{KEY}\n{OTHER_KEY}\n")
    assert repo.blocked() == [("one.txt", 2)]
    repo.git("commit", "-qm", "merge")
    assert repo.blocked("--range", "HEAD^!") == [("one.txt", 2)]


def test_a_conflict_is_an_error(repo, sluice):
    repo.commit("a.txt", "base\n")
    repo.git("checkout", "-qb", "side")
    repo.commit("a.txt", "side\n")
    repo.git("checkout", "-q", "main")
    repo.commit("a.txt", "main\n")
    repo.git("merge", "side", status=1)
    assert "a.txt has a conflict" in sluice.run("scan", "--staged", status=2).stderr


@pytest.mark.parametrize("command", [
    ["update-index", "--split-index"],
    ["sparse-checkout", "set", "--cone", "--sparse-index", "kept"],
    ["update-index", "--index-version", "4"],
])
def test_any_kind_of_index(repo, command):
    repo.commit("kept/a.txt", "one\n")
    repo.commit("left/b.txt", KEY)
    repo.git(*command)
    repo.stage("kept/a.txt", f"one\n{KEY}\n")
    assert repo.blocked() == [("kept/a.txt", 2)]


def test_a_sha256_repository(sluice):
    repo = Repository(sluice, "--object-format=sha256")
    repo.commit("a.txt", f"{KEY}\n")
    repo.stage("a.txt", f"{KEY}\n{OTHER_KEY}\n")
    assert repo.blocked() == [("a.txt", 2)]
    assert repo.blocked("--range", "HEAD") == [("a.txt", 1)]


def test_a_submodule_is_scanned_in_its_own_commits(repo, sluice):
    inner = sluice.write("inner/a.txt", KEY).parent
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "inner"]):
        repo.git(*command, cwd=inner)
    repo.git("submodule", "add", "./inner", "inner")
    repo.git("submodule", "absorbgitdirs")
    repo.git("config", "diff.submodule", "diff")
    repo.stage("z.txt", KEY)
    assert repo.blocked() == [("z.txt", 1)]
    sluice.write("inner/b.txt", KEY)
    repo.git("add", ".", cwd=inner)
    assert repo.blocked(cwd=inner) == [("b.txt", 1)]


def test_more_files_than_are_asked_for_at_once(repo, sluice):
    for content in (f"{KEY}\n", f"{KEY}\n{OTHER_KEY}\n"):
        repo.git("commit", "-qm", "earlier", "--allow-empty")
        for number in range(300):
            sluice.write(f"{number}.txt", f"{number}\n{content}")
        repo.git("add", ".")
    assert sorted(repo.blocked()) == sorted((f"{number}.txt", 3) for number in range(300))


def test_when_git_fails_nothing_passes(repo, sluice):
    repo.stage("a.txt", "clean")
    assert "git" in sluice.run("scan", "--staged", status=2, env={"PATH": "/absent"}).stderr
    outside = sluice.run("scan", "--staged", status=2, cwd=sluice.home)
    assert "not a git repository" in outside.stderr
    blob = repo.git("rev-parse", ":a.txt").strip()
    (sluice.cwd / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "a.txt" in sluice.run("scan", "--staged", status=2).stderr
    sluice.write(".git/index", "broken")
    assert "index" in sluice.run("scan", "--staged", status=2).stderr
