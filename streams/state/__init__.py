"""The state folder: a journal of what was played, said and learnt, and a snapshot of the learning."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock
import platformdirs

from listener.errors import InputError


class NewerFormat(InputError):
    """A later release wrote this file. It is not damaged, and must be left as it is."""

    def __init__(self, path: Path, found: int, known: int) -> None:
        super().__init__(f"{path} has format {found}, and this release reads format {known}; upgrade music-listener")


class FolderInUse(InputError):
    """A running service holds the state folder."""


def state_folder(chosen: str | None) -> Path:
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("music-listener")


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """The system lets go of the lock however the process ends. Any thread may leave the block."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / "lock", thread_local=False).acquire(blocking=False)
    except filelock.Timeout:
        raise FolderInUse(
            f"another service is using the state folder {folder}; give this one its own with --state DIR"
        ) from None
    with lock:
        yield
