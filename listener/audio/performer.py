"""What is learnt of the performer while listening: their tuning, and how loudly they usually play."""

import cmath
import math

CONCERT_PITCH_NOTES = 0.5
"""Until notes say otherwise, A is at 440 Hz. This is how many notes that belief is worth."""
FARTHEST_TUNING = 0.7
"""Semitones. It is over a half, so that a performer midway between two keys stays in one of them."""
USUAL_VELOCITY, LOUDNESS_NOTES = 68, 300
DB_PER_TENFOLD_VELOCITY = 40
"""General MIDI's curve."""


class Tuning:
    """The circular mean of how far recent notes lay from the semitones.

    >>> tuning = Tuning(notes=12)
    >>> [tuning.name(pitch) for pitch in (59.6, 61.62, 63.55, 64.45)]
    [60, 62, 64, 65]
    """

    def __init__(self, notes: float) -> None:
        self._keep, self._mean, self._semitones = 1 - 1 / notes, complex(CONCERT_PITCH_NOTES), 0.0

    def name(self, measured: float) -> int:
        """The semitone that the performer meant. The tuning then learns from this note."""
        meant = round(measured - self._semitones)
        self._mean = self._keep * self._mean + cmath.exp(1j * math.tau * measured)
        self._semitones += math.remainder(cmath.phase(self._mean) / math.tau - self._semitones, 1)
        if abs(self._semitones) > FARTHEST_TUNING:
            self._semitones = math.remainder(self._semitones, 1)
        return meant


class Dynamics:
    """A microphone's gain is unknown, so a velocity says how loud a note is beside the performer's others."""

    def __init__(self) -> None:
        self._usual_db, self._notes = 0.0, 0

    def velocity(self, level_db: float) -> int:
        self._notes = min(self._notes + 1, LOUDNESS_NOTES)
        self._usual_db += (level_db - self._usual_db) / self._notes
        velocity = USUAL_VELOCITY * 10 ** ((level_db - self._usual_db) / DB_PER_TENFOLD_VELOCITY)
        return min(max(round(velocity), 1), 127)
