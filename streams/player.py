"""Timed events, played in real time."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable

from listener.events import Event


async def paced(timed: Iterable[tuple[float, Event]], speed: float = 1.0) -> AsyncIterator[Event]:
    """Each event at its own time from the start, so that small delays do not add up."""
    start = time.perf_counter()
    for due, event in timed:
        wait = start + due / speed - time.perf_counter()
        if wait > 0:
            await asyncio.sleep(wait)
        yield event
