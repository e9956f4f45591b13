"""The product as users install it: outside the checkout, and without torch."""

import contextlib
import http.client
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import COMPILING_S, ROOT, TUNE, Served, eventually, free_port, write_midi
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


def shares_told_while_starting(port):
    shares = []

    def is_healthy():
        with contextlib.suppress(OSError), contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as link:
            link.request("GET", "/health")
            answer = link.getresponse()
            shares.extend(int(share) for share in re.findall(rb"(\d+)%", answer.read()) if answer.status == 503)
            time.sleep(0.5)
            return answer.status == 200

    eventually(is_healthy, COMPILING_S)
    return shares


def test_demo_and_analyze_work_when_installed(tmp_path):
    def pitches(*arguments):
        lines = run(tmp_path, program, "analyze", *arguments, "--types", "note").splitlines()
        return [json.loads(line)["pitch"] for line in lines]

    run(tmp_path, *UV, "build", "--wheel", "-o", tmp_path, ROOT)
    program = installed(tmp_path, next(tmp_path.glob("*.whl")))
    port, data = free_port(), {"XDG_DATA_HOME": str(tmp_path / "data")}
    with ThreadPoolExecutor() as pool:
        told = pool.submit(shares_told_while_starting, port)
        demo = Served("--no-browser", "--port", port, verb="demo", program=[program], cwd=tmp_path, env=data)
    with demo:
        assert told.result() == sorted(told.result()) and told.result()[0] < 20 < 80 < told.result()[-1]
        assert "First run" in demo.output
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
