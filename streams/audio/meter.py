"""How loud an input is, and whether it is too quiet or clips."""

import math
from typing import Literal, NamedTuple

import numpy as np

READING_S, FLOOR_DB = 0.2, -100.0
QUIET_DB, QUIET_AFTER_S, QUIET_AT_FIRST_S = -45.0, 15.0, 3.0
FULL_SCALE, CLIPPED_SHARE, CLIPPING_SHOWN_S = 0.99, 0.005, 3.0
"""Sound that was normalised touches full scale too, but only for a few samples."""

State = Literal["good", "quiet", "clipping"]


class Reading(NamedTuple):
    peak_db: float
    state: State


class Meter:
    def __init__(self, rate: int) -> None:
        self._frames_per_reading = round(READING_S * rate)
        self._unread: list[np.ndarray] = []
        self._time, self._quiet_from, self._clipping_until = 0.0, QUIET_AT_FIRST_S, 0.0

    def hear(self, block: np.ndarray) -> list[Reading]:
        """Takes frames by channels, and gives a reading for each READING_S that they complete."""
        self._unread.append(block)
        size = self._frames_per_reading
        if sum(map(len, self._unread)) < size:
            return []
        sound = np.concatenate(self._unread)
        *stretches, rest = np.split(sound, range(size, len(sound) + 1, size))
        self._unread = [rest]
        return list(map(self._read, stretches))

    def _read(self, stretch: np.ndarray) -> Reading:
        sizes = np.abs(stretch)
        peak_db = round(min(max(20 * math.log10(np.fmax.reduce(sizes, None, initial=1e-9)), FLOOR_DB), 0.0), 1)
        self._time += READING_S
        if peak_db >= QUIET_DB:
            self._quiet_from = self._time + QUIET_AFTER_S
        if np.count_nonzero(sizes >= FULL_SCALE) > CLIPPED_SHARE * len(stretch):
            self._clipping_until = self._time + CLIPPING_SHOWN_S
        if self._time < self._clipping_until:
            return Reading(peak_db, "clipping")
        return Reading(peak_db, "quiet" if self._time > self._quiet_from else "good")
