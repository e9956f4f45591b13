"""A command that runs in a terminal until it is stopped: its event loop, its log, and a clean stop."""

import asyncio
import contextlib
import os
import signal
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from streams import logs

PAGE = Path(__file__).parent / "page"
OPEN_FILES = 8192


def say(text: str) -> None:
    print(text, flush=True)


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.SelectorEventLoop()  # aiomqtt needs add_reader, which the default loop lacks.
    import fcntl
    import resource

    import uvloop

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):  # The usual limit is fewer files than we allow subscribers.
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, OPEN_FILES if hard < 0 else min(OPEN_FILES, hard)), hard))
    # Once there are threads, Linux stops the process for some 10 ms each time that its table of files has to grow.
    with contextlib.suppress(OSError):
        highest = min(OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[0]) - 1
        os.close(fcntl.fcntl(0, fcntl.F_DUPFD, highest))
    return uvloop.new_event_loop()


def run_until_stopped(main: Coroutine[Any, Any, None]) -> None:
    """Ctrl-C and SIGTERM both cancel `main`, so that it closes what it opened."""

    async def stoppable() -> None:
        task, loop = asyncio.ensure_future(main), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(task.cancel))
        with contextlib.suppress(asyncio.CancelledError):
            await task

    with logs.to_standard_error(), asyncio.Runner(loop_factory=_new_loop) as runner:
        runner.run(stoppable())
    say("Stopped.")
