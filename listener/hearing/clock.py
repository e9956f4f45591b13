"""Beats that are given: by `/beat`, a file's bars or MIDI clock."""

import math

import numpy as np

from listener.events import Beat, Clock
from listener.hearing.midi_clock import LONGEST_TICK_S, MidiClock
from listener.kernels import kernel

LONGEST_BEAT_S = 6.0
MISSED_BEATS = 2.5
MAX_CLOCKS = 16
OPENING_FIT, FIT_LATCH, MOST_FIT = 2.0, 6.0, 20.0
# Where onsets fall in a beat when there is a click, in 24ths of the beat, and the share of them at each place.
GRID = np.array([0, 12, 6, 18, 8, 16, 3, 9, 15, 21, 4, 20]) / 24
GRID_SHARES = np.array([0.34, 0.2, 0.09, 0.09, 0.05, 0.05, 0.02, 0.02, 0.02, 0.02, 0.01, 0.01])


@kernel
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
    """One sender gives the beat at a time, so that the same beats by two routes are not counted twice."""

    def __init__(self) -> None:
        self._clocks: dict[str, MidiClock] = {}
        self._followed: MidiClock | None = None
        self._beater: str | None = None
        self._last = -math.inf
        self.period = 0.5
        self.until = -math.inf
        """Given beats are trusted up to this time. After it the notes are tracked again."""
        self._fit, self._written = OPENING_FIT, False

    def beat(self, beat: Beat, time: float) -> bool:
        """Whether to believe it."""
        if self._beater not in (None, beat.sender) and time < min(self.until, self._last + MISSED_BEATS * self.period):
            return False
        self._beater = beat.sender
        known = time - self._last <= LONGEST_BEAT_S
        if known or beat.written_length:
            self.period = max(beat.written_length or time - self._last, 0.02)
        self._last, self._written = time, beat.written_length is not None
        if self._written and self._fit < 0:
            return False
        self.until = time + (max(MISSED_BEATS * self.period, 1.0) if known or self._written else LONGEST_BEAT_S / 2)
        return True

    def check(self, onset: float) -> None:
        """Weigh whether clocks and written bars were played to. Without a click, onsets fall anywhere in the beat."""
        for clock in self._clocks.values():
            clock.weigh(onset)
        if self._written and onset - self._last < 2 * self.period:
            fit = self._fit + _grid_evidence((onset - self._last) / self.period, self.period)
            # Crossing zero throws it well past, so that the source of beats does not flap.
            self._fit = min(
                max(fit + math.copysign(FIT_LATCH, fit) * ((fit < 0) != (self._fit < 0)), -MOST_FIT), MOST_FIT
            )
            if self._fit < 0:
                self.until = -math.inf

    def start_piece(self) -> None:
        self._fit, self._written, self._beater = OPENING_FIT, False, None
        for clock in self._clocks.values():
            clock.start_piece()

    def leave(self, sender: str, time: float) -> None:
        clock = self._clocks.pop(sender, None)
        if clock and clock is self._followed:
            self._followed, self.until = None, time
        if sender == self._beater:
            self._beater, self.until = None, min(self.until, time)

    def clock(self, message: Clock, time: float) -> Beat | None:
        """The beat that this message makes, if it makes one."""
        clock = self._clock_of(message.sender, time)
        beat = clock.hear(message, time)
        if not clock.counts(time):
            if clock is self._followed:
                self._followed, self.until = None, time
            return None
        rival = self._followed
        if rival and rival is not clock and rival.counts(time) and rival.started >= clock.started:
            return None
        self._followed, self.until = clock, time + LONGEST_TICK_S
        if beat:
            self.period = clock.period() or self.period
        return beat

    def _clock_of(self, sender: str, time: float) -> MidiClock:
        if sender not in self._clocks:
            if len(self._clocks) >= MAX_CLOCKS:
                self.leave(next(name for name, clock in self._clocks.items() if clock is not self._followed), time)
            self._clocks[sender] = MidiClock()
        return self._clocks[sender]
