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
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

import loky
from tqdm import tqdm

from listener.errors import InputError

T = TypeVar("T")
U = TypeVar("U")

MOST_WORKERS = 8

_work: Callable[[Any], Any]
"""In a worker, what it does with each job."""


def _begin(work: Callable[[Any], Any], lifeline: Connection, parents_end: Connection) -> None:
    """A worker ends quietly on Ctrl-C; and if the parent is killed, which would leave it waiting for ever."""
    global _work
    _work = work

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def _do(job: Any) -> Any:
    return _work(job)


def _context() -> Any:
    """A fork inherits the models and kernels. Python's other ways would run the user's script again in each worker."""
    usual = multiprocessing.get_context()
    return usual if usual.get_start_method() == "fork" else loky.backend.get_context("loky")


def in_parallel(
    work: Callable[[T], U], jobs: Sequence[T], title: str | None, worthwhile: bool = True, unit: str = "file"
) -> Generator[U, None, None]:
    """In order, on every core, with a progress bar if it has a title. `work` must be picklable."""
    workers = int(os.environ.get("LISTENER_WORKERS") or min(loky.cpu_count(), MOST_WORKERS))
    progress = partial(
        tqdm,
        total=len(jobs),
        desc=title,
        unit=unit,
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        disable=not title,
    )
    # A worker of the user's own pool may have no children.
    if workers == 1 or len(jobs) < 2 or not worthwhile or multiprocessing.current_process().daemon:
        yield from progress(map(work, jobs))
        return
    ends = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(min(workers, len(jobs)), _context(), _begin, (work, *ends))
    try:
        yield from progress(pool.map(_do, jobs, chunksize=max(1, min(8, len(jobs) // 50))))
    except BrokenProcessPool:
        raise InputError("a worker process died, perhaps for want of memory, so its work was not finished") from None
    finally:
        pool.shutdown(cancel_futures=True)
        for end in ends:
            end.close()
