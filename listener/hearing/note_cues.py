"""Cues to whether a note is melody, from the notes before it: how they lay, how hard and how long they were played."""

import numpy as np
from numba import njit

from listener.cues import CueTable
from listener.hearing.keyboard import DOWN, LIFTED_AT
from listener.network import bumps

NOTE_CUES = CueTable(
    pitch=1,
    pitch_from_usual_top=1,
    velocity=1,
    velocity_from_usual=1,
    velocity_from_usual_loudest=1,
    velocity_from_loudest=1,
    velocity_from_mean=1,
    lateness=1,
    is_top=1,
    is_bottom=1,
    onset_size=1,
    gap_above=1,
    gap_below=1,
    octaves_below=1,
    velocity_match_below=1,
    log_wait=1,
    wait_from_usual=1,
    wait=1,
    elapsed=5,
    register=11,
    # This very pitch at this very velocity, which in a sequenced file marks a track.
    struck_before=1,
    times_struck=1,
    last_length=1,
    first_struck_early=1,
    since_first_struck=1,
    opening=1,
    # Finished notes that were like this one, over the last few seconds and the last half minute.
    recent_same_pitch=4,
    recent_near_pitch=4,
    recent_higher=4,
    recent_same_velocity=4,
    recent_near_velocity=4,
    passage_same_pitch=4,
    passage_near_pitch=4,
    passage_higher=4,
    passage_same_velocity=4,
    passage_near_velocity=4,
    passage_louder=4,
)
# A note beside one of the NEIGHBOURS before it.
PAIR_CUES = CueTable(
    step=1,
    nearness=1,
    unison=1,
    octave=1,
    just_before=1,
    same_onset=1,
    recency=1,
    louder=1,
    velocity_match=1,
    length=1,
    still_down=1,
    just_ended=1,
)
NOTE, NOTE_WIDTH, PAIR, PAIR_WIDTH = NOTE_CUES.at, len(NOTE_CUES), PAIR_CUES.at, len(PAIR_CUES)
NEIGHBOURS = 24
PITCH, VELOCITY, START, END, WAS_TOP = range(5)
STILL_DOWN = -1.0
# Tallies of finished notes, kept by pitch and by velocity. SUM is of the other of those two.
COUNT, SUM, LENGTH, TOPS = range(4)
SPANS_S = (3.0, 30.0)
FIRST_AT, TIMES, LAST_LENGTH = range(3)
LATEST = 64


def memory() -> tuple[np.ndarray, ...]:
    """The latest notes; tallies by pitch or velocity, span and value; and what is known of each pitch at each velocity."""
    latest = np.zeros((LATEST, 5))
    latest[:, START] = latest[:, END] = -1e3
    return latest, np.zeros((2, len(SPANS_S), 128, 4), np.float32), np.zeros((128, 128, 3), np.float32)


@njit(cache=True, fastmath=True)
def _finish(
    notes: np.ndarray,
    time: float,
    wait: float,
    keys: np.ndarray,
    latest: np.ndarray,
    tallies: np.ndarray,
    strikes: np.ndarray,
) -> None:
    """Tally the notes that have ended since the last onset."""
    for kind in range(2):
        for span, seconds in enumerate(SPANS_S):
            fading, fade = tallies[kind, span].reshape(-1), np.float32(np.exp(-wait / seconds))
            for index in range(len(fading)):
                fading[index] = fading[index] * fade if abs(fading[index]) > 1e-6 else 0
    for note in latest:
        if note[END] != STILL_DOWN:
            continue
        pitch, velocity, restruck = int(note[PITCH]), int(note[VELOCITY]), False
        for other in range(len(notes)):
            restruck |= notes[other, 0] == pitch
        if keys[DOWN, pitch] and not restruck:
            continue
        note[END] = keys[LIFTED_AT, pitch] if keys[LIFTED_AT, pitch] > note[START] else time
        length = strikes[pitch, velocity, LAST_LENGTH] = (
            np.log2(min(max(note[END] - note[START], 0.03), 4.0) / 0.3) / 1.5
        )
        for span in range(len(SPANS_S)):
            for tally, other in ((tallies[0, span, pitch], velocity), (tallies[1, span, velocity], pitch)):
                tally[COUNT] += 1
                tally[SUM] += other
                tally[LENGTH] += length
                tally[TOPS] += note[WAS_TOP]


@njit(cache=True, fastmath=True, inline="always")
def _alike(row: np.ndarray, start: int, tallies: np.ndarray, low: int, high: int, other: float) -> None:
    """How many earlier notes lay in this range, and what else they had in common."""
    count = total = length = tops = 0.0
    for value in range(max(low, 0), min(high, 127) + 1):
        count, total = count + tallies[value, COUNT], total + tallies[value, SUM]
        length, tops = length + tallies[value, LENGTH], tops + tallies[value, TOPS]
    row[start], row[start + 1] = np.log1p(count) / 2, (other * count - total) / (count + 0.3) / 10
    row[start + 2], row[start + 3] = length / (count + 0.3), tops / (count + 0.3)


