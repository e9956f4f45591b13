"""The notes before this one, as the melody picker's cues need them: how they lay, how hard and how long they were played."""

from typing import NamedTuple

import numpy as np

from listener.hearing.history import PITCH as STRUCK_PITCH
from listener.hearing.history import Strike
from listener.hearing.keyboard import DOWN, LIFTED_AT
from listener.kernels import in_place

LATEST, STILL_DOWN = 64, -1.0
PITCH, VELOCITY, START, END, WAS_TOP = range(5)
RECENT, PASSAGE = range(2)
SPANS_S = (3.0, 30.0)
COUNT, SUM, LENGTH, TOPS = range(4)
FIRST_AT, TIMES, LAST_LENGTH = range(3)


class NoteMemory(NamedTuple):
    latest: np.ndarray
    """The latest notes, oldest first, in columns PITCH to WAS_TOP."""
    by_pitch: np.ndarray
    """Fading tallies of finished notes, by span and pitch, in columns COUNT to TOPS. SUM is of their velocities."""
    by_velocity: np.ndarray
    """The same by velocity, where SUM is of their pitches."""
    strikes: np.ndarray
    """What is known of each pitch at each velocity, in columns FIRST_AT to LAST_LENGTH."""

    @classmethod
    def blank(cls) -> "NoteMemory":
        latest = np.zeros((LATEST, WAS_TOP + 1))
        latest[:, START] = latest[:, END] = -1e3
        by_pitch, by_velocity = np.zeros((2, len(SPANS_S), 128, TOPS + 1), np.float32)
        return cls(latest, by_pitch, by_velocity, np.zeros((128, 128, LAST_LENGTH + 1), np.float32))


@in_place
def _fade(tallies: np.ndarray, wait: float) -> None:
    for span, seconds in enumerate(SPANS_S):
        fading, fade = tallies[span].reshape(-1), np.float32(np.exp(-wait / seconds))
        for index in range(len(fading)):
            fading[index] = fading[index] * fade if abs(fading[index]) > 1e-6 else 0


@in_place
def _tally(memory: NoteMemory, note: np.ndarray) -> None:
    pitch, velocity = int(note[PITCH]), int(note[VELOCITY])
    seconds = min(max(note[END] - note[START], 0.03), 4.0)
    length = np.log2(seconds / 0.3) / 1.5
    memory.strikes[pitch, velocity, LAST_LENGTH] = length
    for span in range(len(SPANS_S)):
        for tally, other in ((memory.by_pitch[span, pitch], velocity), (memory.by_velocity[span, velocity], pitch)):
            tally[COUNT] += 1
            tally[SUM] += other
            tally[LENGTH] += length
            tally[TOPS] += note[WAS_TOP]


@in_place
def finish_notes(memory: NoteMemory, strike: Strike, wait: float) -> None:
    """Tally the notes that have ended since the last onset."""
    _fade(memory.by_pitch, wait)
    _fade(memory.by_velocity, wait)
    latest, keys, struck = memory.latest, strike.keys, strike.pitched[:, STRUCK_PITCH]
    for index in range(LATEST):
        pitch = int(latest[index, PITCH])
        if latest[index, END] == STILL_DOWN and (not keys[DOWN, pitch] or pitch in struck):
            lifted_at = keys[LIFTED_AT, pitch]
            latest[index, END] = lifted_at if lifted_at > latest[index, START] else strike.time
            _tally(memory, latest[index])


@in_place
def start_note(memory: NoteMemory, pitch: int, velocity: int, time: float, elapsed: float, top: bool) -> None:
    """`elapsed` counts from the piece's first note."""
    known = memory.strikes[pitch, velocity]
    if not known[TIMES]:
        known[FIRST_AT] = elapsed
    known[TIMES] += 1
    rolled, columns = memory.latest.reshape(-1), WAS_TOP + 1
    for place in range(len(rolled) - columns):
        rolled[place] = rolled[place + columns]
    new = memory.latest[-1]
    new[PITCH], new[VELOCITY], new[START], new[END], new[WAS_TOP] = pitch, velocity, time, STILL_DOWN, top
