"""Cues to key and chord: chromas of what sounds and what has sounded, then a few numbers about the onset."""

import numpy as np

from listener.cues import CueTable
from listener.hearing.history import PITCH, History, Strike
from listener.hearing.keyboard import DOWN, SOUNDING
from listener.kernels import in_place, largest, put, scale, subkernel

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
    left_hand=12,
    stepped_to=12,
    local_bass=12,
    piece=12,
    log_wait=1,
    onset_size=1,
    bottom=1,
    opening=1,
    unusual_wait=1,
    unusual_bottom=1,
    unusual_top=1,
    above_bass=1,
    bottom_leap=1,
)
AT, WIDTH = TONAL_CUES.at, len(TONAL_CUES)
# The cues are kept twelve to a row, so that each chroma is a row.
CHROMAS, ROWS = AT.log_wait // 12, -(-WIDTH // 12)
ONSET, RINGING, LOWEST, TOP = (start // 12 for start in (AT.onset, AT.sounding, AT.lowest, AT.top))
RECENT_BASS, PASSAGE_BASS, DURATIONS = (start // 12 for start in (AT.recent_bass, AT.passage_bass, AT.durations))
TALLIES = tuple(start // 12 for start in (AT.half_second, AT.two_seconds, AT.ten_seconds, AT.minute))
HALF_SECOND, TWO_SECONDS, TEN_SECONDS, MINUTE = TALLIES
LEFT_HAND, STEPPED_TO, LOCAL_BASS, PIECE = (
    start // 12 for start in (AT.left_hand, AT.stepped_to, AT.local_bass, AT.piece)
)
PRESENT = (ONSET, RINGING, LOWEST, TOP, LEFT_HAND, STEPPED_TO, LOCAL_BASS)
# The other chromas are memories, which fade over so many seconds.
FADING = (
    (RECENT_BASS, 1.2),
    (HALF_SECOND, 0.5),
    (TWO_SECONDS, 2.0),
    (TEN_SECONDS, 10.0),
    (MINUTE, 60.0),
    (PASSAGE_BASS, 40.0),
    (DURATIONS, 25.0),
    (PIECE, 240.0),
)
BASS_SEMITONES_PER_S = 9.0
"""A low note remains the bass after it stops, but counts as so much higher for each second since it was struck."""


def memory() -> np.ndarray:
    return np.zeros((CHROMAS, 12))


@in_place
def _pass_time(chroma: np.ndarray, wait: float) -> None:
    for pitch_class in range(12):
        chroma[DURATIONS, pitch_class] += min(wait, 1.0) * chroma[RINGING, pitch_class]
    for row in PRESENT:
        chroma[row] = 0
    for row, seconds in FADING:
        scale(chroma[row], np.exp(-min(wait, 3.0) / seconds))


@in_place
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
        chroma[PIECE, pitch_class] += 1
        chroma[RECENT_BASS, pitch_class] += depth
        chroma[PASSAGE_BASS, pitch_class] += depth * (pitch == lowest)


@in_place
def _place_in_texture(chroma: np.ndarray, strike: Strike, history: History) -> int:
    """What pitch classes cannot show: which notes accompany and which may be ornaments. Returns the bass."""
    bass = int(strike.pitched[-1, PITCH])
    height = float(bass)
    for pitch in range(bass):
        seeming = pitch + BASS_SEMITONES_PER_S * (strike.time - history.struck_at[pitch]) * (
            not strike.keys[DOWN, pitch]
        )
        if seeming < height:
            bass, height = pitch, seeming
    chroma[LOCAL_BASS, bass % 12] = 1
    for note in strike.pitched:
        pitch = int(note[PITCH])
        chroma[LEFT_HAND, pitch % 12] = 1 / (1 + np.exp((pitch - bass - 11) / 2.5))
        for near in range(max(pitch - 2, 0), min(pitch + 3, 128)):
            if near != pitch:
                lately = np.exp((history.struck_at[near] - strike.time) / 0.6)
                chroma[STEPPED_TO, pitch % 12] = max(chroma[STEPPED_TO, pitch % 12], lately)
    return bass


@subkernel
def tonal_cues(strike: Strike, history: History, chroma: np.ndarray) -> np.ndarray:
    """As sounded, twelve to a row. `chroma` is the memory, which takes in the onset. Drums alone give no cues."""
    cues, notes = np.zeros((ROWS, 12), np.float32), strike.pitched
    if not len(notes):
        return cues
    _pass_time(chroma, history.wait)
    _take_in(chroma, notes, strike.keys)
    bass, bottom = _place_in_texture(chroma, strike, history), notes[-1, PITCH]
    for row in range(CHROMAS):
        put(cues[row], chroma[row])
        if row not in PRESENT:
            scale(cues[row], 1.5 / (largest(chroma[row]) + 0.7))
    flat = cues.reshape(-1)
    flat[AT.log_wait] = np.log2(history.wait / 0.25) / 2
    flat[AT.onset_size] = min(len(notes), 8) / 3
    flat[AT.bottom] = (bottom - 54) / 12
    flat[AT.opening] = 10 / (10 + history.onsets)
    flat[AT.unusual_wait] = (np.log2(history.wait) - history.usual_log_wait) / 2
    flat[AT.unusual_bottom] = (bottom - history.usual_bottom) / 12
    flat[AT.unusual_top] = (notes[0, PITCH] - history.usual_top) / 12
    flat[AT.above_bass] = min(bottom - bass, 24) / 12
    flat[AT.bottom_leap] = min(abs(bottom - history.last_bottom), 12) / 8
    return cues
