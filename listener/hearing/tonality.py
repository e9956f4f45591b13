"""Key and chords."""

import math

import numpy as np

from listener.events import Chord
from listener.hearing.keyboard import Keyboard, Press
from listener.hearing.percepts import Change
from listener.theory import CHORD_TONES, krumhansl_key


class Tonality:
    def __init__(self, keyboard: Keyboard, fixed_key: int | None) -> None:
        self._keyboard, self.fixed_key = keyboard, fixed_key
        self._all, self._recent, self._time = np.zeros(12), np.zeros(12), 0.0
        self._chord: int | None = None

    @property
    def key(self) -> int:
        return krumhansl_key(self._all) if self.fixed_key is None else self.fixed_key

    def give(self, chord: Chord | None, time: float) -> Change | None:
        self._recent[:] = 0
        return None

    def hear(self, presses: list[Press], time: float) -> Change | None:
        self._recent *= math.exp((self._time - time) / 0.6)
        self._time = time
        for press in presses:
            self._all[press.pitch % 12] += 1
            self._recent[press.pitch % 12] += 1
        before, self._chord = self._chord, int(np.argmax(CHORD_TONES[:24] @ self._recent))
        return Change(self._chord, self.key, time) if self._chord != before else None

    def in_force(self, time: float, period: float) -> np.ndarray:
        silent = not self._keyboard.ringing and time - self._keyboard.last_sound > period
        return np.zeros(12) if silent or self._chord is None else CHORD_TONES[self._chord]
