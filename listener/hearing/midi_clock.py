"""One sender's MIDI clock: its tempo, where its beats fall, and whether the music keeps to it."""

import math
import statistics
from collections import deque

import numpy as np

from listener.events import LAST_SIXTEENTH, Beat, Clock

TICKS_PER_BEAT = 24
SMOOTHED_TICKS = 4 * TICKS_PER_BEAT
LONGEST_TICK_S = 0.25
COUNT_LOST_AFTER_S = 1.0
PHASES = np.arange(TICKS_PER_BEAT)
ON_TIME_S, MISFIT, ENOUGH_FIT, MOST_FIT = 0.045, 1.25, 5.0, 10.0


class MidiClock:
    """Many keyboards tick for ever at a tempo that nobody hears, so a clock must be started or else fit the notes."""

    def __init__(self) -> None:
        self._ticks: deque[float] = deque(maxlen=SMOOTHED_TICKS + 1)
        self._count = 0
        self._stopped = self._bars_known = self.started = False
        self._start_weighing()

    def _start_weighing(self) -> None:
        self._fits = np.zeros(TICKS_PER_BEAT)
        """With no start, any tick of the 24 may be the beat. This is how well the notes have fitted each."""
        self._struck = np.full(TICKS_PER_BEAT, -math.inf)
        self._phase: int | None = 0 if self.started else None

    def counts(self, time: float) -> bool:
        return self._phase is not None and self._runs(time)

    def _runs(self, time: float) -> bool:
        """Many sequencers go on ticking while stopped."""
        return not self._stopped and bool(self._ticks) and time - self._ticks[-1] <= LONGEST_TICK_S

    def period(self) -> float | None:
        if len(self._ticks) < 3:
            return None
        return max(TICKS_PER_BEAT * statistics.linear_regression(range(len(self._ticks)), self._ticks).slope, 0.02)

    def start_piece(self) -> None:
        self._start_weighing()

    def restated(self, sender: str) -> list[Clock] | None:
        """The messages that bring a new clock to this place. MIDI cannot name a place between sixteenths."""
        if not (self.started or self._stopped):
            return []
        sixteenths, within = divmod(self._count, TICKS_PER_BEAT // 4)
        if within and self.started:
            return None
        if sixteenths > LAST_SIXTEENTH:  # Any beat but the first will do.
            sixteenths = 4 + sixteenths % 4
        return [
            Clock("position", sixteenths, sender=sender),
            Clock("continue" if self.started else "stop", sender=sender),
        ]

    def hear(self, clock: Clock, time: float) -> Beat | None:
        """The beat that this message makes, if it makes one."""
        if self._ticks and time - self._ticks[-1] > LONGEST_TICK_S:
            if clock.signal == "tick" and time - self._ticks[-1] > COUNT_LOST_AFTER_S:
                self.started = self._bars_known = False
                self._start_weighing()
            self._ticks.clear()
        if clock.signal == "tick":
            return self._tick(time)
        if clock.signal in ("start", "position"):
            self._count, self._bars_known = clock.sixteenths * TICKS_PER_BEAT // 4, True
        if clock.signal != "position":
            self._stopped = clock.signal == "stop"
            self.started = not self._stopped
        self._start_weighing()
        return None

    def _tick(self, time: float) -> Beat | None:
        self._ticks.append(time)
        if self._stopped:
            return None
        beats, within = divmod(self._count, TICKS_PER_BEAT)
        self._count += 1
        if within != self._phase:
            return None
        # MIDI clock carries no meter, so only the first beat after a start is known to be a downbeat.
        return Beat(1 if self.started and self._bars_known and not beats else None)

    def weigh(self, onset: float) -> None:
        if self.started or not self._runs(onset) or len(self._ticks) < 3 or self._ticks[-1] == self._ticks[0]:
            return
        tick_s = (self._ticks[-1] - self._ticks[0]) / (len(self._ticks) - 1)
        ticks = self._count - 1 + (onset - self._ticks[-1]) / tick_s
        self._fits = np.clip(self._fits + self._evidence(ticks, tick_s), 0, MOST_FIT)
        if self._phase is None and self._fits.max() >= ENOUGH_FIT:
            self._phase = int(self._fits.argmax())
        elif self._phase is not None and not self._fits[self._phase]:
            self._start_weighing()

    def _evidence(self, ticks: float, tick_s: float) -> np.ndarray:
        """An onset on a beat speaks for it, a sixteenth after a struck beat says nothing, and any other speaks against.

        A finer grid would be fooled: to a clock at 120, music at 90 falls exactly on triplets.
        """
        beats = (ticks - PHASES) / TICKS_PER_BEAT
        on_beat = _nearness(beats, TICKS_PER_BEAT * tick_s)
        on_sixteenth = _nearness(4 * beats, TICKS_PER_BEAT * tick_s / 4) * (self._struck == np.floor(beats))
        self._struck = np.where(on_beat > 0.5, beats.round(), self._struck)
        return on_beat - MISFIT * (1 - np.maximum(on_beat, on_sixteenth))


def _nearness(steps: np.ndarray, step_s: float) -> np.ndarray:
    """1 at a whole step, nearly 1 as far off as hands are, and 0 beyond."""
    return np.exp(-(((steps - steps.round()) * step_s / ON_TIME_S) ** 4))
