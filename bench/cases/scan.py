"""The secret scan beside what git, or md5sum, needs just to deliver the same bytes."""
import os
import random
import subprocess
import sysconfig
from pathlib import Path
from typing import Iterator

from measure import ROOT, SLUICE, Row, compare

STAGED_BYTES = 100_000_000
COMMITS = 5000
MANY_FILES = 50_000
SOURCES = [Path("/usr/include"), Path(sysconfig.get_path("stdlib")),
           (ROOT / "node_modules").resolve()]
# Real source holds private keys for tests, so the scan may rightly exit 1.
SCAN = ["sh", "-c", '"$0" scan "$@"; [ $? -le 1 ]', str(SLUICE)]


def git(folder: Path, *args: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com",
                           *args], cwd=folder, input=stdin, check=True, capture_output=True).stdout


def repository(folder: Path) -> Path:
    folder.mkdir()
    git(folder, "init", "-q", "-b", "main")
    return folder


def source_files() -> Iterator[bytes]:
    for source in SOURCES:
        for path in sorted(source.rglob("*")):
            if path.suffix in (".h", ".py", ".js", ".ts") and path.is_file():
                yield path.read_bytes()


def small_commit(folder: Path) -> Row:
    for number, content in zip(range(300), source_files()):
        (folder / f"{number}.txt").write_bytes(content)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "start")
    for number in range(3):
        with open(folder / f"{number}.txt", "a") as file:
            file.write("select * from orders\n" * 10)
    git(folder, "add", ".")
    return compare("scan, a small commit", [SLUICE, "scan", "--staged"], "git diff --cached",
                   ["git", "diff", "--cached"], folder, runs=200, target=3)


def large_commit(folder: Path) -> Row:
    size = 0
    for number, content in enumerate(source_files()):
        size += (folder / f"{number}.txt").write_bytes(content)
        if size >= STAGED_BYTES:
            break
    git(folder, "add", ".")
    (folder / ".git/blobs").write_bytes(
        b"".join(line.split()[1] + b"\n" for line in git(folder, "ls-files", "-s").splitlines()))
    return compare(f"scan, {size / 1e6:.0f} MB staged", [*SCAN, "--staged"], "git cat-file --batch",
                   ["sh", "-c", "git cat-file --batch <.git/blobs"], folder, runs=5, target=1.5)


def long_range(folder: Path) -> Row:
    chance = random.Random(1)
    files = [content[:8000] for _, content in zip(range(200), source_files())]
    stream = []
    for commit in range(COMMITS):
        number = chance.randrange(len(files))
        files[number] += b"select %d from orders\n" % commit
        stream.append(b"commit refs/heads/main\ncommitter bench <bench@example.com> %d +0000\n"
                      b"data 0\nM 644 inline %d.txt\ndata %d\n%s\n"
                      % (commit, number, len(files[number]), files[number]))
    git(folder, "fast-import", stdin=b"".join(stream))
    return compare(f"scan, {COMMITS:,} commits", [*SCAN, "--range", "main"], "git log -p",
                   ["git", "log", "-p", "main"], folder, runs=5)


def beside_md5sum(feature: str, folder: Path, *paths: Path) -> Row:
    return compare(feature, [*SCAN, *paths], "md5sum",
                   ["find", *paths, "-type", "f", "-exec", "md5sum", "{}", "+"], folder, runs=5,
                   target=1)


def rows(folder: Path) -> Iterator[Row]:
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
    yield small_commit(repository(folder / "small"))
    yield large_commit(repository(folder / "large"))
    yield long_range(repository(folder / "range"))
    yield beside_md5sum("scan, folders of real source", folder, *SOURCES)
    for number in range(MANY_FILES):
        path = folder / f"many/{number % 100}/{number}.sql"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"select {number} from orders\n")
    yield beside_md5sum(f"scan, {MANY_FILES:,} small files", folder, folder / "many")
