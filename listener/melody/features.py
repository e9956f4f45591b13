"""What the melody network is shown: cues about the note just heard, and about each pitch that might come next.

Pitches are relative to the last note and times to the usual wait, so neither key nor tempo changes the cues.
"""

import numpy as np
from numba import njit

from listener.cues import CueTable
from listener.melody import metrical_position
from listener.melody.tunes import VOTES
from listener.network import bumps
from listener.theory import CHORD_TONES

REACH = 18
CANDIDATES = 2 * REACH + 1
VIEWPOINTS = 4
EXPERTS = 2 * VIEWPOINTS
NOTE_CUES = (
    CueTable(
        interval=27,
        wait_against_usual=13,
        wait_against_last=13,
        usual_wait=1,
        wait_from_usual=1,
        # How each counting model and tune memory had rated this note, so that trust in them can adapt.
        experts_foresaw=EXPERTS,
        piece_foresaw=1,
        tunes_foresaw=1,
        pitch=1,
        from_mean=1,
        from_first=1,
        first_note=1,
        opening=1,
        notes_so_far=1,
        piece_best_match=1,
        tunes_best_match=1,
        held_classes=12,
        since_long_note=17,
        below_highest=1,
        above_lowest=1,
        first_pitch_class=1,
        spread=1,
        degree=12,
        minor=1,
        beat_phase=2,
        half_beat_phase=2,
        two_beat_phase=2,
        bar_phase=2,
        triple_bar=1,
        beat_given=1,
        beat_length=1,
    )
    + metrical_position.CUES
)
CANDIDATE_CUES = CueTable(
    experts=EXPERTS,
    piece_votes=VOTES,
    tunes_votes=VOTES,
    piece_leads_on=1,
    tunes_leads_on=1,
    passage_classes=12,
    recent_class=1,
    recent_class_below=1,
    recent_class_above=1,
    held_class=1,
    recent_pitch=1,
    passage_pitch=1,
    opened_phrases=1,
    followed_last=1,
    recency=1,
    earlier_pitches=3,
    first_pitch=1,
    first_pitch_class=1,
    above_highest=1,
    below_lowest=1,
    from_mean=1,
    pitch=1,
    held_fifth=1,
    held_fourth=1,
    degree=12,
    minor=1,
    in_chord=1,
    chord_root=1,
    last_in_chord=1,
)
NOTE_WIDTH, CANDIDATE_WIDTH = len(NOTE_CUES), len(CANDIDATE_CUES)
COUNTED_CUES = slice(NOTE_CUES.at.metrical_phases, NOTE_WIDTH)
COUNT, MEAN, SPREAD, FIRST, LOW, HIGH, LAST_WAIT, SINCE_LONG, PREVIOUS = range(9)  # PREVIOUS starts a list of four.
FAST, SLOW, HELD, OPENED, LAST_HEARD = range(5)


@njit(cache=True, fastmath=True)
def remember(pitch: int, wait: float, usual: float, totals: np.ndarray, pitches: np.ndarray, pairs: np.ndarray) -> None:
    """Take in a note, which came `wait` after the last. Waits are log2 seconds."""
    previous = int(totals[PREVIOUS])
    if not totals[COUNT]:
        totals[MEAN] = totals[FIRST] = totals[LOW] = totals[HIGH] = pitch
        totals[PREVIOUS:], totals[SPREAD] = -1, 9
    pitches[FAST] *= 0.85
    pitches[SLOW:LAST_HEARD] *= 0.99
    if totals[COUNT]:
        length = 2 ** min(wait - usual, 2.5)
        pitches[HELD, previous] += length
        pairs[previous % 12] *= 0.97
        pairs[previous % 12, pitch % 12] += 1
        totals[SINCE_LONG] = 0 if length > 1.7 else totals[SINCE_LONG] + length
    pitches[OPENED, pitch] += totals[SINCE_LONG] == 0
    pitches[FAST, pitch] += 1
    pitches[SLOW, pitch] += 1
    totals[COUNT] += 1
    pitches[LAST_HEARD, pitch] = totals[COUNT]
    rate = max(1 / totals[COUNT], 0.03)
    totals[MEAN] += rate * (pitch - totals[MEAN])
    totals[SPREAD] += min(rate, 0.15) * ((pitch - totals[MEAN]) ** 2 - totals[SPREAD])
    totals[LOW], totals[HIGH] = min(totals[LOW] + 0.01, pitch), max(totals[HIGH] - 0.01, pitch)
    for back in range(3, 0, -1):
        totals[PREVIOUS + back] = totals[PREVIOUS + back - 1]
    totals[PREVIOUS] = pitch


@njit(cache=True, fastmath=True)
def _classes(pitches: np.ndarray) -> np.ndarray:
    """Each memory folded into pitch classes, on a scale that shows rare ones."""
    classes = np.zeros((3, 12))
    for row in range(3):
        for pitch in range(128):
            classes[row, pitch % 12] += pitches[row, pitch]
        classes[row] = 1.5 * np.sqrt(classes[row] / (classes[row].sum() + 1))
    return classes


