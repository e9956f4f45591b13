"""Work that is shared among processes, from scripts as researchers write them."""

import os
import subprocess
import sys

import psutil
import pytest

import trained
from listener import InputError
from tests.harness import ROOT, TUNE, eventually, write_midi
from trained.studies import analysis


def script(folder, way, body):
    """One with no test of `__name__`. Linux forks, up to Python 3.13; macOS and Windows spawn."""
    opening = f"import multiprocessing\nmultiprocessing.set_start_method({way!r}, force=True)\n"
    (folder / "study.py").write_text(opening + body)
    environment = os.environ | {"LISTENER_WORKERS": "2", "PYTHONPATH": str(ROOT)}
    return subprocess.Popen([sys.executable, folder / "study.py"], env=environment, stdout=subprocess.PIPE, text=True)


def test_a_plain_script_runs_once_where_python_spawns(tmp_path):
    for number in range(12):
        write_midi(tmp_path / f"{number}.mid", TUNE)
    body = f"import trained\nprint(len(trained.evaluate({str(tmp_path)!r}, folds=2)['ic']))"
    assert script(tmp_path, "spawn", body).communicate(timeout=120)[0] == f"{12 * len(TUNE)}\n"


def test_a_study_may_run_in_the_users_own_pool(tmp_path):
    body = """from trained.parallel import in_parallel
def study(jobs): return list(in_parallel(abs, jobs, None))
print(multiprocessing.Pool(1).map(study, [[-1, -2]]))"""
    assert script(tmp_path, "fork", body).communicate(timeout=60)[0] == "[[1, 2]]\n"


@pytest.mark.parametrize("way", ["fork", "spawn"])
def test_workers_end_when_their_parent_is_killed(tmp_path, way):
    body = """import os, time
from trained.parallel import in_parallel
def linger(seconds):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(seconds)
list(in_parallel(linger, [60, 60], None))"""
    with script(tmp_path, way, body) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        parent.kill()

    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert eventually(lambda: all(map(has_ended, workers)))


@pytest.mark.slow
def test_a_table_from_several_processes_is_that_from_one(tmp_path, monkeypatch):
    for number in range(3):
        write_midi(tmp_path / f"{number}.mid", TUNE[number:])
    alone = trained.analyze(tmp_path, types="note,beat")
    monkeypatch.setattr(analysis, "BYTES_WORTH_A_POOL", 0)
    monkeypatch.setenv("LISTENER_WORKERS", "2")
    assert trained.analyze(tmp_path, types="note,beat") == alone and len(set(alone["piece"])) == 3
    (tmp_path / "broken.mid").write_bytes(b"MThd")
    with pytest.raises(InputError, match=r"broken\.mid"):
        trained.analyze(tmp_path)
