"""A place for numba's compiled kernels, without which it will not even import them."""

import atexit
import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import listener


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _numbas_own_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("numba", appauthor=False)


def provide() -> None:
    """Call it before numba is imported. The cache holds code that is run, so it never goes in a folder that is shared."""
    given = os.environ.get("NUMBA_CACHE_DIR")
    if (given and _is_writable(Path(given))) or _is_writable(Path(listener.__file__).parent / "__pycache__"):
        return
    if _is_writable(_numbas_own_folder()):
        return
    with contextlib.suppress(OSError):  # Commands that need no kernel must work even on a full disk.
        os.environ["NUMBA_CACHE_DIR"] = folder = tempfile.mkdtemp(prefix="music-listener-")
        os.environ.setdefault("LISTENER_CACHE", folder)  # Historical listeners are built there.
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        advice = "no folder can keep compiled code, so each start is slow; set NUMBA_CACHE_DIR to one that can"
        print(f"listener: {advice}", file=sys.stderr)
