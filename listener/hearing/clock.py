"""Beats that are given: by `/beat`, a file's bars or MIDI clock."""

import math
import statistics
from collections import deque

from listener.events import Beat, Clock

TICKS_PER_BEAT = 24
SMOOTHED_TICKS = 4 * TICKS_PER_BEAT
LONGEST_TICK_S = 0.25
LONGEST_BEAT_S = 6.0
MISSED_BEATS = 2.5


class GivenBeats:
    def __init__(self) -> None:
        self._ticks: deque[float] = deque(maxlen=SMOOTHED_TICKS + 1)
        self._count, self._running, self._bars_known = 0, True, False
        self._last = -math.inf
        self.period = 0.5
        self.until = -math.inf
        """Given beats are trusted up to this time. After it the notes are tracked again."""

    def beat(self, beat: Beat, time: float) -> None:
        known = time - self._last <= LONGEST_BEAT_S
        if known:
            self.period = max(time - self._last, 0.02)
        self._last, self.until = time, time + (max(MISSED_BEATS * self.period, 1.0) if known else LONGEST_BEAT_S / 2)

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
