"""The cues that the hearing networks read at each onset. Training records these very numbers."""

from typing import NamedTuple

import numpy as np
from numba import njit

from listener.cues import CueTable
from listener.hearing import note_cues
from listener.hearing.keyboard import DOWN, LIFTED_AT, SOUNDING, Keyboard, Press
from listener.network import bumps

CHROMAS, TONAL_EXTRAS = 11, 4
PERIODS = 0.15 * 2 ** (np.arange(28) / 6)
RHYTHM_CUES = CueTable(
    log_wait=1,
    wait=1,
    wait_from_usual=1,
    onset_size=1,
    size_from_usual=1,
    first_onset=1,
    loudest_from_usual=1,
    bottom_velocity_from_usual=1,
    top=1,
    bottom=1,
    top_from_usual=1,
    bottom_from_usual=1,
    top_step=1,
    bottom_step=1,
    sounding_change=1,
    held_below=1,
    held_above=1,
    released=1,
    longest_released=1,
    latest_release=1,
    recent_below=1,
    novelty_in_half_second=1,
    novelty_in_two_seconds=1,
    bottom_was_bass=1,
    top_repeats=1,
    bottom_repeats=1,
    wait_size=18,
    resonators=3 * len(PERIODS),
)
RHYTHM_WIDTH = len(RHYTHM_CUES)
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
TIME, WAIT, USUAL_WAIT, ONSETS, LOUDNESS, TOP, BOTTOM, TOP_LOUDNESS, LAST_TOP, LAST_BOTTOM, RINGING, SIZE, BEGAN = (
    range(13)
)
STRUCK_AT, RECENT = range(2)


class Cues(NamedTuple):
    notes: np.ndarray
    """A row for each note, from the top down."""
    pairs: np.ndarray
    """For each note, a row for each of the notes before it."""
    rhythm: np.ndarray
    tonal: np.ndarray
    """Rows of twelve pitch classes, as sounded, then a row of extras."""


@njit(cache=True, fastmath=True)
def _rhythm_cues(
    row: np.ndarray,
    notes: np.ndarray,
    time: float,
    keys: np.ndarray,
    totals: np.ndarray,
    pitches: np.ndarray,
    chroma: np.ndarray,
    resonators: np.ndarray,
) -> None:
    wait, top, bottom, count = totals[WAIT], notes[0, 0], notes[-1, 0], len(notes)
    row[0], row[1], row[2] = np.log2(wait / 0.25) / 2, 2 * min(wait, 2), np.log2(wait) - totals[USUAL_WAIT]
    row[3], row[4], row[5] = min(count, 8) / 3, (count - totals[SIZE]) / 2, totals[ONSETS] == 0
    row[6], row[7] = (notes[:, 1].max() - totals[TOP_LOUDNESS]) / 15, (notes[-1, 1] - totals[LOUDNESS]) / 15
    row[8], row[9], row[10], row[11] = (
        (top - 72) / 12,
        (bottom - 54) / 12,
        (top - totals[TOP]) / 10,
        (bottom - totals[BOTTOM]) / 10,
    )
    row[12], row[13] = np.tanh((top - totals[LAST_TOP]) / 4), np.tanh((bottom - totals[LAST_BOTTOM]) / 6)
    row[14] = np.tanh((keys[SOUNDING].sum() - count - totals[RINGING]) / 3)
    for other in range(128):
        if keys[DOWN, other] and not np.any(notes[:, 0] == other):
            row[15 + (other > top)] += 0.4
        elif keys[LIFTED_AT, other] > time - wait + 0.04 and keys[LIFTED_AT, other] > pitches[STRUCK_AT, other]:
            row[17] += 0.3
            row[18] = max(row[18], np.log1p(4 * min(keys[LIFTED_AT, other] - pitches[STRUCK_AT, other], 4)))
            row[19] = max(row[19], min((keys[LIFTED_AT, other] - time + wait) / wait, 1.0))
        row[20] += 0.4 * pitches[RECENT, other] * (other < bottom)
    for scale in range(2):
        row[21 + scale] = 1 - (chroma[0] * chroma[4 + scale]).sum() / (
            np.sqrt((chroma[0] ** 2).sum() * (chroma[4 + scale] ** 2).sum()) + 0.05
        )
    row[23], row[24], row[25] = (
        chroma[3, int(bottom) % 12],
        min(pitches[RECENT, int(top)], 2),
        min(pitches[RECENT, int(bottom)], 2),
    )
    bumps(row, 26, 18, 3 * np.log2(wait / 0.045))
    # Each resonator sums earlier accents by their phase in one period. Its angle now says where this onset falls.
    accent = (0.3 + min(count, 5) / 3 + max(0.0, -row[11])) * np.exp(0.3 * min(max(row[6], -2), 2))
    for index, period in enumerate(PERIODS):
        fade = np.exp(-wait / (2.5 * period + 0.6))
        resonators[0, index] *= fade * np.exp(2j * np.pi * wait / period)
        resonators[1, index] *= fade
        phase = resonators[0, index] / (resonators[1, index].real + 1)
        row[44 + 3 * index], row[45 + 3 * index], row[46 + 3 * index] = 3 * phase.real, 3 * phase.imag, 3 * abs(phase)
        resonators[:, index] += accent


