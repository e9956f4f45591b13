"""A pulse on the beat itself. A `beat` frame waits to hear the beat's harmony, and a light that late is seen to drag."""

import asyncio
import math
from collections.abc import Callable

import msgspec

from listener import frames

SAME_BEAT = 1 / 3
"""A beat within this share of a period of the one that was foreseen is that beat."""


class Metronome:
    """Keeps one beat ahead of the frames. `pulse` returns whether the beat was one that it shows."""

    def __init__(self, pulse: Callable[[frames.Beat], bool]) -> None:
        self._pulse = pulse
        self._timer: asyncio.TimerHandle | None = None
        self.stop()

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._shown_time, self._position, self._bar_length = -math.inf, 0, 0

    def hear(self, beat: frames.Beat) -> None:
        period = 60 / beat.tempo
        if abs(beat.time - self._shown_time) > SAME_BEAT * period:
            self._show(beat)
        if beat.position == 1:
            self._bar_length = self._position
        self._position = beat.position
        position = 1 if beat.position == self._bar_length > 1 else beat.position + 1
        coming = msgspec.structs.replace(beat, time=beat.time + period, position=position)
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(max(coming.time - beat.at, 0), self._show, coming)

    def _show(self, beat: frames.Beat) -> None:
        if self._pulse(beat):
            self._shown_time = beat.time
