"""The state folder: a journal of what was played, said and learnt, and a snapshot of the learning."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock
import platformdirs

from listener.errors import InputError


def state_folder(chosen: str | None) -> Path:
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("music-listener")


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """The system lets go of the lock however the process ends."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / "lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(
            f"another service is using the state folder {folder}; give this one its own with --state DIR"
        ) from None
    with lock:
        yield
