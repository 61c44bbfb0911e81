"""Runs page_test.js in Chromium against a server on the demo warehouse."""
import os
import shutil
import subprocess
from pathlib import Path

from support.serving import HttpServer, suspend_a_write


def test_the_page(sluice):
    suspend_a_write(sluice)
    sluice.run("seed", "demo.duckdb")
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert chromium, "install Chromium, or name it in CHROMIUM"
    with HttpServer(sluice, "--db", "demo.duckdb") as server:
        done = subprocess.run(["node", Path(__file__).with_name("page_test.js")], text=True,
                              env={**sluice.env, "LINK": server.link, "CHROMIUM": chromium},
                              capture_output=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
