"""What the melody network's cues are made from: the sizes that they share, and a memory of the line so far.

Pitches are relative to the last note and times to the usual wait, so neither key nor tempo changes the cues.
"""

from typing import NamedTuple

import numpy as np

from listener.kernels import in_place, scale

REACH = 18
CANDIDATES = 2 * REACH + 1
VIEWPOINTS = 4
EXPERTS = 2 * VIEWPOINTS
PIECE, TUNES = range(2)
"""The two tune memories: this piece so far, and all that came before it."""
LATEST = 4
SUMMARY = np.dtype(
    [
        ("notes", float),
        ("mean", float),
        ("variance", float),
        ("first", float),
        ("lowest", float),
        ("highest", float),
        ("last_wait", float),
        ("since_long_note", float),  # In usual waits.
        ("latest", np.int64, LATEST),  # Pitches, newest first.
    ]
)
# Fading counts of each pitch: over a few notes, over a passage, by how long it was held, and as a phrase's opening.
# The last row is the number of the note at which it was last heard.
RECENT, PASSAGE, HELD, OPENED, LAST_HEARD = range(5)


class LineMemory(NamedTuple):
    summary: np.ndarray
    """One record of SUMMARY."""
    pitches: np.ndarray
    """Rows RECENT to LAST_HEARD."""
    classes: np.ndarray
    """Rows RECENT to HELD, folded into pitch classes, on a scale that shows rare ones."""
    sequels: np.ndarray
    """How often each pitch class has followed each."""

    @classmethod
    def blank(cls) -> "LineMemory":
        pitches, classes = np.zeros((LAST_HEARD + 1, 128)), np.zeros((HELD + 1, 12))
        return cls(np.zeros(1, SUMMARY), pitches, classes, np.zeros((12, 12)))


@in_place
def _count(memory: LineMemory, pitch: int, length: float) -> None:
    """`length` is that of the note before, in usual waits."""
    line, pitches = memory.summary[0], memory.pitches
    for row in range(LAST_HEARD):
        scale(pitches[row], 0.85 if row == RECENT else 0.99)
    if line.notes:
        previous = line.latest[0]
        pitches[HELD, previous] += length
        scale(memory.sequels[previous % 12], 0.97)
        memory.sequels[previous % 12, pitch % 12] += 1
        line.since_long_note = 0 if length > 1.7 else line.since_long_note + length
    pitches[OPENED, pitch] += line.since_long_note == 0
    pitches[RECENT, pitch] += 1
    pitches[PASSAGE, pitch] += 1
    line.notes += 1
    pitches[LAST_HEARD, pitch] = line.notes


@in_place
def _fold(pitches: np.ndarray, classes: np.ndarray) -> None:
    classes[:] = 0
    for row in range(len(classes)):
        for pitch in range(128):
            classes[row, pitch % 12] += pitches[row, pitch]
        total = classes[row].sum()
        for pitch_class in range(12):
            classes[row, pitch_class] = 1.5 * np.sqrt(classes[row, pitch_class] / (total + 1))


@in_place
def remember(memory: LineMemory, pitch: int, wait: float, usual: float) -> None:
    """Take in a note, which came `wait` after the last. Waits are log2 seconds."""
    line = memory.summary[0]
    if not line.notes:
        line.mean = line.first = line.lowest = line.highest = pitch
        line.variance = 9
        line.latest[:] = -1
    _count(memory, pitch, 2 ** min(wait - usual, 2.5))
    _fold(memory.pitches, memory.classes)
    rate = max(1 / line.notes, 0.03)
    line.mean += rate * (pitch - line.mean)
    line.variance += min(rate, 0.15) * ((pitch - line.mean) ** 2 - line.variance)
    line.lowest = min(line.lowest + 0.01, pitch)
    line.highest = max(line.highest - 0.01, pitch)
    for back in range(LATEST - 1, 0, -1):
        line.latest[back] = line.latest[back - 1]
    line.latest[0] = pitch
