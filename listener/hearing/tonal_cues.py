"""Cues to key and chord: chromas of what sounds and what has sounded, then a few numbers about the onset."""

import numpy as np
from numba import njit

from listener.cues import CueTable
from listener.hearing.history import PITCH, History, Strike
from listener.hearing.keyboard import DOWN, SOUNDING

TONAL_CUES = CueTable(
    onset=12,
    sounding=12,
    lowest=12,
    recent_bass=12,
    half_second=12,
    two_seconds=12,
    ten_seconds=12,
    minute=12,
    passage_bass=12,
    durations=12,
    top=12,
    log_wait=1,
    onset_size=1,
    bottom=1,
    opening=1,
)
AT, WIDTH = TONAL_CUES.at, len(TONAL_CUES)
# The cues are kept twelve to a row, so that each chroma is a row.
CHROMAS, ROWS = AT.log_wait // 12, -(-WIDTH // 12)
ONSET, RINGING, LOWEST, TOP = (start // 12 for start in (AT.onset, AT.sounding, AT.lowest, AT.top))
RECENT_BASS, PASSAGE_BASS, DURATIONS = (start // 12 for start in (AT.recent_bass, AT.passage_bass, AT.durations))
TALLIES = tuple(start // 12 for start in (AT.half_second, AT.two_seconds, AT.ten_seconds, AT.minute))
HALF_SECOND, TWO_SECONDS, TEN_SECONDS, MINUTE = TALLIES
PRESENT = (ONSET, RINGING, LOWEST, TOP)
# The other chromas are memories, which fade over so many seconds.
FADING = (
    (RECENT_BASS, 1.2),
    (HALF_SECOND, 0.5),
    (TWO_SECONDS, 2.0),
    (TEN_SECONDS, 10.0),
    (MINUTE, 60.0),
    (PASSAGE_BASS, 40.0),
    (DURATIONS, 25.0),
)


def memory() -> np.ndarray:
    return np.zeros((CHROMAS, 12))


@njit(cache=True, fastmath=True)
def _pass_time(chroma: np.ndarray, wait: float) -> None:
    chroma[DURATIONS] += min(wait, 1.0) * chroma[RINGING]
    for row in PRESENT:
        chroma[row] = 0
    for row, seconds in FADING:
        chroma[row] *= np.exp(-min(wait, 3.0) / seconds)


@njit(cache=True, fastmath=True)
def _take_in(chroma: np.ndarray, notes: np.ndarray, keys: np.ndarray) -> None:
    lowest = int(notes[-1, PITCH])
    for pitch in range(128):
        if keys[SOUNDING, pitch]:
            chroma[RINGING, pitch % 12] = max(chroma[RINGING, pitch % 12], 1.0 if keys[DOWN, pitch] else 0.6)
            lowest = min(lowest, pitch)
    chroma[LOWEST, lowest % 12] = 1
    chroma[TOP, int(notes[0, PITCH]) % 12] = 1
    for pitch in notes[:, PITCH]:
        pitch_class, depth = int(pitch) % 12, 1 / (1 + np.exp((pitch - 53) / 4))
        chroma[ONSET, pitch_class] = max(chroma[ONSET, pitch_class], 0.7 + 0.3 * depth)
        chroma[RINGING, pitch_class] = 1
        for row in TALLIES:
            chroma[row, pitch_class] += 1
        chroma[RECENT_BASS, pitch_class] += depth
        chroma[PASSAGE_BASS, pitch_class] += depth * (pitch == lowest)


@njit(cache=True, fastmath=True)
def tonal_cues(strike: Strike, history: History, chroma: np.ndarray) -> np.ndarray:
    """As sounded, twelve to a row. `chroma` is the memory, which takes in the onset. Drums alone give no cues."""
    cues, notes = np.zeros((ROWS, 12), np.float32), strike.pitched
    if not len(notes):
        return cues
    _pass_time(chroma, history.wait)
    _take_in(chroma, notes, strike.keys)
    for row in range(CHROMAS):
        cues[row] = chroma[row] if row in PRESENT else 1.5 * chroma[row] / (chroma[row].max() + 0.7)
    flat = cues.reshape(-1)
    flat[AT.log_wait] = np.log2(history.wait / 0.25) / 2
    flat[AT.onset_size] = min(len(notes), 8) / 3
    flat[AT.bottom] = (notes[-1, PITCH] - 54) / 12
    flat[AT.opening] = 10 / (10 + history.onsets)
    return cues


@njit(cache=True)
def turned(tonal: np.ndarray) -> np.ndarray:
    """The tonal cues as seen from each of the twelve pitch classes. One network reads all twelve, so no key is special."""
    rows = np.empty((12, WIDTH), np.float32)
    for root in range(12):
        for row in range(CHROMAS):
            for degree in range(12):
                rows[root, 12 * row + degree] = tonal[row, (root + degree) % 12]
        for column in range(12 * CHROMAS, WIDTH):
            rows[root, column] = tonal[column // 12, column % 12]
    return rows
