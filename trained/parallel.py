"""Long jobs, shared among the cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import TypeVar

from tqdm import tqdm

from listener.errors import InputError

T = TypeVar("T")
U = TypeVar("U")


def _end_with_parent() -> None:
    """Quietly, on Ctrl-C; and if the parent is killed, which would leave a worker waiting for ever."""

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def in_parallel(
    work: Callable[[T], U], jobs: Sequence[T], title: str | None, worthwhile: bool = True, unit: str = "file"
) -> Generator[U, None, None]:
    """In order, on every core, with a progress bar if it has a title. `work` must be picklable."""
    workers = int(os.environ.get("LISTENER_WORKERS") or min(os.cpu_count() or 1, 8))
    progress = partial(
        tqdm,
        total=len(jobs),
        desc=title,
        unit=unit,
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        disable=not title,
    )
    if workers == 1 or len(jobs) < 2 or not worthwhile:
        yield from progress(map(work, jobs))
        return
    pool = ProcessPoolExecutor(min(workers, len(jobs)), initializer=_end_with_parent)
    try:
        yield from progress(pool.map(work, jobs, chunksize=max(1, min(8, len(jobs) // 50))))
    except BrokenProcessPool:
        raise InputError("a worker process died, perhaps for want of memory, so its work was not finished") from None
    finally:
        pool.shutdown(cancel_futures=True)
