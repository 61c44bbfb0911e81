"""Replays each fuzz target's saved inputs under ASan and UBSan."""
import os
import subprocess

import pytest

from support.program import ROOT, SANITIZED, SANITIZER_ENV


@pytest.mark.parametrize("target", sorted(path.stem for path in (ROOT / "fuzz").glob("*.c")))
def test_corpus_replays_cleanly(target):
    inputs = sorted((ROOT / "fuzz/corpus" / target).iterdir())
    assert inputs
    done = subprocess.run([SANITIZED / f"bin/fuzz-{target}", *inputs], capture_output=True,
                          env={**os.environ, **SANITIZER_ENV}, errors="replace")
    assert done.returncode == 0, done.stderr
