"""The product as users install it: outside the checkout, and without torch."""

import json
import os
import subprocess
import sys

import pytest

from tests.harness import ROOT, TUNE, Served, write_midi
from tests.sounding import PHRASE, write_sound

UV = [sys.executable, "-m", "uv"]
PACKAGES = ("listener", "streams", "trained", "clients")


def run(folder, *arguments):
    result = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stderr
    return result.stdout


def installed(folder, source):
    run(folder, *UV, "venv", "--python", sys.executable, "env")
    run(folder, *UV, "pip", "install", "--python", "env", source)
    assert not list(folder.glob("env/lib/*/site-packages/torch"))
    return folder / "env" / "bin" / "listener"


def test_demo_and_analyze_work_when_installed(tmp_path):
    def pitches(*arguments):
        lines = run(tmp_path, program, "analyze", *arguments, "--types", "note").splitlines()
        return [json.loads(line)["pitch"] for line in lines]

    run(tmp_path, *UV, "build", "--wheel", "-o", tmp_path, ROOT)
    program = installed(tmp_path, next(tmp_path.glob("*.whl")))
    with Served(
        "--no-browser", verb="demo", program=[program], cwd=tmp_path, env={"XDG_DATA_HOME": str(tmp_path / "data")}
    ) as demo:
        with demo.subscribe() as client:
            assert all(client.next(kind) for kind in ("note", "chord", "beat"))
        assert "<html" in demo.get("")[1] and demo.stop() == 0
    assert not os.path.exists(tmp_path / "data")
    assert pitches(write_midi(tmp_path / "tune.mid", TUNE)) == TUNE
    assert pitches(write_sound(tmp_path / "phrase.mp3"), "--instrument", "solo") == PHRASE


def test_an_install_from_git_is_whole(tmp_path):
    """With every file in place it works as the wheel does, and need not compile for a minute to show it."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    program = installed(tmp_path, f"git+file://{ROOT}")
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    listed = run(ROOT, "git", "ls-tree", "-r", "--format=%(objectsize) %(path)", "HEAD", *PACKAGES).splitlines()
    sizes = {path: int(size) for size, _, path in (line.partition(" ") for line in listed)}
    assert sizes and {path: (site / path).stat().st_size for path in sizes} == sizes
    assert "default" in run(tmp_path, program, "models")
