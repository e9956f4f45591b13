"""A small LSTM that follows the chords from each one's own root, and so needs no key. It advises the counting models."""

import numpy as np
from numba import njit

from listener.cues import CueTable
from listener.network import CuedLstmShape, Network, Recurrent
from listener.theory import CHORD_TONES, CHORDS, QUALITIES, seen_from

CUES = CueTable(quality=len(QUALITIES), tones=12, recent_tones=12, passage_tones=12, recent_roots=12, last_root=12)
AT, WIDTH = CUES.at, len(CUES)
# Where each sum of chord tones starts, how much of it is kept at each chord, and how much of that chord is added.
TONE_SUMS = ((AT.tones, 0.0, 1.0), (AT.recent_tones, 0.6, 0.5), (AT.passage_tones, 0.92, 0.25))
CHROMAS = (AT.tones, AT.recent_tones, AT.passage_tones, AT.recent_roots, AT.last_root)


class ProgressionShape(CuedLstmShape, frozen=True):
    reads = CUES
    says = CueTable(chords=CHORDS)


def memory() -> np.ndarray:
    """The chromas as sounded, laid out as the cues are."""
    return np.zeros(WIDTH)


@njit(cache=True)
def cues(chords: np.ndarray, heard: np.ndarray) -> np.ndarray:
    """A row for each chord. `heard` is a memory, which takes them in."""
    rows = np.zeros((len(chords), WIDTH), np.float32)
    for index, chord in enumerate(chords):
        row, root = rows[index], chord % 12
        row[AT.quality + chord // 12] = 1
        for degree in range(12):
            pitch, is_root = (root + degree) % 12, degree == 0
            for start, kept, added in TONE_SUMS:
                heard[start + pitch] = kept * heard[start + pitch] + added * CHORD_TONES[chord, pitch]
            heard[AT.recent_roots + pitch] = 0.85 * heard[AT.recent_roots + pitch] + 0.5 * is_root
            for start in CHROMAS:
                row[start + degree] = heard[start + pitch]
            heard[AT.last_root + pitch] = is_root
    return rows


# After each root, the network's output unit for each chord.
_UNITS = [seen_from(np.arange(CHORDS), root) for root in range(12)]


class Progression:
    def __init__(self, network: Network) -> None:
        self._network, self._heard = Recurrent(network), memory()

    def hear(self, chord: int) -> np.ndarray:
        """A logit for each chord that might come next."""
        return self._network.step(cues(np.array([chord]), self._heard))[0, _UNITS[chord % 12]]