@njit(cache=True, fastmath=True)
def _tonal_cues(tonal: np.ndarray, notes: np.ndarray, keys: np.ndarray, totals: np.ndarray, chroma: np.ndarray) -> None:
    """Rows: this onset, what sounds, its lowest note, the recent bass, then memories of 0.5 s to a minute, and the top note."""
    wait, lowest = totals[WAIT], int(notes[-1, 0])
    chroma[9] += min(wait, 1.0) * chroma[1]
    chroma[:3], chroma[10] = 0, 0
    for row, seconds in ((3, 1.2), (4, 0.5), (5, 2.0), (6, 10.0), (7, 60.0), (8, 40.0), (9, 25.0)):
        chroma[row] *= np.exp(-min(wait, 3.0) / seconds)
    for pitch in range(127, -1, -1):
        if keys[SOUNDING, pitch]:
            chroma[1, pitch % 12] = max(chroma[1, pitch % 12], 1.0 if keys[DOWN, pitch] else 0.6)
            lowest = min(lowest, pitch)
    chroma[2, lowest % 12], chroma[10, int(notes[0, 0]) % 12] = 1, 1
    for note in notes:
        pitch_class, depth = int(note[0]) % 12, 1 / (1 + np.exp((note[0] - 53) / 4))
        chroma[0, pitch_class], chroma[1, pitch_class] = max(chroma[0, pitch_class], 0.7 + 0.3 * depth), 1
        chroma[4:8, pitch_class] += 1
        chroma[3, pitch_class] += depth
        chroma[8, pitch_class] += depth * (note[0] == lowest)
    for row in range(CHROMAS):
        tonal[row] = chroma[row] if row < 3 or row == 10 else 1.5 * chroma[row] / (chroma[row].max() + 0.7)
    extras = tonal[CHROMAS]
    extras[0], extras[1], extras[2], extras[3] = (
        np.log2(wait / 0.25) / 2,
        min(len(notes), 8) / 3,
        (notes[-1, 0] - 54) / 12,
        10 / (10 + totals[ONSETS]),
    )


@njit(cache=True, fastmath=True)
def _observe(
    notes: np.ndarray,
    pitched: int,
    time: float,
    keys: np.ndarray,
    totals: np.ndarray,
    pitches: np.ndarray,
    chroma: np.ndarray,
    resonators: np.ndarray,
    memory: tuple,
) -> tuple:
    """`notes` holds pitch, velocity and lateness: `pitched` rows from the top down, then any drums."""
    rhythm, tonal = np.zeros((1, RHYTHM_WIDTH), np.float32), np.zeros((CHROMAS + 1, 12), np.float32)
    wait = totals[WAIT] = min(max(time - totals[TIME], 0.03), 4.0) if totals[ONSETS] else 4.0
    news = (
        (LOUDNESS, notes[:, 1].mean()),
        (TOP_LOUDNESS, notes[:, 1].max()),
        (TOP, notes[0, 0]),
        (BOTTOM, notes[-1, 0]),
        (SIZE, float(len(notes))),
    )
    if not totals[ONSETS]:
        for total, value in news:
            totals[total] = value
        totals[LAST_TOP], totals[LAST_BOTTOM], totals[USUAL_WAIT], totals[BEGAN] = notes[0, 0], notes[-1, 0], -1.5, time
    pitches[RECENT] *= np.exp(-wait / 1.5)
    chroma[0] = 0
    for note in notes[:pitched]:
        chroma[0, int(note[0]) % 12] = 1
    _rhythm_cues(rhythm[0], notes, time, keys, totals, pitches, chroma, resonators)
    rows, pairs = np.zeros((0, 0), np.float32), np.zeros((0, 0, 0), np.float32)
    if pitched:
        shared = np.array([wait, totals[USUAL_WAIT], totals[TOP], totals[LOUDNESS], totals[TOP_LOUDNESS]])
        rows, pairs = note_cues.note_cues(notes[:pitched], time, time - totals[BEGAN], shared, keys, *memory)
        _tonal_cues(tonal, notes[:pitched], keys, totals, chroma)
    for note in notes[:pitched]:
        pitches[STRUCK_AT, int(note[0])] = time
        pitches[RECENT, int(note[0])] += 1
    rate = max(0.06, 1 / (totals[ONSETS] + 1))
    for total, value in news:
        totals[total] += rate * (value - totals[total])
    totals[USUAL_WAIT] += 2 * rate * (np.log2(wait) - totals[USUAL_WAIT]) * (totals[ONSETS] > 0)
    totals[TIME], totals[LAST_TOP], totals[LAST_BOTTOM], totals[RINGING] = (
        time,
        notes[0, 0],
        notes[-1, 0],
        keys[SOUNDING].sum(),
    )
    totals[ONSETS] += 1
    return rows, pairs, np.clip(rhythm, -6, 6), tonal


@njit(cache=True)
def turned(tonal: np.ndarray) -> np.ndarray:
    """The tonal cues as seen from each of the twelve pitch classes. One network reads all twelve, so no key is special."""
    rows = np.empty((12, 12 * CHROMAS + TONAL_EXTRAS), np.float32)
    for root in range(12):
        for row in range(CHROMAS):
            for degree in range(12):
                rows[root, 12 * row + degree] = tonal[row, (root + degree) % 12]
        rows[root, 12 * CHROMAS :] = tonal[CHROMAS, :TONAL_EXTRAS]
    return rows


class OnsetCues:
    def __init__(self, keyboard: Keyboard) -> None:
        pitches = np.zeros((2, 128))
        pitches[STRUCK_AT] = -1e3
        self._state = (
            keyboard.pitches,
            np.zeros(13),
            pitches,
            np.zeros((CHROMAS, 12)),
            np.zeros((2, len(PERIODS)), complex),
            note_cues.memory(),
        )

    def observe(self, pitched: list[Press], drums: list[Press], time: float) -> Cues:
        notes = np.array([(press.pitch, press.velocity, press.time - time) for press in pitched + drums], float)
        return Cues(*_observe(notes, len(pitched), time, *self._state))
