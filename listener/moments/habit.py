"""Habituation. In chromatic music a chromatic note is felt less, and so is an accent among accents."""

import math

import numpy as np

from listener.kernels import kernel
from listener.moments.causes import CAUSES, HARMONY, PITCH

NOTICED_BITS, MOST_BITS = 4.0, 3.0
"""A cause's bits above the first build its habit, by at most the second for one moment."""
SETS_IN_S, FADES_S = 1.5, 15.0
"""It sets in slowly, so that the start of a surprise does not dull the rest of it."""
DULLING, KINSHIP = 0.2, 0.75
ORDINARY = 3.0
"""A piece opens on an ear that is used to ordinary music, or its first bars would be felt more than the rest."""
RECENT, HABIT = range(2)


@kernel
def _dull(state: np.ndarray, felt: np.ndarray, wait: float) -> None:
    recent, habit = state[RECENT], state[HABIT]
    for cause in range(len(felt)):
        recent[cause] *= np.exp(-wait / FADES_S)
        habit[cause] += (recent[cause] - habit[cause]) * (1 - np.exp(-wait / SETS_IN_S))
    for cause in range(len(felt)):
        used_to = KINSHIP * (habit[PITCH] + habit[HARMONY]) if cause in (PITCH, HARMONY) else habit[cause]
        recent[cause] += min(max(felt[cause] - NOTICED_BITS, 0.0), MOST_BITS)
        felt[cause] /= 1 + DULLING * np.log1p(used_to / 2)


class Habit:
    def __init__(self) -> None:
        self._state, self._time = np.full((HABIT + 1, len(CAUSES)), ORDINARY), math.inf
        self._state[:, [PITCH, HARMONY]] /= 2 * KINSHIP

    def dulled(self, felt: list[float], time: float) -> list[float]:
        """What is left of each cause's felt bits. They add to the habit."""
        left = np.array(felt)
        _dull(self._state, left, max(time - self._time, 0.0))
        self._time = time
        return left.tolist()
