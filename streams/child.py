"""One of our own modules, run in a process of its own, where its work cannot hold up the music."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO


def start(module: str, *arguments: str, stderr: IO[bytes] | int = subprocess.DEVNULL) -> subprocess.Popen:
    """With pipes to its input and from its output. Starting takes milliseconds, so call it in a thread."""
    # It must find the very modules that we did, and none that merely lie in the working folder.
    path = os.pathsep.join([str(Path(__file__).parents[1]), *filter(os.path.isabs, sys.path)])
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env=os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
    )
    threading.Thread(target=process.wait, name=module, daemon=True).start()
    return process
