"""libsluice as another program meets it: installed, from C and Python, and on threads."""
import ctypes
import os
import re
import subprocess
import sys

from support import duckdb
from support.library import EXAMPLES, LIBRARY, bindings
from support.program import BUILD, ROOT, SANITIZED, SANITIZER_ENV
from support.serving import SHOP, create_sqlite


def output(*command, status=0, **env):
    done = subprocess.run(command, capture_output=True, text=True,
                          env={**os.environ, **{name: str(value) for name, value in env.items()}})
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_it_exports_just_what_its_header_declares():
    exported = output("nm", "-D", "--defined-only", "--just-symbols", LIBRARY).split()
    declared = re.findall(r"(sluice_\w+)\(", (ROOT / "include/sluice.h").read_text())
    assert sorted(exported) == sorted(declared)


def test_it_calls_nothing_that_prints_or_exits():
    needed = output("nm", "-D", "--undefined-only", "--just-symbols", LIBRARY).split()
    banned = {"stdout", "stderr", "puts", "printf", "__printf_chk", "perror", "g_print",
              "g_printerr", "exit", "setenv", "g_setenv", "chdir", "setlocale"}
    assert banned & {name.partition("@")[0] for name in needed} == set()


def test_the_c_example_builds_with_pkg_config_and_with_cmake(tmp_path):
    prefix, shop = tmp_path / "prefix", create_sqlite(tmp_path / "shop.sqlite")
    output("cmake", "--install", BUILD, "--component", "library", "--prefix", prefix)
    flags = output("pkg-config", "--cflags", "--libs", "sluice",
                   PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    output("cc", "-std=c99", "-Wall", "-Werror", EXAMPLES / "example.c", *flags.split(),
           f"-Wl,-rpath,{prefix}/lib", "-o", tmp_path / "example")
    output("cmake", "-GNinja", "-S", EXAMPLES, "-B", tmp_path / "build", CMAKE_PREFIX_PATH=prefix)
    output("cmake", "--build", tmp_path / "build")
    for example in [tmp_path / "example", tmp_path / "build/example"]:
        assert output(example, shop, "SELECT count(*) AS n FROM orders") == "n\n4\n"
        assert output(example, shop, "DROP TABLE orders", status=1).startswith("not_a_query: ")


def test_the_python_example(sluice):
    sluice.run("seed", "demo.duckdb")
    lines = output(sys.executable, EXAMPLES / "example.py", sluice.cwd / "demo.duckdb",
                   LD_LIBRARY_PATH=LIBRARY.parent, HOME=sluice.home).splitlines()
    assert lines[:2] == ["check: table_not_allowed", "query: [[1]]"]
    assert lines[2].startswith("ask: [['cancelled', ") and lines[3] == "judge: unfiltered_write"


def test_a_callers_duckdb_is_guarded_and_left_as_it_was():
    settings = "SELECT name, value FROM duckdb_settings() ORDER BY name"
    with duckdb.Duck() as duck:
        duck.run(SHOP)
        before = duck.run(settings)
        with bindings.Sluice(library=str(LIBRARY)) as sluice:
            adopt = sluice.c.sluice_adopt_duckdb
            adopt.restype, adopt.argtypes = ctypes.c_void_p, [ctypes.c_void_p] * 5
            sluice.warehouse = adopt(duckdb.library()._handle, duck.connection, None, None, None)
            assert sluice.query("SELECT count(*) FROM orders")["rows"] == [[4]]
            assert sluice.query("DELETE FROM orders")["rule"] == "not_a_query"
            assert sluice.query("FROM read_csv('x.csv')")["rule"] == "file_access"
            duck.run("CREATE TABLE later AS SELECT 7 AS n")
            assert sluice.query("FROM later")["rows"] == [[7]]
        assert duck.run(settings) == before


def test_separate_handles_do_not_race(tmp_path):
    databases = [create_sqlite(tmp_path / "shop.sqlite"),
                 duckdb.create_duckdb(tmp_path / "shop.duckdb", SHOP)] * 3
    program = [SANITIZED / "bin/tests/api/threads"]
    # gcc 12's runtime fails under the widest address randomisation; turn that off where we may.
    if subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode == 0:
        program = ["setarch", "-R", *program]
    # The system's libraries are not instrumented, so their own locks are invisible.
    env = {**SANITIZER_ENV, "TSAN_OPTIONS": "ignore_noninstrumented_modules=1"}
    assert output(*program, tmp_path / "audit.jsonl", *databases, **env) == ""
    assert "data race" in output(*program, "--race", status=66, **env)
