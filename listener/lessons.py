"""What long-term memory has been taught, in a form that any model of any release can learn again."""

import numpy as np

from listener.errors import InputError
from listener.hearing.percepts import Change, Percept, VoiceNote
from listener.theory import CHORDS

# `value` is a pitch or a chord, and `key` the key heard with it.
LESSON = np.dtype([("kind", "u1"), ("value", "u1"), ("key", "u1"), ("time", "<f8")])
END, MELODY, BASS, CHORD = range(4)
VOICES = {"melody": MELODY, "bass": BASS}
KEPT = {MELODY: 74_000, BASS: 30_000, CHORD: 14_000}
"""How many of each are worth keeping: about what a full memory holds."""

Lesson = tuple[int, int, int, float]
NONE = np.zeros(0, LESSON)


def ending(time: float) -> Lesson:
    return END, 0, 0, time


def taught_by(percept: Percept, at: float) -> Lesson | None:
    if type(percept) is VoiceNote:
        return VOICES[percept.voice], percept.pitch, percept.context.key, percept.time
    if type(percept) is Change:
        return CHORD, percept.chord, percept.key, at
    return None


def packed(learnt: list[Lesson]) -> np.ndarray:
    return np.array(learnt, LESSON)


def recent(lessons: np.ndarray) -> np.ndarray:
    kinds = lessons["kind"]
    kept = kinds == END
    for kind, count in KEPT.items():
        kept[np.flatnonzero(kinds == kind)[-count:]] = True
    lessons = lessons.compress(kept)  # Four times as quick as indexing, and a snapshot must not hold up a note.
    ends = lessons["kind"] == END
    return lessons.compress(~(ends & np.append(True, ends[:-1])[: len(ends)]))


def from_bytes(data: bytes) -> np.ndarray:
    if len(data) % LESSON.itemsize:
        raise InputError("its lessons are cut short")
    lessons = np.frombuffer(data, LESSON)
    limits = np.where(lessons["kind"] == CHORD, CHORDS, 128)
    if not np.all(
        (lessons["kind"] <= CHORD)
        & (lessons["value"] < limits)
        & (lessons["key"] < 24)
        & (np.abs(lessons["time"]) < 1e10)
    ):
        raise InputError("its lessons are damaged")
    return lessons


def pieces(lessons: np.ndarray, kind: int) -> list[list[tuple[int, float, int]]]:
    """Each piece's value, time and key for one kind of lesson."""
    own = lessons[(lessons["kind"] == kind) | (lessons["kind"] == END)]
    split = (piece[piece["kind"] == kind] for piece in np.split(own, np.flatnonzero(own["kind"] == END)))
    return [piece[["value", "time", "key"]].tolist() for piece in split if len(piece)]
