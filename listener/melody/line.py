"""Bare pitches and times as tones. Training and live listening both go through here."""

import math
from collections.abc import Iterable

from listener.hearing.percepts import VoiceNote
from listener.ppm.viewpoints import MINOR_MODE, Tone

# A wait is measured in half octaves from the line's usual wait, which counts as 12 ticks.
WAITS = (3, 4, 6, 8, 12, 16, 24, 32, 48)
ALPHABETS = {"cpitch": list(range(128)), "bioi": [0, *WAITS], "mode": [0, MINOR_MODE]}


def in_key(key: int) -> Tone:
    """A tone of which only the key is known."""
    return Tone(tonic=key % 12, mode=MINOR_MODE * (key // 12))


class Line:
    def __init__(self) -> None:
        self._time: float | None = None
        self._recent: list[float] = []
        self._key: int | None = None
        self.wait = self.usual_wait = 0.0
        """The latest wait and the median of the last fifteen, as log2 seconds."""

    def tone(self, pitch: int, time: float, key: int) -> Tone:
        """A note is learnt in the key in which it was expected, which is the one heard at the note before."""
        ticks, key, self._key = 0, key if self._key is None else self._key, key
        if self._time is not None:
            self.wait = math.log2(max(time - self._time, 0.02))
            self._recent = [*self._recent[-14:], self.wait]
            self.usual_wait = sorted(self._recent)[(len(self._recent) - 1) // 2]
            ticks = WAITS[min(max(round(2 * (self.wait - self.usual_wait) + 3.95), 0), 8)]
        self._time = time
        return Tone(pitch, 0, ticks, 0, key % 12, MINOR_MODE * (key // 12))


def tones(notes: Iterable[VoiceNote]) -> list[Tone]:
    line = Line()
    return [line.tone(note.pitch, note.time, note.context.key) for note in notes]
