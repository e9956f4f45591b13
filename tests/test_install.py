"""The product as users install it: outside the checkout, and without torch."""

import json
import os
import subprocess
import sys

import pytest

from tests.harness import ROOT, TUNE, Served, write_midi

UV = [sys.executable, "-m", "uv"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_and_analyze_work_when_installed(tmp_path, source):
    def run(*arguments):
        result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=400)
        assert result.returncode == 0, result.stderr
        return result.stdout

    if source == "wheel":
        run(*UV, "build", "--wheel", "-o", tmp_path, ROOT)
    elif not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    run(*UV, "venv", "--python", sys.executable, "env")
    run(*UV, "pip", "install", "--python", "env", next(tmp_path.glob("*.whl"), f"git+file://{ROOT}"))
    program = tmp_path / "env" / "bin" / "listener"
    assert not list(tmp_path.glob("env/lib/*/site-packages/torch"))
    with Served(
        "--no-browser", verb="demo", program=[program], cwd=tmp_path, env={"XDG_DATA_HOME": str(tmp_path / "data")}
    ) as demo:
        with demo.subscribe() as client:
            assert all(client.next(kind) for kind in ("note", "chord", "beat"))
        assert "<html" in demo.get("")[1] and demo.stop() == 0
    assert not os.path.exists(tmp_path / "data")
    lines = run(program, "analyze", write_midi(tmp_path / "tune.mid", TUNE), "--types", "note").splitlines()
    assert [json.loads(line)["pitch"] for line in lines] == TUNE