@njit(cache=True, fastmath=True)
def _pair_cues(pairs: np.ndarray, pitch: float, velocity: float, time: float, latest: np.ndarray) -> None:
    for index in range(NEIGHBOURS):
        note, row = latest[LATEST - NEIGHBOURS + index], pairs[index]
        age, step, louder, down = (
            time - note[START],
            pitch - note[PITCH],
            velocity - note[VELOCITY],
            note[END] == STILL_DOWN,
        )
        if age < 30:
            length = age if down else note[END] - note[START]
            row[0], row[1], row[2], row[3] = (
                min(max(step / 8, -3), 3),
                1 / (1 + step * step / 12),
                step == 0,
                abs(step) == 12,
            )
            row[4], row[5], row[6] = 1 / (1 + 3 * age), age == 0, 1 / (1 + age / 3)
            row[7], row[8] = min(max(louder / 15, -3), 3), 1 / (1 + louder * louder / 12)
            row[9], row[10], row[11] = (
                3 * length / (length + 0.4),
                down,
                0 if down else 1 / (1 + 8 * abs(time - note[END])),
            )


@njit(cache=True, fastmath=True)
def note_cues(
    notes: np.ndarray,
    time: float,
    elapsed: float,
    shared: np.ndarray,
    keys: np.ndarray,
    latest: np.ndarray,
    tallies: np.ndarray,
    strikes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """`notes` is one onset from the top down. `shared` is the wait before it, the usual log wait, and the usual top
    pitch, mean velocity and greatest velocity of an onset. `elapsed` counts from the piece's first note.
    """
    count, (wait, usual_wait, usual_top, loudness, top_loudness) = len(notes), shared
    rows, pairs = np.zeros((count, NOTE_WIDTH), np.float32), np.zeros((count, NEIGHBOURS, PAIR_WIDTH), np.float32)
    _finish(notes, time, wait, keys, latest, tallies, strikes)
    loudest, mean = notes[:, 1].max(), notes[:, 1].mean()
    for index in range(count):
        row, pitch, velocity = rows[index], int(notes[index, 0]), int(notes[index, 1])
        row[0], row[1], row[2], row[3] = (
            (pitch - 66) / 12,
            (pitch - usual_top) / 10,
            (velocity - 75) / 30,
            (velocity - loudness) / 15,
        )
        row[4], row[5], row[6], row[7] = (
            (velocity - top_loudness) / 15,
            (velocity - loudest) / 15,
            (velocity - mean) / 15,
            notes[index, 2] * 30,
        )
        row[8], row[9], row[10] = index == 0, index == count - 1, min(count, 8) / 4
        row[11] = min(notes[index - 1, 0] - pitch, 24) / 8 if index else 0
        row[12] = min(pitch - notes[index + 1, 0], 24) / 8 if index < count - 1 else 0
        for other in range(index + 1, count):
            row[13] += (notes[other, 0] - pitch) % 12 == 0
            row[14] = max(row[14], 1 / (1 + (notes[other, 1] - velocity) ** 2 / 12))
        if index == 0:
            row[15], row[16], row[17] = np.log2(wait / 0.25) / 2, np.log2(wait) - usual_wait, min(wait, 2.0)
        bumps(row, 18, 5, np.log2(1 + elapsed / 5))
        bumps(row, 23, 11, (pitch - 42) / 5)
        strike = strikes[pitch, velocity]
        if strike[TIMES]:
            row[34], row[35], row[36] = 1, min(np.log(strike[TIMES]), 3) / 2, strike[LAST_LENGTH]
            row[37], row[38] = 1 / (1 + (strike[FIRST_AT] / 15) ** 2), min(elapsed - strike[FIRST_AT], 60) / 40
        row[39] = 1 / (1 + elapsed / 100)
        for span in range(len(SPANS_S)):
            by_pitch, by_velocity, start = tallies[0, span], tallies[1, span], 40 + 20 * span
            _alike(row, start, by_pitch, pitch, pitch, velocity)
            _alike(row, start + 4, by_pitch, pitch - 4, pitch + 4, velocity)
            _alike(row, start + 8, by_pitch, pitch + 1, pitch + 24, velocity)
            _alike(row, start + 12, by_velocity, velocity - 1, velocity + 1, pitch)
            _alike(row, start + 16, by_velocity, velocity - 5, velocity + 5, pitch)
        _alike(row, 80, tallies[1, 1], velocity + 4, 127, pitch)
        _pair_cues(pairs[index], pitch, velocity, time, latest)
        strike[FIRST_AT] = strike[FIRST_AT] if strike[TIMES] else elapsed
        strike[TIMES] += 1
        rolled = latest.reshape(-1)
        for place in range(len(rolled) - 5):
            rolled[place] = rolled[place + 5]
        latest[-1] = float(pitch), float(velocity), time, STILL_DOWN, 1.0 * (index == 0)
    return np.clip(rows, -6, 6), pairs
