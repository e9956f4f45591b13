"""Beat, tempo and meter."""

import math
from typing import NamedTuple

from listener.events import Beat
from listener.hearing.keyboard import Press


class Tick(NamedTuple):
    time: float
    position: int
    beats_per_bar: int
    period: float
    given: bool = False
    only_with_music: bool = False


class Rhythm:
    def __init__(self) -> None:
        self.next_beat, self._period, self._position = math.inf, 0.5, 0

    def _tick(self, time: float) -> Tick:
        self._position, self.next_beat = self._position % 4 + 1, time + self._period
        return Tick(time, self._position, 4, self._period)

    def hear(self, group: list[Press], time: float) -> Tick | None:
        if self.next_beat == math.inf:
            return self._tick(time)
        if abs(time - self.next_beat) > 0.2 * self._period:
            return None
        self._period = min(max(self._period + 0.3 * (time - self.next_beat), 0.25), 1.2)
        return self._tick(time)

    def carry_on(self, time: float, ringing: bool, last_sound: float) -> Tick | None:
        if ringing or time - last_sound < 3 * self._period:
            return self._tick(self.next_beat)
        self.next_beat = math.inf
        return None

    def count(self, beat: Beat, time: float, period: float) -> Tick:
        self._position = beat.position or self._position % 4 + 1
        return Tick(time, self._position, beat.beats_per_bar or max(4, self._position), period, True)
