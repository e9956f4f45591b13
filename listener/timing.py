"""When the next onset will come: a distribution over waits, on a logarithmic scale so that tempo does not matter."""

import math
from typing import NamedTuple

import numpy as np

from listener.kernels import in_place, kernel, put, scale, subkernel

BINS, BINS_PER_OCTAVE, SHORTEST_WAIT_S = 48, 6, 1 / 32
REMEMBERED = 96
RATIOS = np.log2([1, 2, 1 / 2, 3, 1 / 3, 3 / 2, 2 / 3, 4, 1 / 4]) * BINS_PER_OCTAVE
RATIO_SHARES = np.array([0.48, 0.14, 0.14, 0.05, 0.05, 0.03, 0.03, 0.04, 0.04])
_VAGUE = np.exp(-0.5 * ((np.arange(BINS) - 20) / 9) ** 2)
VAGUE = _VAGUE / _VAGUE.sum()
# The experts: a simple ratio of the last wait; what followed similar rhythms; any recent wait; anything at all.
RATIO, SEQUEL, RECENT, ANYTHING = range(4)
FIRST_TRUST = np.array([0.4, 0.3, 0.2, 0.1])


def place_of(wait: float) -> float:
    """Where a wait falls among the bins, before rounding."""
    return min(max(BINS_PER_OCTAVE * math.log2(max(wait, 1e-6) / SHORTEST_WAIT_S), 0.0), BINS - 1.0)


def wait_of(place: float) -> float:
    return SHORTEST_WAIT_S * 2 ** (place / BINS_PER_OCTAVE)


@in_place
def _drop(row: np.ndarray, place: float, weight: float) -> None:
    place = min(max(place, 0.0), BINS - 1.000001)
    row[int(place)] += weight * (1 - place % 1)
    row[int(place) + 1] += weight * (place % 1)


@subkernel
def _blur(row: np.ndarray) -> None:
    """Allow for human timing: about 5%, and more for waits so short that a few milliseconds matter."""
    blurred = np.zeros(BINS)
    for place in range(BINS):
        spread = 0.1 + 0.2 * max(0.0, 1 - place / 18)
        blurred[place] += row[place] * (1 - 2.3 * spread)
        for step, share in ((1, spread), (2, 0.15 * spread)):
            blurred[max(place - step, 0)] += row[place] * share
            blurred[min(place + step, BINS - 1)] += row[place] * share
    put(row, blurred)
    scale(row, 1 / blurred.sum())


class TimingMemory(NamedTuple):
    waits: np.ndarray
    """The wait so many onsets back, as a place among the bins."""
    likeness: np.ndarray
    """How well the rhythm before each of those matches the present one."""
    experts: np.ndarray
    trust: np.ndarray


@kernel
def _hear(memory: TimingMemory, place: float, count: int, mixed: np.ndarray) -> None:
    waits, likeness, experts, trust = memory
    if count:
        credit = trust * experts[:, int(place + 0.5)]
        put(trust, 0.93 * trust + 0.06 * credit / credit.sum() + 0.01 * FIRST_TRUST)
    known = min(count + 1, REMEMBERED)
    for back in range(known - 1, 0, -1):
        waits[back] = waits[back - 1]
    waits[0] = place
    experts[:ANYTHING] = 1e-6
    for ratio in range(len(RATIOS)):
        _drop(experts[RATIO], place + RATIOS[ratio], RATIO_SHARES[ratio])
    recency = 1.0
    for back in range(known):
        if back:
            likeness[back] = 0.7 * likeness[back] + 1 / (1 + 0.5 * (waits[back] - place) ** 2)
            _drop(experts[SEQUEL], waits[back - 1], math.exp(2.5 * likeness[back]) / (back + 4))
        _drop(experts[RECENT], waits[back], recency)
        recency *= 0.92
    mixed[:] = 0
    for expert in range(len(trust)):
        if expert != ANYTHING:
            _blur(experts[expert])
        for wait in range(BINS):
            mixed[wait] += trust[expert] * experts[expert, wait]


class Timing:
    def __init__(self) -> None:
        self.last_onset: float | None = None
        self.heard = 0
        self.waits = VAGUE.copy()
        """The probability of each bin for the next wait."""
        experts = np.tile(VAGUE, (len(FIRST_TRUST), 1))
        self._memory = TimingMemory(np.zeros(REMEMBERED), np.zeros(REMEMBERED), experts, FIRST_TRUST.copy())
        self._advice: np.ndarray | None = None
        self._heed = 0.7

    def hear(self, time: float) -> None:
        if self.last_onset is not None:
            place = place_of(time - self.last_onset)
            if self._advice is not None:
                nearest = int(place + 0.5)
                theirs = self._heed * self._advice.item(nearest)
                ours = (1 - self._heed) * self.waits.item(nearest)
                self._heed += 0.08 * (0.03 + 0.94 * theirs / (theirs + ours) - self._heed)
            _hear(self._memory, place, self.heard, self.waits)
            self.heard += 1
        self.last_onset = time

    def consult(self, advice: np.ndarray) -> np.ndarray:
        """The next wait, mixed with another model's, which is heeded as far as it has been right."""
        self._advice = advice
        return self._heed * advice + (1 - self._heed) * self.waits
