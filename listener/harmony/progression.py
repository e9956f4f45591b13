"""A small LSTM that follows the chords from each one's own root, and so needs no key. It advises the counting models."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from listener.cues import CueTable
from listener.harmony.triads import TRIADS
from listener.network import CuedLstmShape, Network, Recurrent
from listener.theory import CHORD_TONES, CHORDS, QUALITIES, seen_from

CUES = CueTable(quality=len(QUALITIES), tones=12, recent_tones=12, passage_tones=12, recent_roots=12, last_root=12)
AT, WIDTH = CUES.at, len(CUES)
# Where each sum of chord tones starts, how much of it is kept at each chord, and how much of that chord is added.
TONE_SUMS = ((AT.tones, 0.0, 1.0), (AT.recent_tones, 0.6, 0.5), (AT.passage_tones, 0.92, 0.25))
CHROMAS = (AT.tones, AT.recent_tones, AT.passage_tones, AT.recent_roots, AT.last_root)
OUTPUTS = CueTable(triad=TRIADS, colour=CHORDS)
TRIAD, COLOUR = OUTPUTS["triad"], OUTPUTS["colour"]


class ProgressionShape(CuedLstmShape, frozen=True):
    reads = CUES
    says = OUTPUTS


@dataclass(frozen=True)
class ProgressionNet(Network):
    usual: np.ndarray
    """The share of all chords that each one has, counted from the tonic: a row for major keys, and one for minor."""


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


# For each pitch class, every chord as seen from there. A triad is numbered in the same way.
SEEN_FROM = [seen_from(np.arange(CHORDS), origin) for origin in range(12)]


class Progression:
    def __init__(self, network: Network) -> None:
        self._network, self._heard = Recurrent(network), memory()

    def hear(self, chord: int) -> tuple[np.ndarray, np.ndarray]:
        """A logit for each triad that might come next, and for each chord among those of its triad."""
        said, units = self._network.step(cues(np.array([chord]), self._heard))[0], SEEN_FROM[chord % 12]
        return said[TRIAD][units[:TRIADS]], said[COLOUR][units]
