"""How each channel or part of a band has behaved, and so how like a melody it is. Height is only one cue of many."""

import numpy as np

from listener.cues import CueTable
from listener.hearing.history import PITCH, VELOCITY
from listener.kernels import in_place, largest, subkernel
from listener.network import dense

MAX_PARTS = 64
CYCLES = 8
"""A figure that comes round within so many notes is an ostinato."""
# Running means over a part's onsets, and then how the part stands among the others.
HABITS = CueTable(picked=1, chords=1, steps=1, repeats=1, leaps=1, wide_leaps=1, uneven=1, log_wait=1, rests=1)
PART_CUES = HABITS + CueTable(ostinato=1, pitch=1, above_lowest=1, below_highest=1, louder=1, newness=1)
AT, WIDTH, HABIT_COUNT = PART_CUES.at, len(PART_CUES), len(HABITS)
# What the judge of a note is told of its part.
RIVALRY_CUES = CueTable(has_rivals=1, part=1, playing_rival=1, any_rival=1, rival_rests=1, top_of_part=1, new_part=1)
RIVALRY = RIVALRY_CUES.at
PLAYING_S, NO_RIVAL = 3.0, -6.0
PART = np.dtype(
    [
        ("onsets", float),
        ("last_time", float),
        ("last_log_wait", float),
        ("pitch", float),
        ("velocity", float),
        ("logit", float),  # Of its being the melody's part.
        ("latest", float, CYCLES),
        ("cycles", float, CYCLES),
        ("habits", float, HABIT_COUNT),
    ]
)


@subkernel
def _observe(part: np.record, note: np.ndarray, size: int, picked: float, time: float) -> None:
    """`note` is the top of the `size` notes that the part has in this onset."""
    first, seen = not part.onsets, np.zeros(HABIT_COUNT)
    leap, wait = 3.0 if first else abs(note[PITCH] - part.latest[0]), 0.4 if first else time - part.last_time
    log_wait = np.log2(min(max(wait, 0.05), 2.0) / 0.4)
    seen[AT.picked], seen[AT.chords], seen[AT.log_wait], seen[AT.rests] = picked, size > 1, log_wait / 2, wait > 1.5
    seen[AT.steps], seen[AT.repeats], seen[AT.leaps], seen[AT.wide_leaps] = 0 < leap <= 2, leap == 0, leap > 2, leap > 7
    seen[AT.uneven] = abs(log_wait - part.last_log_wait) > 0.4
    part.onsets += 1
    rate = max(1 / part.onsets, 0.03)
    for habit in range(HABIT_COUNT):
        part.habits[habit] += rate * (seen[habit] - part.habits[habit])
    for back in range(CYCLES - 1, -1, -1):
        part.cycles[back] += rate * ((part.latest[back] == note[PITCH]) - part.cycles[back])
        part.latest[back] = part.latest[back - 1] if back else note[PITCH]
    part.pitch += rate * (note[PITCH] - part.pitch)
    part.velocity += rate * (note[VELOCITY] - part.velocity)
    part.last_time, part.last_log_wait = time, log_wait


@in_place
def _describe(row: np.ndarray, part: np.record, parts: np.ndarray) -> None:
    lowest, highest, loudest = part.pitch, part.pitch, 0.0
    for other in parts:
        lowest, highest, loudest = min(lowest, other.pitch), max(highest, other.pitch), max(loudest, other.velocity)
    for habit in range(HABIT_COUNT):
        row[habit] = 2 * part.habits[habit]
    row[AT.ostinato], row[AT.pitch], row[AT.newness] = (
        2 * largest(part.cycles),
        (part.pitch - 66) / 12,
        4 / (3 + part.onsets),
    )
    row[AT.above_lowest], row[AT.below_highest] = (
        np.tanh((part.pitch - lowest) / 8),
        np.tanh((highest - part.pitch) / 8),
    )
    row[AT.louder] = np.tanh((part.velocity - loudest) / 20)


@in_place
def _among_rivals(row: np.ndarray, slot: int, parts: np.ndarray, time: float) -> None:
    playing = best = NO_RIVAL
    for index, other in enumerate(parts):
        if index != slot and time - other.last_time < PLAYING_S:
            playing = max(playing, other.logit)
        if index != slot and other.logit > best:
            best, row[RIVALRY.rival_rests] = other.logit, np.log1p(min(time - other.last_time, 20.0))
    row[RIVALRY.has_rivals], row[RIVALRY.part], row[RIVALRY.new_part] = (
        1,
        parts[slot].logit / 2,
        4 / (3 + parts[slot].onsets),
    )
    row[RIVALRY.playing_rival], row[RIVALRY.any_rival] = playing / 2, best / 2


@subkernel
def rivalry_cues(
    rows: np.ndarray,
    parts: np.ndarray,
    slots: np.ndarray,
    notes: np.ndarray,
    picked: np.ndarray,
    time: float,
    weights: tuple,
) -> np.ndarray:
    """Takes in an onset, and fills in a row for each note. `slots` gives each note's place in `parts`, or -1 for none.

    Returns what the network of parts was shown of each note's part.
    """
    shown, tops = np.zeros((len(notes), WIDTH), np.float32), np.zeros(len(notes), np.bool_)
    for index, slot in enumerate(slots):
        if slot >= 0 and slot not in slots[:index]:
            tops[index] = True
            _observe(parts[slot], notes[index], (slots == slot).sum(), picked[index], time)
    if len(parts) < 2:
        return shown
    for top in np.flatnonzero(tops):
        _describe(shown[top], parts[slots[top]], parts)
        parts[slots[top]].logit = dense(dense(shown[top : top + 1], weights[0], True), weights[1], False)[0, 0]
    for index, slot in enumerate(slots):
        if slot >= 0:
            _among_rivals(rows[index], slot, parts, time)
            rows[index, RIVALRY.top_of_part] = tops[index]
    return shown
