"""numba checks nothing by default, so the kernels are compiled again with checking on."""

import os
import subprocess
import sys

from tests.harness import ROOT


def test_no_kernel_reads_out_of_bounds(tmp_path):
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    chosen = [
        "tests/test_invariants.py",
        "tests/test_hearing.py",
        "tests/test_harmony.py",
        "tests/test_melody.py",
        "tests/test_abuse.py",
        "tests/test_audio_files.py::test_resampling_keeps_time_and_pitch_whatever_the_blocks",
        "tests/test_audio_files.py::test_notes_are_dated_when_they_began_and_every_frame_is_on_time",
        "-k",
        "not limit and not train and not rehearsal",
    ]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *chosen],
        env=environment,
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout[-3000:]
