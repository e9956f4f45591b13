"""Hidden Markov models over length and phase: one for the beat, and one for the bar.

The rhythm network is led by each onset's accent, and lets the phase slip. These hold it to the clock over many beats.
"""

from typing import NamedTuple

import numpy as np

from listener.hearing.networks import LENGTHS, OFF_BEAT, PHASES, PLACES
from listener.kernels import subkernel

REACH = 3
"""An onset may stray by so many steps of phase."""
JITTER_S, RUBATO = 0.012, 0.05
"""The spread of each wait: in seconds, and as a share of its length."""
FIRST_BEAT, BEAT_STEPS, BAR_STEPS = 14, 2 * PHASES, 48
BEAT_TRUST, BAR_TRUST, LENGTH_TRUST = 0.5, 0.8, 0.07
"""Powers of the network's chances. They are under 1 because it has heard the earlier onsets too."""
PER_BAR = np.array([per_bar for per_bar, _ in PLACES])
PLACE_STEPS = np.array([round(BAR_STEPS * (position - 1) / per_bar) for per_bar, position in PLACES])


class Cycle(NamedTuple):
    lengths: np.ndarray
    belief: np.ndarray
    """By length and phase."""
    changes_per_s: float
    """To a neighbouring length."""
    jump: float
    """The chance of starting afresh at any onset."""

    @classmethod
    def of_beats(cls) -> "Cycle":
        return cls(LENGTHS[FIRST_BEAT:], np.zeros((len(LENGTHS) - FIRST_BEAT, BEAT_STEPS), np.float32), 0.25, 1e-5)

    @classmethod
    def of_bars(cls) -> "Cycle":
        return cls(0.45 * 2 ** (np.arange(30) / 8), np.zeros((30, BAR_STEPS), np.float32), 0.1, 1e-4)


@subkernel
def _moved_on(cycle: Cycle, wait: float) -> np.ndarray:
    steps, moved = cycle.belief.shape[1], np.zeros_like(cycle.belief)
    twice, weights = np.empty(2 * steps, np.float32), np.empty(2 * REACH + 1, np.float32)
    for index, length in enumerate(cycle.lengths):
        advance, row, before = steps * wait / length, moved[index], cycle.belief[index]
        variance, first = (steps * JITTER_S / length) ** 2 + (RUBATO * advance) ** 2 + 0.1, round(advance) - REACH
        for phase in range(steps):
            twice[phase] = twice[steps + phase] = before[phase]
        for shift in range(len(weights)):
            weights[shift] = np.exp(np.float32(-0.5 * (first + shift - advance) ** 2 / variance))
        total = weights.sum()
        for shift in range(len(weights)):
            weight, turned = weights[shift] / total, twice[steps - (first + shift) % steps :]
            for phase in range(steps if weight > 1e-3 else 0):
                row[phase] += weight * turned[phase]
    return moved


@subkernel
def _follow(cycle: Cycle, wait: float, length_fits: np.ndarray, phase_fits: np.ndarray) -> float:
    """Take in an onset. Returns the chance that the cycle starts on it."""
    moved, belief, (count, steps) = _moved_on(cycle, wait), cycle.belief, cycle.belief.shape
    change, jump = np.float32(min(cycle.changes_per_s * wait, 0.3)), np.float32(cycle.jump / belief.size)
    starting = 0.0
    for index in range(count):
        row, same, shorter, longer = (
            belief[index],
            moved[index],
            moved[max(index - 1, 0)],
            moved[min(index + 1, count - 1)],
        )
        fit = np.float32(length_fits[index] ** LENGTH_TRUST)
        for phase in range(steps):
            before = same[phase] + change * (shorter[phase] + longer[phase] - same[phase] - same[phase])
            row[phase] = (before + jump) * fit * phase_fits[phase]
        starting += row[-1] + row[0] + row[1]
    total = belief.sum()
    belief *= np.float32(1 / total)
    return starting / total


@subkernel
def follow_beats(cycle: Cycle, wait: float, periods: np.ndarray, phases: np.ndarray) -> float:
    """The chance of a beat, given the network's chances for each of LENGTHS and PHASES."""
    fits = np.empty(BEAT_STEPS, np.float32)
    for step in range(BEAT_STEPS):
        fits[step] = ((phases[step // 2] + phases[(step + 1) // 2 % PHASES]) / 2 + 0.003) ** BEAT_TRUST
    return _follow(cycle, wait, periods[FIRST_BEAT:] + 1e-9, fits)


@subkernel
def follow_bars(cycle: Cycle, wait: float, period: float, places: np.ndarray) -> float:
    """The chance of a downbeat, given the beat's length and the network's chance for each of PLACES, or none."""
    fits, lengths = np.full(BAR_STEPS, places[OFF_BEAT] / 8 + 0.004, np.float32), np.full(len(cycle.lengths), 0.02)
    for place in range(OFF_BEAT):
        for step in range(PLACE_STEPS[place] - 1, PLACE_STEPS[place] + 2):
            fits[step] += places[place]
        for index in range(len(lengths) if places[place] > 0.01 else 0):
            ratio = cycle.lengths[index] / (period * PER_BAR[place])
            lengths[index] += places[place] / (1 + (4 * (ratio - 1 / ratio)) ** 2)
    return _follow(cycle, wait, lengths, fits ** np.float32(BAR_TRUST))
