"""Beats that are given: by `/beat`, a file's bars or MIDI clock."""

import math
import statistics
from collections import deque

import numpy as np
from numba import njit

from listener.events import Beat, Clock

TICKS_PER_BEAT = 24
SMOOTHED_TICKS = 4 * TICKS_PER_BEAT
LONGEST_TICK_S = 0.25
LONGEST_BEAT_S = 6.0
MISSED_BEATS = 2.5
OPENING_FIT, FIT_LATCH, MOST_FIT = 2.0, 6.0, 20.0
# Where onsets fall in a beat when there is a click, in 24ths of the beat, and the share of them at each place.
GRID = np.array([0, 12, 6, 18, 8, 16, 3, 9, 15, 21, 4, 20]) / 24
GRID_SHARES = np.array([0.34, 0.2, 0.09, 0.09, 0.05, 0.05, 0.02, 0.02, 0.02, 0.02, 0.01, 0.01])


@njit(cache=True)
def _grid_evidence(phase: float, period: float) -> float:
    """The log odds that an onset at this phase was quantised, or played by hand, to the grid rather than to nothing."""
    misses = ((phase - GRID + 0.5) % 1 - 0.5) * period
    density = 1 - GRID_SHARES.sum()
    for spread in (0.003, 0.022):
        density += (
            0.5 * period * (GRID_SHARES * np.exp(-0.5 * (misses / spread) ** 2)).sum() / (spread * np.sqrt(2 * np.pi))
        )
    return min(np.log(density), 1.2)


class GivenBeats:
    def __init__(self) -> None:
        self._ticks: deque[float] = deque(maxlen=SMOOTHED_TICKS + 1)
        self._count, self._running, self._bars_known = 0, True, False
        self._last = -math.inf
        self.period = 0.5
        self.until = -math.inf
        """Given beats are trusted up to this time. After it the notes are tracked again."""
        self._fit, self._written = OPENING_FIT, False

    def beat(self, beat: Beat, time: float) -> bool:
        """Whether to believe it."""
        known = time - self._last <= LONGEST_BEAT_S
        if known or beat.written_length:
            self.period = max(beat.written_length or time - self._last, 0.02)
        self._last, self._written = time, beat.written_length is not None
        if self._written and self._fit < 0:
            return False
        self.until = time + (max(MISSED_BEATS * self.period, 1.0) if known or self._written else LONGEST_BEAT_S / 2)
        return True

    def check(self, onset: float) -> None:
        """Weigh whether written bars were played to. Without a click, onsets fall anywhere in the beat."""
        if self._written and onset - self._last < 2 * self.period:
            fit = self._fit + _grid_evidence((onset - self._last) / self.period, self.period)
            # Crossing zero throws it well past, so that the source of beats does not flap.
            self._fit = min(
                max(fit + math.copysign(FIT_LATCH, fit) * ((fit < 0) != (self._fit < 0)), -MOST_FIT), MOST_FIT
            )
            if self._fit < 0:
                self.until = -math.inf

    def start_piece(self) -> None:
        self._fit, self._written = OPENING_FIT, False

    def clock(self, clock: Clock, time: float) -> Beat | None:
        """The beat that this message makes, if it makes one."""
        if clock.signal == "tick":
            return self._tick(time)
        if clock.signal in ("start", "position"):
            self._count, self._bars_known = clock.sixteenths * TICKS_PER_BEAT // 4, True
        if clock.signal != "position":
            self._running = clock.signal != "stop"
        if not self._running:
            self.until = time
        return None

    def _tick(self, time: float) -> Beat | None:
        ticks = self._ticks
        if ticks and time - ticks[-1] > LONGEST_TICK_S:
            ticks.clear()
        ticks.append(time)
        if not self._running:  # Many sequencers go on ticking while stopped.
            return None
        self.until = time + LONGEST_TICK_S
        beats, within = divmod(self._count, TICKS_PER_BEAT)
        self._count += 1
        if within:
            return None
        if len(ticks) > 2:
            self.period = max(TICKS_PER_BEAT * statistics.linear_regression(range(len(ticks)), ticks).slope, 0.02)
        # MIDI clock carries no meter, so only the first beat after a start is known to be a downbeat.
        return Beat(1 if self._bars_known and not beats else None)
