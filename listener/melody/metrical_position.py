"""Counting a line's time as a singer would, so that the network knows where a note falls in its bar and phrase.

Each wait is taken as a simple multiple of a unit, which follows the tempo. The sum of the multiples does not drift.
"""

import numpy as np
from numba import njit

from listener.cues import CueTable

# Each multiple, and how many octaves nearer it must be than a commoner one.
MULTIPLES, HANDICAPS = np.array(
    [
        *((multiple, 0.0) for multiple in (1 / 4, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16)),
        *((multiple, 0.025) for multiple in (3 / 2, 5, 7, 9, 10, 14)),
        *((multiple, 0.06) for multiple in (1 / 8, 1 / 3, 3 / 4, 5 / 2, 7 / 2)),
        *((multiple, 0.09) for multiple in (1 / 6, 2 / 3, 4 / 3)),
    ]
).T.copy()
OCTAVES = np.log2(MULTIPLES)
# Periods in units. Those shown are 1, 2, 4, 8 and 16, then 3, 6 and 12 times the usual wait.
PERIODS = np.concatenate([2.0 ** np.arange(-3, 8), 3 * 2.0 ** np.arange(-3, 8)])
SHOWN = (0, 1, 2, 3, 4, 11, 12, 13)
CUES = CueTable(metrical_phases=4 * len(SHOWN), metrical_misfit=1)
UNIT, POSITION, MISFIT = range(3)


def memory() -> tuple[np.ndarray, np.ndarray]:
    """The count; and for each period, the phases of earlier notes weighted by their length, and those weights."""
    return np.zeros(3), np.zeros((2, len(PERIODS)), complex)


@njit(cache=True, fastmath=True)
def cues(row: np.ndarray, wait: float, usual: float, count: np.ndarray, phases: np.ndarray) -> None:
    """Count one wait. Waits are log2 seconds."""
    if not count[POSITION]:
        count[UNIT] = wait
    nearest = np.argmin(np.abs(OCTAVES - (wait - count[UNIT])) + HANDICAPS)
    units, miss = MULTIPLES[nearest], min(max(wait - count[UNIT] - OCTAVES[nearest], -0.2), 0.2)
    count[UNIT] += 0.3 * miss
    count[POSITION] += units
    count[MISFIT] += 0.15 * (15 * abs(miss) - count[MISFIT])
    accent = 2 ** (1.5 * min(wait - usual, 2.0))
    for index, period in enumerate(PERIODS):
        fade = np.exp(-units / (4 * period))
        phases[0, index] = (phases[0, index] + accent) * fade * np.exp(2j * np.pi * units / period)
        phases[1, index] = (phases[1, index] + accent) * fade
    level = min(max(round(usual - count[UNIT] + 0.05), -3), 3) + 3
    for place, shown in enumerate(SHOWN):
        turn = 2 * np.pi * count[POSITION] / PERIODS[level + shown]
        phase = 2 * phases[0, level + shown] / (phases[1, level + shown].real + 1)
        row[4 * place], row[4 * place + 1] = np.cos(turn), np.sin(turn)
        row[4 * place + 2], row[4 * place + 3] = phase.real, phase.imag
    row[-1] = count[MISFIT]
