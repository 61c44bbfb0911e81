"""Installs sluice each way outside the checkout, and uses it as an ordinary user."""
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.program import BUILD, ROOT

pytestmark = pytest.mark.install

NOBODY = 65534
ORDINARY = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def outside():
    """A folder that any user can reach, which pytest's own is not."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


@pytest.fixture(scope="module")
def packages():
    run("make", "package", cwd=ROOT)
    return {suffix: max(BUILD.glob(f"sluice*.{suffix}"), key=os.path.getmtime)
            for suffix in ("deb", "tar.gz")}


def assert_works(prefix, outside):
    def use(*args, stdin=""):
        return subprocess.run([prefix / "bin/sluice", *args], input=stdin, cwd=outside, text=True,
                              env={"HOME": str(outside / "home"), "PATH": "/nonexistent"},
                              capture_output=True, **ORDINARY)

    demo = use("demo")
    assert demo.returncode == 0 and "Refused before it ran" in demo.stdout, demo.stderr
    call = {"tool_name": "Bash", "tool_input": {"command": "psql -c 'DROP TABLE prod.orders'"},
            "cwd": str(outside)}
    hook = use("hook", "--host", "json", stdin=json.dumps(call))
    assert json.loads(hook.stdout)["rule"] == "production_destructive"
    for name in ("lib/sluice/libduckdb.so", "share/doc/sluice/licenses/duckdb",
                 "share/doc/sluice/licenses/vega-lite", "share/man/man1/sluice.1",
                 "share/bash-completion/completions/sluice", "include/sluice.h"):
        assert (prefix / name).is_file() and not (prefix / name).is_symlink(), name


def test_install_and_uninstall(outside):
    where = [f"DESTDIR={outside}/stage", "PREFIX=/opt/tools"]
    prefix = outside / "stage/opt/tools"
    run("make", "install", *where, cwd=ROOT)
    assert_works(prefix, outside)
    (prefix / "bin/other").touch()
    run("make", "uninstall", *where, cwd=ROOT)
    assert [path.name for path in prefix.rglob("*")
            if not path.is_dir() or "sluice" in path.name] == ["other"]


def test_the_tarball_runs_wherever_it_is_put(packages, outside):
    prefix = outside / "a folder"
    prefix.mkdir()
    run("tar", "-xf", packages["tar.gz"], "--strip-components=1", "-C", prefix)
    assert_works(prefix, outside)


def test_the_deb_runs(packages, outside):
    run("dpkg-deb", "--extract", packages["deb"], outside / "root")
    assert_works(outside / "root/usr", outside)


def test_the_deb_depends_on_every_library_linked_or_loaded(packages):
    fields = run("dpkg-deb", "--field", packages["deb"], "Depends")
    provided = run("dpkg-query", "--listfiles", *(name.split()[0] for name in fields.split(",")))
    named = b"".join((BUILD / name).read_bytes() for name in ("bin/sluice", "lib/libsluice.so"))
    libraries = set(re.findall(rb"(?<=\0)lib[\w.+-]+\.so\.\w+(?=\0)", named))
    assert b"libpq.so.5" in libraries
    assert [name for name in libraries if f"/{name.decode()}\n" not in provided
            and not name.startswith(b"libsluice")] == []


def test_a_clone_installs_and_is_not_needed_afterwards(outside):
    run("git", "clone", "--quiet", f"file://{ROOT}", outside / "clone")
    run("make", "install", f"PREFIX={outside}/prefix", cwd=outside / "clone")
    shutil.rmtree(outside / "clone")
    assert_works(outside / "prefix", outside)
