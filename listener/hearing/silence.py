"""Noticing that an expected onset has not come."""

import math

import numpy as np

from listener.hearing.keyboard import Keyboard
from listener.hearing.percepts import LastingSilence, Silence
from listener.kernels import kernel
from listener.timing import Timing, wait_of

UNLIKELY = 0.06
LEAST_WAITS_HEARD = 2
SHORTEST_SILENCE_S, LASTING_SILENCE_S = 0.25, 1.0
HELD_PATIENCE, SHORTEST_HELD_S = 3.0, 2.0


@kernel
def _overdue(waits: np.ndarray) -> tuple[int, float]:
    """The first bin after which an onset is unlikely, and how likely it still is."""
    left = 1.0
    for place, probability in enumerate(waits):
        left -= probability
        if left < UNLIKELY:
            return place, left
    return len(waits) - 1, left


class Silences:
    def __init__(self, keyboard: Keyboard) -> None:
        self._keyboard, self._timing = keyboard, Timing()
        self._onset, self._patience = 0.0, math.inf
        self._lasting_at = math.inf

    def hear(self, time: float) -> None:
        self._timing.hear(time)
        self._onset, self._lasting_at = time, math.inf
        if self._timing.heard >= LEAST_WAITS_HEARD:
            self._patience = wait_of(_overdue(self._timing.waits)[0] + 1.0)

    def deadline(self) -> float:
        """A held note is no silence, so it is given longer."""
        if self._lasting_at < math.inf:
            return self._lasting_at
        held = self._onset + max(HELD_PATIENCE * self._patience, SHORTEST_HELD_S)
        if self._keyboard.ringing:
            return held
        return min(held, max(self._onset + self._patience, self._keyboard.last_sound + SHORTEST_SILENCE_S))

    def notice(self, time: float) -> Silence | LastingSilence:
        if self._lasting_at < math.inf:
            since, self._lasting_at = self._lasting_at - LASTING_SILENCE_S, math.inf
            return LastingSilence(since)
        self._patience = math.inf
        later = wait_of(np.arange(len(self._timing.waits)) + 0.5) > time - self._onset  # type: ignore[arg-type]
        held = bool(self._keyboard.ringing)
        since = self._onset if held else self._keyboard.last_sound
        if not held and time < since + LASTING_SILENCE_S - SHORTEST_SILENCE_S:
            self._lasting_at = since + LASTING_SILENCE_S
        return Silence(since, -math.log2(max(self._timing.waits[later].sum(), 1e-6)), held)
