"""The suite's own rules: what is quick, and what a skip means."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.harness import ROOT

SAMPLE = """
from concurrent.futures import ThreadPoolExecutor
import pytest
from tests.harness import command

def test_in_process(): pass
def test_command(): command("--help")
def test_command_in_a_thread(): assert ThreadPoolExecutor().submit(command, "--help").exception() is None
def test_absent_program(program): program("no-such-program")
@pytest.mark.slow
def test_long(): pass
"""


@pytest.mark.parametrize(
    ("ci", "options", "said"),
    [
        ("", [], ["4 passed, 1 skipped", "no-such-program is not installed"]),
        ("true", [], ["1 failed, 4 passed", "no-such-program is not installed"]),
        ("true", ["--quick"], ["1 passed, 2 skipped, 2 deselected"]),
    ],
)
def test_skips_are_named_and_fail_in_ci(tmp_path, ci, options, said):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    (tmp_path / "test_sample.py").write_text(SAMPLE)
    environment = os.environ | {"CI": ci, "PYTHONPATH": str(ROOT)}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-qra", *options],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert all(text in result.stdout for text in said), result.stdout
    assert result.returncode == ("failed" in said[0])
