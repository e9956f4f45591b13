"""An LSTM that follows the chords from each one's own root, and so needs no key. It advises the counting models."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from listener.cues import CueTable
from listener.harmony.triads import TRIAD_OF, TRIADS
from listener.kernels import in_place, kernel
from listener.network import CuedLstmShape, Network, Recurrent, softmax
from listener.theory import CHORD_TONES, CHORDS, QUALITIES, seen_from

NO_BASS = -1
RECALLED_CHORDS, LONGEST_MATCH = 256, 8
SEQUEL_CUES = CueTable(triad=TRIADS, tones=12, bass=12, match=1, long_match=1)
"""What followed the earlier passages that were most like the present one."""
CUES = CueTable(
    quality=len(QUALITIES),
    tones=12,
    recent_tones=12,
    passage_tones=12,
    recent_roots=12,
    last_root=12,
    bass=12,
    last_bass=12,
    recent_triads=TRIADS,
    repeat=len(SEQUEL_CUES),
    sequence=len(SEQUEL_CUES),
)
AT, WIDTH, SEQUEL = CUES.at, len(CUES), SEQUEL_CUES.at
# Where each sum of chord tones starts, how much of it is kept at each chord, and how much of that chord is added.
TONE_SUMS = ((AT.tones, 0.0, 1.0), (AT.recent_tones, 0.6, 0.5), (AT.passage_tones, 0.92, 0.25))
CHROMAS = (AT.tones, AT.recent_tones, AT.passage_tones, AT.recent_roots, AT.last_root, AT.last_bass)
OUTPUTS = CueTable(triad=TRIADS, colour=CHORDS, bass=12, inversion_by_quality=CHORDS, inversion_by_move=144)
TRIAD, COLOUR = OUTPUTS["triad"], OUTPUTS["colour"]
REPEAT, SEQUENCE = range(2)


def _bass_units() -> np.ndarray:
    """For each chord and each bass, both seen from the last root, the three outputs whose sum is its logit."""
    chord, bass = np.ogrid[:CHORDS, :12]
    at, inversion = OUTPUTS.at, (bass - chord) % 12
    by_quality, by_move = chord - chord % 12 + inversion, 12 * (chord % 12) + inversion
    units = at.bass + bass, at.inversion_by_quality + by_quality, at.inversion_by_move + by_move
    return np.stack(np.broadcast_arrays(*units), axis=1)


BASS_UNITS = _bass_units()


def bass_class(pitch: int) -> int:
    return NO_BASS if pitch < 0 else pitch % 12


class ProgressionShape(CuedLstmShape, frozen=True):
    reads = CUES
    says = OUTPUTS


@dataclass(frozen=True)
class ProgressionNet(Network):
    usual: np.ndarray
    """The share of all chords that each one has, counted from the tonic: a row for major keys, and one for minor."""


class ChordMemory(NamedTuple):
    sums: np.ndarray
    """The chromas and triads as sounded, laid out as the cues are."""
    changes: np.ndarray
    """A ring of the latest chords and their basses."""
    matches: np.ndarray
    """For how many chords the music has gone as it did so many ago: in the same key, and then in any."""
    changes_heard: np.ndarray


def memory() -> ChordMemory:
    changes, matches = np.zeros((RECALLED_CHORDS, 2), int), np.zeros((2, RECALLED_CHORDS), int)
    return ChordMemory(np.zeros(WIDTH), changes, matches, np.zeros(1, int))


@in_place
def _sum_up(row: np.ndarray, sums: np.ndarray, chord: int, bass: int) -> None:
    root = chord % 12
    for degree in range(12):
        pitch, is_root = (root + degree) % 12, degree == 0
        for start, kept, added in TONE_SUMS:
            sums[start + pitch] = kept * sums[start + pitch] + added * CHORD_TONES[chord, pitch]
        sums[AT.recent_roots + pitch] = 0.85 * sums[AT.recent_roots + pitch] + 0.5 * is_root
        for start in CHROMAS:
            row[start + degree] = sums[start + pitch]
        sums[AT.last_root + pitch] = is_root
        sums[AT.last_bass + pitch] = row[AT.bass + degree] = pitch == bass
        for kind in range(0, TRIADS, 12):
            triad = AT.recent_triads + kind
            row[triad + degree] = sums[triad + pitch]
            sums[triad + pitch] = 1.0 if kind + pitch == TRIAD_OF[chord] else 0.95 * sums[triad + pitch]


@in_place
def _match(heard: ChordMemory, now: int) -> None:
    """Triads are compared, so a change of colour breaks no match. A sequence is a match in another key."""
    changes, matches = heard.changes, heard.matches
    chord, before = changes[now % RECALLED_CHORDS, 0], changes[(now - 1) % RECALLED_CHORDS, 0]
    for lag in range(1, min(now + 1, RECALLED_CHORDS - 1)):
        then, before_then = changes[(now - lag) % RECALLED_CHORDS, 0], changes[(now - lag - 1) % RECALLED_CHORDS, 0]
        same_kind, shift = TRIAD_OF[chord] // 12 == TRIAD_OF[then] // 12, (chord - then) % 12
        same_move = lag < now and (before - before_then) % 12 == shift
        matches[REPEAT, lag] = (matches[REPEAT, lag] + 1) * (same_kind and shift == 0)
        matches[SEQUENCE, lag] = (matches[SEQUENCE, lag] * same_move + 1) * (same_kind and shift != 0)


@in_place
def _recall(row: np.ndarray, changes: np.ndarray, matches: np.ndarray, now: int, shortest: int) -> None:
    """Each sequel is seen from the root before it. Longer and later matches count for more."""
    total, longest = 1e-9, 0
    for lag in range(1, min(now + 1, RECALLED_CHORDS - 1)):
        length = min(matches[lag], LONGEST_MATCH)
        if length < shortest:
            continue
        root, (chord, bass) = changes[(now - lag) % RECALLED_CHORDS, 0], changes[(now - lag + 1) % RECALLED_CHORDS]
        weight = 3.0**length / (lag + 8)
        total, longest = total + weight, max(longest, length)
        row[SEQUEL.triad + TRIAD_OF[chord] // 12 * 12 + (chord - root) % 12] += weight
        for degree in range(12):
            row[SEQUEL.tones + degree] += weight * CHORD_TONES[chord, (root + degree) % 12]
        row[SEQUEL.bass + (bass - root) % 12] += weight * (bass != NO_BASS)
    for unit in range(SEQUEL.match):
        row[unit] *= np.sqrt(longest / 2) / total
    row[SEQUEL.match], row[SEQUEL.long_match] = min(longest, 3) / 3, longest / LONGEST_MATCH


@kernel
def cues(chords: np.ndarray, basses: np.ndarray, heard: ChordMemory) -> np.ndarray:
    """A row for each chord. The memory takes them in."""
    rows = np.zeros((len(chords), WIDTH), np.float32)
    for index, chord in enumerate(chords):
        row, now = rows[index], heard.changes_heard[0]
        row[AT.quality + chord // 12] = 1
        _sum_up(row, heard.sums, chord, basses[index])
        heard.changes[now % RECALLED_CHORDS, 0], heard.changes[now % RECALLED_CHORDS, 1] = chord, basses[index]
        _match(heard, now)
        for start, kind, shortest in ((AT.repeat, REPEAT, 1), (AT.sequence, SEQUENCE, 2)):
            _recall(row[start:], heard.changes, heard.matches[kind], now, shortest)
        heard.changes_heard[0] += 1
    return rows


# For each pitch class, every chord as seen from there. A triad is numbered in the same way.
SEEN_FROM = [seen_from(np.arange(CHORDS), origin) for origin in range(12)]


@kernel
def _bass_chances(said: np.ndarray, chord: int, root: int) -> np.ndarray:
    logits = np.zeros(12, np.float32)
    for units in BASS_UNITS[chord]:
        for degree, unit in enumerate(units):
            logits[(root + degree) % 12] += said[unit]
    return softmax(logits)


class Progression:
    def __init__(self, network: Network) -> None:
        self._network, self._heard = Recurrent(network), memory()
        self._said, self._root = np.zeros(len(OUTPUTS), np.float32), 0

    def hear(self, chord: int, bass: int) -> tuple[np.ndarray, np.ndarray]:
        """A logit for each triad that might come next, and for each chord among those of its triad."""
        self._said = self._network.step(cues(np.array([chord]), np.array([bass]), self._heard))[0]
        self._root = chord % 12
        units = SEEN_FROM[self._root]
        return self._said[TRIAD][units[:TRIADS]], self._said[COLOUR][units]

    def basses(self, chord: int) -> np.ndarray:
        """The chance of each pitch class in the bass, should this chord come next."""
        return _bass_chances(self._said, SEEN_FROM[self._root][chord], self._root)
