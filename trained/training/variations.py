"""Generated versions of a tune: varied, in the minor, or picked out in even notes."""

import itertools
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from listener.hearing.percepts import VoiceNote
from listener.theory import krumhansl_key
from trained.corpora.annotated import Annotated
from trained.training.melody_examples import Melody

THIRD, SIXTH, SEVENTH = 4, 9, 11


def evened(tune: Annotated, chance: Generator) -> Annotated:
    """Slowly and with no beat, as someone finds it on a keyboard. Half of the time, long notes stay twice as long."""
    notes = tune.piece.notes.copy()
    waits = np.diff(notes["start"])
    long = np.append(waits > 1.9 * np.median(waits), True) & (chance.random() < 0.5)
    lengths = chance.uniform(0.3, 0.9) * (1 + long)
    notes["start"] = np.cumsum(lengths) - lengths + chance.uniform(0, chance.choice([0, 0.05]), len(notes))
    notes["end"] = notes["start"] + chance.uniform(0.7, 0.95) * lengths
    return replace(tune, piece=replace(tune.piece, notes=notes), beats=tune.beats[:0])


def in_the_minor(tune: Annotated) -> Annotated:
    """A major tune in the melodic minor of its tonic, and any other as it is."""
    notes = tune.piece.notes.copy()
    key = krumhansl_key(np.bincount(notes["pitch"] % 12, notes["end"] - notes["start"], 12))
    if key >= 12 or notes["pitch"][-1] % 12 != key:
        return tune
    moves = np.diff(notes["pitch"], prepend=-1) != 0
    degrees = (notes["pitch"][moves] - key) % 12
    following = np.roll(degrees, -1)
    lowered = (degrees == THIRD) | ((degrees == SIXTH) & (following != SEVENTH))
    lowered |= (degrees == SEVENTH) & (following == SIXTH) & (np.roll(degrees, -2) != SEVENTH)
    notes["pitch"] = notes["pitch"] - lowered[np.cumsum(moves) - 1]
    return replace(tune, piece=replace(tune.piece, notes=notes))


def variation(melody: Melody, chance: Generator) -> Melody:
    """The tune in another key and tempo, with notes added, left out and changed, and sometimes with a new beginning."""
    freedom, shift, pace = (
        chance.choice([0, 0.5, 1, 2]),
        int(chance.integers(-4, 5)) * (chance.random() < 0.7),
        np.exp(chance.normal(0, 0.15)),
    )
    scale = sorted({note.pitch for note in melody})
    melody = melody[int(chance.integers(len(melody) // 2)) if chance.random() < 0.25 else 0 :]
    usual, varied = np.median(np.diff([note.time for note in melody])), [melody[0]]
    for before, note in itertools.pairwise(melody):
        between = [pitch for pitch in scale if min(before.pitch, note.pitch) < pitch < max(before.pitch, note.pitch)]
        near = [pitch for pitch in scale if abs(pitch - note.pitch) <= 3]
        if chance.random() < freedom * (0.15 if len(between) == 1 else 0.03):
            varied.append(note._replace(pitch=int(chance.choice(between or near)), time=(before.time + note.time) / 2))
        if chance.random() > freedom * (0.15 if note.time - before.time < 0.9 * usual else 0.03):
            varied.append(note._replace(pitch=int(chance.choice(near))) if chance.random() < 0.06 * freedom else note)
    ending = len(varied) if chance.random() < 0.75 else chance.integers(len(varied) // 2, len(varied) + 1)
    return [_moved(note, shift, pace) for note in varied[: max(ending, 2)]]


def _moved(note: VoiceNote, shift: int, pace: float) -> VoiceNote:
    key = note.context.key
    context = note.context._replace(key=key - key % 12 + (key + shift) % 12, chord=-1)
    return note._replace(pitch=min(max(note.pitch + shift, 0), 127), time=note.time * pace, context=context)
