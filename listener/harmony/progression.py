"""A small LSTM that follows the chords from each one's own root, and so needs no key. It advises the counting models."""

import numpy as np
from numba import njit

from listener.cues import CueTable
from listener.network import CuedLstmShape, Network, Recurrent
from listener.theory import CHORD_TONES, CHORDS, QUALITIES

# Rows of the memory: this chord's tones, those of the last few and of the passage; recent roots; and the last root.
KEPT, ADDED = (0.0, 0.6, 0.92), (1.0, 0.5, 0.25)
ROOTS, LAST_ROOT = 3, 4
KINDS = len(QUALITIES)
CUES = CueTable(quality=KINDS, tones=12, recent_tones=12, passage_tones=12, recent_roots=12, last_root=12)
WIDTH = len(CUES)


class ProgressionShape(CuedLstmShape, frozen=True):
    reads = CUES
    says = CueTable(chords=CHORDS)


def memory() -> np.ndarray:
    return np.zeros((LAST_ROOT + 1, 12))


@njit(cache=True)
def cues(chords: np.ndarray, heard: np.ndarray) -> np.ndarray:
    """A row for each chord. `heard` is a memory, which takes them in."""
    rows = np.zeros((len(chords), WIDTH), np.float32)
    for index, chord in enumerate(chords):
        root, rows[index, chord // 12] = chord % 12, 1
        for degree in range(12):
            pitch = (root + degree) % 12
            for span in range(ROOTS):
                heard[span, pitch] = KEPT[span] * heard[span, pitch] + ADDED[span] * CHORD_TONES[chord, pitch]
            heard[ROOTS, pitch] = 0.85 * heard[ROOTS, pitch] + 0.5 * (degree == 0)
            for row in range(len(heard)):
                rows[index, KINDS + 12 * row + degree] = heard[row, pitch]
            heard[LAST_ROOT, pitch] = degree == 0
    return rows


def seen_from(chords: np.ndarray, roots: np.ndarray | int) -> np.ndarray:
    """The network's output unit for each chord: its quality, and its root's distance above the last."""
    return chords - chords % 12 + (chords - roots) % 12


_UNITS = [seen_from(np.arange(CHORDS), root) for root in range(12)]


class Progression:
    def __init__(self, network: Network) -> None:
        self._network, self._heard = Recurrent(network), memory()

    def hear(self, chord: int) -> np.ndarray:
        """A logit for each chord that might come next."""
        return self._network.step(cues(np.array([chord]), self._heard))[0, _UNITS[chord % 12]]