@njit(cache=True, fastmath=True)
def note_cues(
    wait: float,
    usual: float,
    totals: np.ndarray,
    pitches: np.ndarray,
    foreseen: np.ndarray,
    votes: np.ndarray,
    setting: tuple,
    counted: tuple,
) -> np.ndarray:
    """`foreseen` is how each counting model and tune memory had rated this note, so that trust in them can adapt."""
    cues = np.zeros((1, NOTE_WIDTH), np.float32)
    row, pitch, count = cues[0], int(totals[PREVIOUS]), totals[COUNT]
    if count > 1:
        row[min(max(pitch - int(totals[PREVIOUS + 1]), -13), 13) + 13] = 1
        bumps(row, 27, 13, 6 + 2.4 * (wait - usual))
        row[53], row[54] = (usual + 1.5) / 3, (wait - usual) / 2
        row[55 : 55 + len(foreseen)] = foreseen
        metrical_position.cues(row[COUNTED_CUES], wait, usual, *counted)
    if count > 2:
        bumps(row, 40, 13, 6 + 2.4 * (wait - totals[LAST_WAIT]))
    totals[LAST_WAIT] = wait
    row[65], row[66], row[67] = (
        (pitch - 68) / 16,
        (pitch - totals[MEAN]) / 5,
        min(max((pitch - totals[FIRST]) / 7, -2), 2),
    )
    row[68], row[69], row[70] = count == 1, 4 / (3 + count), np.log1p(min(count, 200)) / 4
    row[71], row[72] = votes[0, 3].max(), votes[1, 3].max()
    classes = _classes(pitches)
    for degree in range(12):
        row[73 + degree] = classes[HELD, (pitch + degree) % 12]
    bumps(row, 85, 17, totals[SINCE_LONG])
    row[102], row[103], row[104], row[105] = (
        min(totals[HIGH] - pitch, 18) / 8,
        min(pitch - totals[LOW], 18) / 8,
        (pitch - totals[FIRST]) % 12 == 0,
        np.sqrt(totals[SPREAD]) / 4,
    )
    key, _, beats, per_bar, period, given = setting
    row[106 + (pitch - key) % 12], row[118] = 1, key >= 12
    if per_bar:
        for index, turns in enumerate((beats, 2 * beats, beats / 2, beats / per_bar)):
            row[119 + 2 * index], row[120 + 2 * index] = np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)
        row[127], row[128], row[129] = per_bar == 3, given, min(max(np.log2(period) - usual, -2), 3) / 2 * (count > 1)
    return cues


@njit(cache=True, fastmath=True)
def candidate_cues(
    totals: np.ndarray,
    pitches: np.ndarray,
    pairs: np.ndarray,
    experts: np.ndarray,
    votes: np.ndarray,
    key: int,
    chord: int,
) -> np.ndarray:
    cues, classes, last = np.zeros((CANDIDATES, CANDIDATE_WIDTH), np.float32), _classes(pitches), int(totals[PREVIOUS])
    spread, slow, sequels = np.sqrt(totals[SPREAD]) + 1, pitches[SLOW].sum() + 1, pairs[last % 12].sum() + 0.5
    for pitch in range(max(last - REACH, 0), min(last + REACH + 1, 128)):
        row, onwards = cues[pitch - last + REACH], np.sign(pitch - last)
        for expert in range(EXPERTS):
            row[expert] = max(experts[expert, pitch], -12) / 4 + 1
        for memory in range(2):
            for kind in range(VOTES):
                row[EXPERTS + memory * VOTES + kind] = votes[memory, kind, pitch]
            # A passing note leads on to the note that is voted for.
            row[EXPERTS + 2 * VOTES + memory] = abs(onwards) * max(
                votes[memory, 0, (pitch + onwards) % 128], votes[memory, 0, (pitch + 2 * onwards) % 128]
            )
        for degree in range(12):
            row[24 + degree] = classes[SLOW, (pitch + degree) % 12]
        for index, step in enumerate((0, -1, 1)):
            row[36 + index] = classes[FAST, (pitch + step) % 12]
        row[39], row[40], row[41] = (
            classes[HELD, pitch % 12],
            np.sqrt(pitches[FAST, pitch]),
            2 * np.sqrt(pitches[SLOW, pitch] / slow),
        )
        row[42], row[43] = np.sqrt(pitches[OPENED, pitch]) / 2, np.sqrt(pairs[last % 12, pitch % 12] / sequels)
        row[44] = 3 / (3 + totals[COUNT] - pitches[LAST_HEARD, pitch]) if pitches[LAST_HEARD, pitch] else -0.3
        for back in range(1, 4):
            row[44 + back] = pitch == totals[PREVIOUS + back]
        row[48], row[49] = pitch == totals[FIRST], (pitch - totals[FIRST]) % 12 == 0
        row[50], row[51] = min(max(pitch - totals[HIGH], -4), 8) / 4, min(max(totals[LOW] - pitch, -4), 8) / 4
        row[52], row[53] = min(max((pitch - totals[MEAN]) / spread, -5), 5) / 2, min(max((pitch - 68) / 16, -2), 2)
        row[54], row[55] = classes[HELD, (pitch + 7) % 12], classes[HELD, (pitch + 5) % 12]
        row[56 + (pitch - key) % 12], row[68] = 1, key >= 12
        if chord >= 0:
            row[69], row[70], row[71] = (
                CHORD_TONES[chord, pitch % 12],
                (pitch - chord) % 12 == 0,
                CHORD_TONES[chord, last % 12],
            )
    return cues
