"""A megabyte that is kept back for a full disk. Deleting must write before it frees anything, and so must stopping."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

NAME, BYTES = "reserve", 1 << 20


def has_room(folder: Path, size: int = BYTES // 2) -> bool:
    """Found by trying, since the free space that a disk reports takes no account of quotas."""
    try:
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.write(bytes(size))
    except OSError:
        return False
    return True


def keep(folder: Path) -> None:
    """Only where it can well be spared."""
    path = folder / NAME
    if (not path.exists() or path.stat().st_size < BYTES) and has_room(folder, 3 * BYTES):
        _fill(path)


def _fill(path: Path) -> None:
    """As far as there is room."""
    with contextlib.suppress(OSError), path.open("wb") as reserve:
        reserve.write(os.urandom(BYTES))  # Some file systems store zeros in no room.


@contextlib.contextmanager
def lent(folder: Path) -> Iterator[None]:
    """Only if the disk is full. What is left is taken back at once, before whatever filled the disk has that too."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            if not has_room(folder):
                (folder / NAME).unlink()
                stack.callback(_fill, folder / NAME)
        yield
