"""Jobs that run for as long as a block does."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Coroutine
from typing import Any

from streams.logs import log


@contextlib.asynccontextmanager
async def background(job: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """A job that fails is logged, and takes nothing else with it."""
    task = asyncio.create_task(job)
    task.add_done_callback(
        lambda _: None if task.cancelled() else log.error("a background job has ended", exc_info=task.exception())
    )
    await asyncio.sleep(0)  # It must have started for its clean-up to run.
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
