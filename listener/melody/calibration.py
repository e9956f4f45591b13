"""Bits as a rank among recent notes, so that 0.95 means the same for any music."""

import bisect
import math
from collections import deque

WINDOW = 256
# Until real notes push them out, these stand for ordinary melody: an exponential spread with a mean of 2.8 bits.
OPENING = [-2.8 * math.log(1 - (rank * 13 % 32 + 0.5) / 32) for rank in range(32)]


class Calibration:
    def __init__(self, opening: list[float] = OPENING, window: int = WINDOW) -> None:
        self._arrivals, self._sorted, self._window = deque(opening), sorted(opening), window

    def rank(self, value: float) -> float:
        """The share of recent values that are lower. Equal ones count half."""
        return (bisect.bisect_left(self._sorted, value) + bisect.bisect_right(self._sorted, value)) / (
            2 * len(self._sorted)
        )

    def add(self, value: float) -> None:
        self._arrivals.append(value)
        bisect.insort(self._sorted, value)
        if len(self._arrivals) > self._window:
            del self._sorted[bisect.bisect_left(self._sorted, self._arrivals.popleft())]
