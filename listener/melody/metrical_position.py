"""Tapping along with a line as a singer would, so that the network knows where a note falls in its bar and phrase.

Each wait is taken as a simple multiple of a unit, which follows the tempo. The sum of the multiples does not drift.
"""

from typing import NamedTuple

import numpy as np

from listener.cues import CueTable
from listener.kernels import subkernel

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
AT = CUES.at
UNIT, POSITION, MISFIT = range(3)


class Tapping(NamedTuple):
    place: np.ndarray
    """The UNIT in log2 seconds, the POSITION in units, and the recent MISFIT of waits to their multiples."""
    phases: np.ndarray
    """For each period, the phases of earlier notes, weighted by their length."""
    weights: np.ndarray

    @classmethod
    def blank(cls) -> "Tapping":
        return cls(np.zeros(MISFIT + 1), np.zeros(len(PERIODS), complex), np.zeros(len(PERIODS)))


@subkernel
def _tap(wait: float, usual: float, tapping: Tapping) -> None:
    place, phases, weights = tapping
    if not place[POSITION]:
        place[UNIT] = wait
    octaves = wait - place[UNIT]
    nearest = np.argmin(np.abs(OCTAVES - octaves) + HANDICAPS)
    units, miss = MULTIPLES[nearest], min(max(octaves - OCTAVES[nearest], -0.2), 0.2)
    place[UNIT] += 0.3 * miss
    place[POSITION] += units
    place[MISFIT] += 0.15 * (15 * abs(miss) - place[MISFIT])
    accent = 2 ** (1.5 * min(wait - usual, 2.0))
    for index, period in enumerate(PERIODS):
        fade = np.exp(-units / (4 * period))
        phases[index] = (phases[index] + accent) * fade * np.exp(2j * np.pi * units / period)
        weights[index] = (weights[index] + accent) * fade


@subkernel
def cues(row: np.ndarray, wait: float, usual: float, tapping: Tapping) -> None:
    """Tap out one wait. Waits are log2 seconds."""
    _tap(wait, usual, tapping)
    place, phases, weights = tapping
    level = min(max(round(usual - place[UNIT] + 0.05), -3), 3) + 3
    for index, shown in enumerate(SHOWN):
        turn = 2 * np.pi * place[POSITION] / PERIODS[level + shown]
        phase = 2 * phases[level + shown] / (weights[level + shown] + 1)
        for column, cue in enumerate((np.cos(turn), np.sin(turn), phase.real, phase.imag)):
            row[AT.metrical_phases + 4 * index + column] = cue
    row[AT.metrical_misfit] = place[MISFIT]
