"""Notices that the process has stood still, as when it is suspended or swapped out.

What was played meanwhile arrives all at once, with no times. Heard then, it would be one enormous chord.
"""

import asyncio
import math
from collections.abc import Callable

from listener.events import Beat, Chord, Clock, Note

SOURCE = "timing"
HEARTBEAT_S, STALL_S, CATCH_UP_S = 0.2, 1.0, 0.5


def _is_timed(event: object) -> bool:
    """Releases, pedals and controls still mean the same when they are late."""
    if isinstance(event, Note):
        return event.velocity > 0
    return isinstance(event, Chord | Beat) or (isinstance(event, Clock) and event.signal == "tick")


class StallWatch:
    def __init__(self, now: Callable[[], float], report: Callable[[str, bool, str], None]) -> None:
        self._now, self._report = now, report
        self._expected_by = math.inf
        self._stale_until: float | None = None
        self._stall_s, self._dropped = 0.0, 0

    async def run(self) -> None:
        """Until this runs, nothing is stale."""
        try:
            while True:
                now = self._now()
                self._check(now)
                self._expected_by = now + STALL_S
                await asyncio.sleep(HEARTBEAT_S)
        finally:
            self._expected_by = math.inf

    def is_stale(self, event: object, now: float) -> bool:
        self._check(now)  # The waiting notes may well be read before the heartbeat's timer fires.
        stale = self._stale_until is not None and _is_timed(event)
        self._dropped += stale and isinstance(event, Note | Chord)
        return stale

    def _check(self, now: float) -> None:
        if now > self._expected_by:
            self._stall_s, self._dropped = now - self._expected_by + STALL_S, 0
            self._expected_by, self._stale_until = now + STALL_S, now + CATCH_UP_S
            self._report(
                SOURCE, False, f"the service stood still for {self._stall_s:.0f} s; notes played meanwhile are dropped"
            )
        elif self._stale_until is not None and now > self._stale_until:
            self._stale_until = None
            self._report(
                SOURCE, True, f"on time again, after {self._stall_s:.0f} s and {self._dropped:,} notes were missed"
            )
